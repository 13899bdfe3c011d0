import type { Stats } from 'node:fs';
import { lstat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { dumpJson } from '../../formats/json.ts';
import { modeAfterChown } from '../../host/files/attributes.ts';
import { expanded } from '../../host/shell.ts';
import { sh } from '../../transport/script.ts';
import { UTF8 } from '../../values/codecs.ts';
import { str } from '../../values/python.ts';
import { isDict, type Value } from '../../values/value.ts';
import {
  type Arguments,
  defineModule,
  type ModuleContext,
  ModuleFailure,
  type Parameters,
  type Plan,
} from '../contract.ts';
import { hostItems, planHostTreeCopy } from './copy-host-tree.ts';
import { localItems, planTreeCopy } from './copy-tree.ts';
import { deliveryParameters, deliveryReturns, planDelivery, type Source } from './deliver.ts';
import { NO_CHECKSUM } from './large-copies.ts';
import { openSource, readingSource, statSource } from './local-source.ts';

const parameters = {
  src: {
    type: 'path',
    description:
      'A file or a directory, looked for in `files`. With a final `/`, only what the directory holds is copied.',
  },
  content: { type: 'raw', description: 'The content, in place of `src`. A list or a mapping is written as JSON.' },
  remote_src: { type: 'bool', default: false, description: '`src` is on the host.' },
  decrypt: { type: 'bool', default: true, description: 'Decrypt sources that are vault files.' },
  local_follow: { type: 'bool', description: 'Copy what links inside a directory lead to, rather than the links.' },
  ...deliveryParameters,
} as const satisfies Parameters;

type CopyArguments = Arguments<typeof parameters>;

/** What `mode: preserve` gives `content`, which in Ansible passes through a private file. */
const CONTENT_MODE = 0o600;

function textOf(content: Value): string {
  return Array.isArray(content) || isDict(content) ? dumpJson(content) : str(content);
}

/** The name that a directory gets in `dest`. */
function folderName(src: string): string {
  return src.endsWith('/') ? '' : basename(src);
}

async function planFromController(context: ModuleContext, args: CopyArguments, src: string): Promise<Plan> {
  const open = (file: string, stats: Stats): Promise<Source['content']> =>
    openSource(file, args.decrypt, context, stats);
  const finding = context.templar
    .requireFile('files', src)
    .then(async (path) => ({ path, stats: await statSource(path) }));
  const { path, stats } = await context.host.holdingRequestFor(finding);
  if (!stats.isDirectory()) {
    const loading = open(path, stats).then((content) => ({ content, mode: stats.mode & 0o7777, path }));
    return planDelivery(context, args, basename(path), loading);
  }
  if (args.local_follow === false && !src.endsWith('/') && (await lstat(path)).isSymbolicLink())
    context.warn(`${path} is a link, and is copied as the directory that it leads to. Ansible would fail.`);
  const items = await readingSource(path, localItems(path, folderName(src), args.local_follow ?? true, open));
  const folders = items.flatMap(({ kind, name }) => (kind === 'directory' ? [name.slice(folderName(src).length)] : []));
  for (const folder of ['', ...folders]) context.templates.noteFile?.(resolve(path, `./${folder}`));
  return planTreeCopy(context, args, path, folderName(src), items);
}

async function planFromHost(context: ModuleContext, args: CopyArguments, src: string): Promise<Plan> {
  const observing = context.host.observe(src, { follow: true, sha1: true, onlyIfSmall: !args.checksum });
  const naming = context.host.observe(src);
  const loading = Promise.all([observing, naming, context.host.query(sh`[ -r ${expanded(src)} ]`)]).then(
    async ([{ absolutePath, facts }, { path }, readable]): Promise<Source> => {
      if (!facts) throw new ModuleFailure(`Source ${path} not found`);
      if (facts.kind !== 'file') throw new ModuleFailure(`Cannot copy invalid source '${path}': not a file`);
      if (readable.status !== 0) throw new ModuleFailure(`Source ${path} not readable`);
      const { size, sha1 = NO_CHECKSUM, mode } = facts;
      // Setuid and setgid would stand for other owners than the source's.
      const isOwn = sh`[ -O ${absolutePath} ] && [ -G ${absolutePath} ]`;
      const keepsOwners = mode & 0o6000 && !args.owner && !args.group && (await context.host.query(isOwn)).status === 0;
      const origin = { path: absolutePath, mode: keepsOwners ? mode : modeAfterChown(facts) };
      return { content: { hostPath: absolutePath, isOriginal: true, size, sha1 }, mode, path, origin };
    },
  );
  // Both readings of `src` are asked for at once, and the one that does not apply is dropped.
  const [source, asFile, asFolder] = await Promise.allSettled([
    observing,
    planDelivery(context, args, basename(src), loading, true),
    hostItems(context.host, src, folderName(src), args.local_follow ?? false),
  ]);
  if (source.status === 'fulfilled' && source.value.facts?.kind === 'directory') {
    if (asFolder.status === 'rejected') throw asFolder.reason;
    return planHostTreeCopy(context, args, (await naming).path, asFolder.value);
  }
  if (asFile.status === 'rejected') throw asFile.reason;
  return asFile.value;
}

export default defineModule({
  name: 'ansible.builtin.copy',
  refusesAsync: true,
  summary: 'Copies files, directories or given text to the host.',
  notes: ["In kubelet's manifest folder, content that is not valid YAML is refused, and backups start with a dot."],
  parameters,
  returns: deliveryReturns,
  plansTogether: true,
  plan(args, context) {
    const { src, content } = args;
    if (src && content !== undefined) throw new ModuleFailure('src and content are mutually exclusive');
    if (content !== undefined)
      return planDelivery(context, args, undefined, { content: UTF8.encode(textOf(content)), mode: CONTENT_MODE });
    if (!src) throw new ModuleFailure('src (or content) is required');
    if (args.remote_src && context.givenArguments.has('decrypt'))
      throw new ModuleFailure('decrypt is not supported with remote_src', {}, 'A file on the host is copied as it is.');
    return (args.remote_src ? planFromHost : planFromController)(context, args, src);
  },
});
