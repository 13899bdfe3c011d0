import { posix } from 'node:path';
import { shortName } from '../../modules/registry.ts';
import { hasSecret } from '../../template/shown-text.ts';
import { traceEntries } from '../../values/origin.ts';
import type { Dict, Value } from '../../values/value.ts';
import type { ModuleCall } from '../run-module.ts';
import { type KnownLines, operandsOf, type SecretFile, type SecretFiles } from './files.ts';

// Which files a task reads and writes, as far as its arguments and its result tell.

const COMMANDS = new Set(['command', 'shell', 'raw', 'script', 'expect']);
const REPLACING = new Set(['copy', 'template', 'assemble', 'get_url', 'fetch']);
const EDITING = new Set(['lineinfile', 'blockinfile', 'replace', 'ini_file']);
const PATH_PARAMETERS = ['path', 'dest', 'destfile', 'name'];
/** These say where and how a file is written, not what it holds. */
const PLACING =
  /^(?:path|dest|destfile|name|src|owner|group|\w*mode|validate|headers|url_\w+|username|password|api_key|kubeconfig)$/;

const WORD = String.raw`["']?([^\s'"<>|;&()]+)`;
const WRITTEN_BY_COMMAND = [
  new RegExp(String.raw`\btar\s+-?\w*c\w*f\s+(?!-\s)${WORD}`, 'g'),
  new RegExp(String.raw`(?:>\|?\s*|\btee\s+(?:-\S+\s+)*|\s(?:-o|--?(?:key)?out(?:put|file)?)[\s=]+|\sof=)${WORD}`, 'g'),
  new RegExp(String.raw`\b(?:cp|mv|ln|install|rsync)\s[^|;&\n]*\s${WORD}["']?[ \t]*(?=$|[|;&\n])`, 'g'),
];

const textsIn = (values: readonly (Value | undefined)[]): string[] =>
  values.flat().filter((value): value is string => typeof value === 'string' && value !== '');

const nameOf = ({ module }: ModuleCall): string => shortName(module.name).replace(/^.*\./, '');

export const isCommand = (call: ModuleCall): boolean => COMMANDS.has(nameOf(call));
export const replacesFiles = (call: ModuleCall): boolean => REPLACING.has(nameOf(call));

const isLink = (call: ModuleCall): boolean => nameOf(call) === 'file' && call.args.has('src');

const commandOf = ({ args }: ModuleCall): string => textsIn([...args.values()]).join(' ');

/** The files with secrets whose content the task may bring to light. */
export function filesRead(call: ModuleCall, files: SecretFiles): SecretFile[] {
  if (files.isEmpty || call.module.controllerOnly) return [];
  if (nameOf(call) === 'find')
    return textsIn([call.args.get('paths') ?? call.args.get('path')]).flatMap((path) => files.within(path));
  if (!isCommand(call))
    return pathsRead(call).flatMap((path) =>
      replacesFiles(call) || isLink(call) ? files.within(path) : files.at(path),
    );
  const command = commandOf(call);
  return files.namedIn(command, call.args.has('chdir') || /\bcd\s/.test(command));
}

export function pathsRead(call: ModuleCall): string[] {
  if (isCommand(call)) return operandsOf(commandOf(call)).filter((word) => word.includes('/'));
  const isTarget = replacesFiles(call) || EDITING.has(nameOf(call));
  return textsIn((isTarget ? ['src'] : ['src', 'path']).map((name) => call.args.get(name)));
}

/** The paths that a module for files writes to, as the user and as the host call them. */
export function pathsOfContent(call: ModuleCall, result: Dict): string[] {
  if (replacesFiles(call) && result.has('dest')) return textsIn([result.get('dest')]);
  const writes = isLink(call) || replacesFiles(call) || EDITING.has(nameOf(call));
  return writes ? textsIn(PATH_PARAMETERS.map((name) => call.args.get(name))) : [];
}

/** Where the old content has been put. */
export function pathsOfBackup(result: Dict): string[] {
  return textsIn([result.get('backup_file'), result.get('backup')]);
}

/** Whether a command may print the variables of its environment that have these names. */
export function mayShowEnvironment(call: ModuleCall, names: readonly string[]): boolean {
  if (!isCommand(call)) return false;
  const words = new Set(commandOf(call).match(/\w+/g));
  const listsAll = /\b(?:set|export(?: -p)?|declare(?: -\w+)?)[ \t]*(?:$|[|;>)])/m.test(commandOf(call));
  return (
    listsAll || nameOf(call) === 'script' || [...names, 'env', 'printenv', 'environ'].some((name) => words.has(name))
  );
}

/** The paths that a command is seen to write to. */
export function pathsOfOutput(call: ModuleCall): string[] {
  const { args } = call;
  const command = textsIn([args.get('cmd'), args.get('argv'), args.get('free_form')]).join(' ');
  const named = WRITTEN_BY_COMMAND.flatMap((pattern) => [...command.matchAll(pattern)].map(([, path]) => path));
  const [folder = '.'] = textsIn([args.get('chdir')]);
  return textsIn([...named, args.get('creates')])
    .filter((path) => !path.startsWith('/dev/') || path.startsWith('/dev/shm/'))
    .map((path) => (/^[/~$]/.test(path) ? path : posix.join(folder, path)));
}

/** The files that a command names. If it is given a secret it may put that into any of them, as `sed -i` does. */
export function pathsOfOperands(call: ModuleCall): string[] {
  const { args } = call;
  const [folder] = textsIn([args.get('chdir')]);
  const command = textsIn([args.get('cmd'), args.get('argv'), args.get('free_form')]).join(' ');
  return operandsOf(command.replace(/(?:^|[;&|\n]|\bcd\s|<)\s*[^\s>]+/g, ' '))
    .filter(
      (word) =>
        /^(?:~|\.{1,2}|\/[\w.@+-]+)(?:\/[\w.@+-]+)+$/.test(word) || (folder && /^\w[\w/-]*\.[a-z]+$/.test(word)),
    )
    .filter((path) => !/^\/(?:dev|proc|sys)\/|\/s?bin\//.test(path))
    .map((path) => (folder && !/^[/~]/.test(path) ? posix.join(folder, path) : path));
}

/** Where copies of these files may be, if the task has put them or their folders into `targets`. */
export function pathsOfCopies(call: ModuleCall, read: readonly KnownLines[], targets: readonly string[]): string[] {
  const copies = isCommand(call)
    ? /\b(?:cp|mv|ln|install|rsync)\s/.test(commandOf(call))
    : nameOf(call) === 'copy' || isLink(call);
  if (!copies) return [];
  const tails = read.flatMap(({ path = '' }) => {
    const names = path.split('/').filter(Boolean);
    return names.map((_, at) => names.slice(at).join('/'));
  });
  return targets.flatMap((target) => tails.map((tail) => posix.join(target, tail)));
}

/** Whether a secret is among the arguments that say what a file holds. */
export function hasSecretContent({ args }: ModuleCall): boolean {
  return traceEntries(args).some(([name, value]) => !PLACING.test(String(name)) && hasSecret(value));
}
