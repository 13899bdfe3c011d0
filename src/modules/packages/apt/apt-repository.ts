import { posix } from 'node:path';
import type { Host, Observer, PathState } from '../../../host/contract.ts';
import { applyFileChange } from '../../../host/files/changes.ts';
import { planRemoval } from '../../../host/files/remove.ts';
import { planWrite } from '../../../host/files/write.ts';
import { sh } from '../../../transport/script.ts';
import type { PlainObject } from '../../../values/plain.ts';
import type { Change } from '../../changes/executors.ts';
import { defineProcedure } from '../../changes/opaque.ts';
import { type Arguments, defineModule, ModuleFailure, type Parameters } from '../../contract.ts';
import { type PlannedEdit, planTextEdit } from '../../files/edit-text.ts';
import { modeOf } from '../../files/file-parameters.ts';
import { ask } from '../../system/programs.ts';
import { type CacheUpdate, cacheUpdateOf, UPDATE_DESCRIPTION, updateCache } from './cache.ts';
import { cacheRetryParameters } from './parameters.ts';
import { planPersonalArchive } from './personal-archive.ts';
import { fileNameFor, hasSource, parseSource, withoutSource, withSource } from './source-lines.ts';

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

/** The files that hold each state of the source. */
async function findSource(host: Observer, source: string): Promise<{ enabled: string[]; disabled: string[] }> {
  const { stdout: lines } = await ask(host, sh`grep -sH deb /etc/apt/sources.list ${SOURCES_FOLDER}/*.list`);
  const found = [...lines.matchAll(/^(.*?\.list):(.*)$/gm)];
  const files = (enabled: boolean): string[] => [
    ...new Set(found.filter(([, , line = '']) => hasSource(line, source, enabled)).map(([, file = '']) => file)),
  ];
  return { enabled: files(true), disabled: files(false) };
}

async function planEdits(
  host: Observer,
  args: RepositoryArguments,
  source: string,
  fileName: string,
): Promise<PlannedEdit<{ text: string }>[]> {
  const { enabled, disabled } = await findSource(host, source);
  if (args.state === 'absent') {
    return Promise.all(
      enabled.map((file) => planTextEdit(host, file, (text = '') => ({ text: withoutSource(text, source) }))),
    );
  }
  if (enabled.length > 0) return [];
  const file = disabled[0] ?? posix.resolve(SOURCES_FOLDER, `${args.filename ?? fileName}.list`);
  const attributes = disabled[0] ? {} : { mode: modeOf(args.mode) ?? 0o644 };
  return [await planTextEdit(host, file, (text = '') => ({ text: withSource(text, source) }), { attributes })];
}

function diffOfEdit({ state, before, edited }: PlannedEdit<{ text: string }>): PlainObject {
  const after = edited.text.trim() === '' ? undefined : edited.text;
  const header = (text: string | undefined): string => (text === undefined ? '/dev/null' : state.path);
  return { before: before ?? '', after: after ?? '', before_header: header(before), after_header: header(after) };
}

async function putBack(host: Host, state: PathState): Promise<void> {
  const now = await host.observe(state.absolutePath, { literal: true, sha1: true });
  const { content, mode } = state.facts ?? {};
  const change = content ? await planWrite(host, now, content, { attributes: { mode } }) : planRemoval(now);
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
  notes: ['If the package lists cannot be updated after a source is added, the source is taken out again.'],
  parameters,
  returns: {
    sources_added: 'The files that were made.',
    sources_removed: 'The files that were left empty, and removed.',
  },
  plansTogether: true,
  async plan(args, { host, checkMode, diffMode }) {
    const { repo, state } = args;
    const archive = repo.startsWith('ppa:') ? await planPersonalArchive(host, args) : undefined;
    const parsed = parseSource(archive?.source ?? repo);
    if (!parsed?.enabled || /\n./.test(repo.trim())) throw new ModuleFailure(`Invalid repository string: ${repo}`);
    const edits = await planEdits(host, args, parsed.source, archive?.fileName ?? fileNameFor(parsed.source));
    const emptied = edits.filter(({ edited }) => edited.text.trim() === '');
    const changes: Change[] = edits.flatMap((edit): Change | readonly Change[] =>
      emptied.includes(edit) ? (planRemoval(edit.state) ?? []) : edit.changes,
    );
    const key = state === 'present' && changes.length > 0 && !checkMode ? await archive?.planKey() : undefined;
    if (key) changes.unshift(key);
    if (args.update_cache && changes.length > 0) {
      const before = state === 'present' ? edits.map((edit) => edit.state) : [];
      changes.push(updatingOrPuttingBack(UPDATE_DESCRIPTION, { update: cacheUpdateOf(args), before }));
    }
    const sources_added = edits.filter((edit) => !edit.state.facts).map((edit) => edit.state.path);
    return {
      changes,
      result: { repo, state, sources_added, sources_removed: emptied.map((edit) => edit.state.path) },
      registeredDiff: () =>
        edits.filter((edit) => diffMode && (!edit.state.facts || emptied.includes(edit))).map(diffOfEdit),
    };
  },
});
