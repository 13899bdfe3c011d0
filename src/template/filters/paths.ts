import { posix } from 'node:path';
import { globFiles, realPath } from '../../controller/files.ts';
import {
  baseName,
  dirName,
  expandUserSuspending,
  expandVariables,
  joinPaths,
  normalizePath,
} from '../../controller/paths.ts';
import { wait } from '../../controller/suspension.ts';
import { UserError } from '../../errors.ts';
import { asList, asText } from '../../values/callable.ts';
import { tuple, type Value } from '../../values/value.ts';
import type { TemplateFunction } from '../contract.ts';
import { define, type FunctionTable, simple } from './define.ts';

export function ofPath(body: (path: string) => Value): TemplateFunction {
  return simple((input) => body(asText(input, 'the path')));
}

function pathsOf(input: Value): string[] {
  return asList(input).map((path) => asText(path, 'each path'));
}

function commonPath(paths: string[]): string {
  const [first, ...others] = paths.map((path) => path.split('/').filter((name) => name !== '' && name !== '.'));
  if (!first) throw new UserError('the list of paths is empty');
  const absolute = paths.filter((path) => path.startsWith('/')).length;
  if (absolute > 0 && absolute < paths.length) throw new UserError("Can't mix absolute and relative paths");
  const end = first.findIndex((name, at) => others.some((other) => other[at] !== name));
  return (absolute ? '/' : '') + (end < 0 ? first : first.slice(0, end)).join('/');
}

function splitExtension(path: string): Value {
  const extension = /^\.*[^.].*(\.[^.]*)$/s.exec(baseName(path))?.[1] ?? '';
  return tuple([path.slice(0, path.length - extension.length), extension]);
}

function splitWindowsPath(path: string): { drive: string; folder: string; name: string } {
  const [, drive = '', folder = '', name = ''] =
    /^(.:|[\\/]{2}[^\\/]*(?:[\\/][^\\/]*)?)?(.*[\\/])?(.*)$/s.exec(path) ?? [];
  return { drive, folder, name };
}

export const pathFilters: FunctionTable = {
  basename: ofPath(baseName),
  commonpath: simple((input) => commonPath(pathsOf(input))),
  dirname: ofPath(dirName),
  expanduser: ofPath(expandUserSuspending),
  expandvars: ofPath(expandVariables),
  fileglob: ofPath((pattern) => wait(() => globFiles(pattern), 'read')),
  normpath: ofPath(normalizePath),
  path_join: simple((input) => (typeof input === 'string' ? input : joinPaths(pathsOf(input)))),
  realpath: ofPath((path) => wait(() => realPath(path), 'read')),
  relpath: define(
    { start: null },
    (input, { start }) => posix.relative(asText(start ?? '.', 'start'), asText(input, 'the path')) || '.',
  ),
  splitext: ofPath(splitExtension),
  win_basename: ofPath((path) => splitWindowsPath(path).name),
  win_dirname: ofPath((path) => {
    const { drive, folder } = splitWindowsPath(path);
    return drive + folder.replace(/(?<=.)[\\/]+$/, '');
  }),
  win_splitdrive: ofPath((path) => {
    const { drive, folder, name } = splitWindowsPath(path);
    return tuple([drive, folder + name]);
  }),
};
