import { posix } from 'node:path';
import type { Host, Observer, PathState } from '../../../host/contract.ts';
import { applyFileChange } from '../../../host/files/changes.ts';
import { planRemoval } from '../../../host/files/remove.ts';
import { planWrite } from '../../../host/files/write.ts';
import { linesOf } from '../../../host/text.ts';
import { sh } from '../../../transport/script.ts';
import type { PlainObject } from '../../../values/plain.ts';
import type { Change } from '../../changes/executors.ts';
import { defineProcedure } from '../../changes/opaque.ts';
import { type Arguments, defineModule, type ModuleContext, ModuleFailure, type Parameters } from '../../contract.ts';
import { type PlannedEdit, planTextEdit } from '../../files/edit-text.ts';
import { modeOf } from '../../files/file-parameters.ts';
import { ask } from '../../system/programs.ts';
import { warnOfByteOrderMark } from '../../system/unusual-files.ts';
import { type CacheUpdate, cacheUpdateOf, UPDATE_DESCRIPTION, updateCache } from './cache.ts';
import { cacheRetryParameters } from './parameters.ts';
import { planPersonalArchive } from './personal-archive.ts';
import { fileNameFor, hasSource, parseSource, tidied, withoutSource, withSource } from './source-lines.ts';

const SOURCES_FOLDER = '/etc/apt/sources.list.d';

const parameters = {
  repo: { type: 'str', required: true, description: 'A line for sources.list, or `ppa:OWNER/NAME`.' },
  state: {
    type: 'str',
    default: 'present',
    choices: ['absent', 'present'],
    description: 'Whether apt has the source.',
  },
  filename: { type: 'str', description: 'The name of a new file in sources.list.d, without `.list`.' },
  mode: { type: 'raw', description: 'The permissions of that file.' },
  update_cache: {
    type: 'bool',
    default: true,
    aliases: ['update-cache'],
    description: 'Update the package lists after a change.',
  },
  ...cacheRetryParameters,
  codename: { type: 'str', description: 'The release to take from a PPA. By default the host’s.' },
  validate_certs: { type: 'bool', default: true, description: 'Check Launchpad’s certificate.' },
  install_python_apt: {
    type: 'bool',
    default: true,
    description: 'Install python3-apt if the module needs it, which it never does.',
  },
} as const satisfies Parameters;

type RepositoryArguments = Arguments<typeof parameters>;

/** The text of each list. */
async function readLists(host: Observer): Promise<Map<string, string>> {
  const files = sh`/etc/apt/sources.list ${SOURCES_FOLDER}/*.list`;
  const [{ stdout }, empty] = await Promise.all([
    ask(host, sh`grep -asH '' ${files}`),
    ask(host, sh`find ${files} -prune -type f -size 0 -print0`),
  ]);
  const lists = new Map(empty.stdout.match(/[^\0]+/g)?.map((file) => [file, '']));
  for (const [, file = '', line] of stdout.matchAll(/([^\n]*?\.list):([^\n]*\n)/g))
    lists.set(file, (lists.get(file) ?? '') + line);
  return lists;
}

/** As in Ansible, a change to one list has all of them tidied, and the empty ones removed. */
async function planEdits(
  { host, warn }: ModuleContext,
  args: RepositoryArguments,
  source: string,
  fileName: string,
): Promise<PlannedEdit<{ text: string }>[]> {
  const lists = await readLists(host);
  const linesIn = (enabled: boolean): string[] =>
    [...lists].flatMap(([file, text]) =>
      linesOf(text).flatMap((line) => (hasSource(line, source, enabled) ? file : [])),
    );
  const [enabled, disabled] = [linesIn(true), linesIn(false)];
  for (const [file, text] of lists) warnOfByteOrderMark(warn, file, text);
  const adds = args.state === 'present';
  if (adds && disabled.length > 0 && enabled.length + disabled.length > 1)
    warn(`${disabled.at(-1)} has the source commented out. Ansible would enable it a second time.`);
  const repeating = enabled.find((file, index) => file === enabled[index + 1]);
  if (!adds && repeating)
    warn(`${repeating} has the source on several lines. All go, where Ansible may leave one for its next run.`);
  if (adds === enabled.length > 0) return [];
  const own = adds ? (disabled[0] ?? posix.resolve(SOURCES_FOLDER, `${args.filename ?? fileName}.list`)) : undefined;
  const edit = (file: string, text = ''): { text: string } => {
    if (file === own) return { text: tidied(withSource(text, source)) };
    return { text: tidied(adds ? text : withoutSource(text, source)) };
  };
  const edits = [...new Set([...lists.keys(), ...(own ? [own] : [])])].map((file) => {
    const attributes =
      file === own && !disabled[0] ? { mode: modeOf(args.mode) ?? (lists.has(file) ? undefined : 0o644) } : {};
    return planTextEdit(host, file, (text) => edit(file, text), { attributes });
  });
  return (await Promise.all(edits)).filter(({ changes, edited }) => changes.length > 0 || edited.text === '');
}

function diffOfEdit({ state, before, edited }: PlannedEdit<{ text: string }>): PlainObject {
  const after = edited.text || undefined;
  const header = (text: string | undefined): string => (text === undefined ? '/dev/null' : state.path);
  return {
    before: tidied(before ?? ''),
    after: after ?? '',
    before_header: header(before),
    after_header: header(after),
  };
}

async function putBack(host: Host, state: PathState): Promise<void> {
  const now = await host.observe(state.absolutePath, { literal: true, sha1: true });
  const { content, mode, uid, gid } = state.facts ?? {};
  const attributes = { mode, owner: uid?.toString(), group: gid?.toString() };
  const change = content ? await planWrite(host, now, content, { attributes }) : planRemoval(now);
  if (change) await applyFileChange(change, host);
}

/** A source that cannot be read would break every later use of apt, so the files go back as they were. */
const updatingOrPuttingBack = defineProcedure(
  'apt-update-or-put-back',
  async ({ update, before }: { update: CacheUpdate; before: PathState[] }, host, context) => {
    try {
      await updateCache(update, host, context);
    } catch (error) {
      if (error instanceof ModuleFailure) for (const state of before) await putBack(host, state);
      throw error;
    }
  },
);

export default defineModule({
  name: 'ansible.builtin.apt_repository',
  summary: 'Adds and removes lines in apt’s lists of sources.',
  notes: [
    'If the package lists cannot be updated after a source is added, the source is taken out again.',
    'As in Ansible, a change also respells the other lists, and removes those that are empty.',
  ],
  parameters,
  returns: {
    sources_added: 'The files that were made.',
    sources_removed: 'The files that were left empty, and removed.',
  },
  plansTogether: true,
  async plan(args, context) {
    const { host, checkMode, diffMode } = context;
    const { repo, state } = args;
    const archive = repo.startsWith('ppa:') ? await planPersonalArchive(host, args) : undefined;
    const parsed = parseSource(archive?.source ?? repo);
    if (!parsed?.enabled || /\n./.test(repo.trim())) throw new ModuleFailure(`Invalid repository string: ${repo}`);
    const edits = await planEdits(context, args, parsed.source, archive?.fileName ?? fileNameFor(parsed.source));
    const emptied = edits.filter(({ edited }) => edited.text === '');
    const changes: Change[] = edits.flatMap((edit): Change | readonly Change[] =>
      emptied.includes(edit) ? (planRemoval(edit.state) ?? []) : edit.changes,
    );
    const key = state === 'present' && changes.length > 0 && !checkMode ? await archive?.planKey() : undefined;
    if (key) changes.unshift(key);
    if (args.update_cache && changes.length > 0) {
      const before = state === 'present' ? edits.map((edit) => edit.state) : [];
      changes.push(updatingOrPuttingBack(UPDATE_DESCRIPTION, { update: cacheUpdateOf(args), before }));
    }
    const added = edits.filter((edit) => !edit.state.facts);
    const removed = emptied.filter((edit) => edit.before);
    const pathsOf = (lists: typeof edits): string[] => lists.map((edit) => edit.state.path);
    return {
      changes,
      result: { repo, state, sources_added: pathsOf(added), sources_removed: pathsOf(removed) },
      registeredDiff: () =>
        edits.filter((edit) => diffMode && (added.includes(edit) || removed.includes(edit))).map(diffOfEdit),
    };
  },
});
