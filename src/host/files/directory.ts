import { constants } from 'node:fs';
import { inOrder, type Script, type Step, sh } from '../../transport/script.ts';
import type { Diff, Host, PathFacts, PathState } from '../contract.ts';
import { formatMode, resolveMode } from '../mode.ts';
import { pathRecord, recording } from '../undo/record.ts';
import { type Attributes, attributeSteps, modeWord, type Settings } from './attributes.ts';
import { filesLibrary, type PathChange, performAt, propertyDiff, STATUS_STALE } from './perform.ts';

export interface DirectoryChange extends PathChange<'directory'> {
  readonly attributes: Attributes;
  /** Throw `StaleObservation` if something is there by now. */
  readonly onlyIfAbsent: boolean;
  /** A directory on the host that passes on its ACLs. */
  readonly origin?: string;
  /** An earlier change has made it with this mode, so that it could be filled. This one gives it its own. */
  readonly interimMode?: number;
}

/** Makes a directory that is absent, and its missing parents. Each one that is made gets the attributes. */
export function makeDirectory(
  state: PathState,
  attributes: Attributes = {},
  { onlyIfAbsent = false, origin }: Partial<Pick<DirectoryChange, 'onlyIfAbsent' | 'origin'>> = {},
): DirectoryChange {
  const summary = `create the directory ${state.path}`;
  return { type: 'directory', kind: 'file', summary, expects: state, attributes, onlyIfAbsent, origin };
}

/** Parts a new directory's change in two, to go before and after those that fill it. */
export function finishedLater(change: DirectoryChange, interimMode: number): [DirectoryChange, DirectoryChange] {
  const { attributes, expects } = change;
  const { mode, flags } = attributes;
  return [
    { ...change, attributes: { ...attributes, mode: interimMode, flags: undefined }, origin: undefined },
    { ...change, summary: `set the attributes of ${expects.path}`, attributes: { mode, flags }, interimMode },
  ];
}

export function directoryDiff({ expects, interimMode, attributes: { mode, flags } }: DirectoryChange): Diff {
  if (interimMode !== undefined) {
    const after = { mode: typeof mode === 'number' ? formatMode(mode) : mode, attributes: flags };
    return propertyDiff(expects.path, { mode: formatMode(interimMode) }, after);
  }
  return propertyDiff(expects.path, { state: 'absent' }, { state: 'directory' });
}

export function applyDirectory(change: DirectoryChange, host: Host): Promise<PathFacts> {
  const { mode } = change.attributes;
  return typeof mode === 'string' ? makeOneByOne(change, mode, host) : makeAtOnce(change, host);
}

/** A symbolic mode starts from the one that each directory has got from its parent's setgid bit or default ACL. */
async function makeOneByOne(change: DirectoryChange, mode: string, host: Host): Promise<PathFacts> {
  const { flags } = change.attributes;
  const observing = ancestry(change.expects.absolutePath).map((path) =>
    host.observe(path, { literal: true, follow: true }),
  );
  const missing = (await Promise.all(observing)).slice(0, -1).filter(({ facts }) => !facts);
  const make = async (expects: PathState): Promise<PathFacts> => {
    const step = { ...change, expects, attributes: { ...change.attributes, mode: undefined, flags: undefined } };
    const made = await makeAtOnce(step, host, flags);
    const wanted = resolveMode(mode, made.mode, true, expects.umask);
    if (wanted === made.mode && flags === undefined) return made;
    return performAt(host, step, attributeSteps({ mode: wanted, flags }, expects.absolutePath));
  };
  for (const parent of missing) await make(parent);
  return make(change.expects);
}

/** `flags` are those that a rollback will find. */
function makeAtOnce(change: DirectoryChange, host: Host, flags?: string): Promise<PathFacts> {
  return performAt(host, change, directorySteps(change, host, new Set(), flags));
}

/** For a mode that is not symbolic. `ensured` has the directories that earlier steps of the request see to, and gets these. */
export function directorySteps(
  change: DirectoryChange,
  host: Host,
  ensured: Set<string>,
  flags = change.attributes.flags,
): Step[] {
  if (change.interimMode !== undefined) return finishingSteps(change, host);
  const leaf = change.expects.absolutePath;
  return [
    change.onlyIfAbsent && sh`[ ! -e ${leaf} ] && [ ! -L ${leaf} ] || exit ${STATUS_STALE}`,
    ...ancestry(leaf).map((path, index, all) => {
      if (ensured.has(path)) return undefined;
      ensured.add(path);
      const steps = makingSteps(change, host, path, index === all.length - 1, flags);
      return sh`if [ ! -d ${path} ]; then ${inOrder(steps)}; fi`;
    }),
  ];
}

function finishingSteps({ summary, expects, attributes, origin, interimMode }: DirectoryChange, host: Host): Step[] {
  const path = expects.absolutePath;
  const settings = { mode: typeof attributes.mode === 'number' ? attributes.mode : undefined, flags: attributes.flags };
  const record = pathRecord(summary, {
    path,
    before: { kind: 'directory', mode: interimMode },
    after: { kind: 'directory', ...settings },
    inPlace: true,
  });
  return [
    recording(host.access.undo, [record]),
    origin !== undefined && filesLibrary.call('dc_copy_directory_acl', origin, path),
    ...attributeSteps(settings, path),
  ];
}

function makingSteps(
  { attributes, origin }: DirectoryChange,
  host: Host,
  path: string,
  isLast: boolean,
  flags: string | undefined,
): Step[] {
  const mode = typeof attributes.mode === 'number' ? attributes.mode : undefined;
  const record = pathRecord(`create the directory ${path}`, {
    path,
    before: { kind: 'absent' },
    after: { kind: 'directory', flags },
  });
  return [
    recording(host.access.undo, [record]),
    filesLibrary.call('dc_make_directory', path, mode === undefined ? [] : ['-m', mode.toString(8)]),
    isLast && origin !== undefined && filesLibrary.call('dc_copy_directory_acl', origin, path),
    ...settingSteps({ ...attributes, mode }, path, isLast),
  ];
}

/** The last directory is described anyway, which shows whether it needs a `chmod` at all. */
function settingSteps({ mode, ...others }: Settings, path: string, isLast: boolean): Script[] {
  // Only new directories get a task's attributes, so one that stayed would never get them.
  const orRemoved = (settings: Settings): Script[] =>
    attributeSteps(settings, path).map((step) => sh`${step} || { rmdir ${path}; exit 1; }`);
  if (!isLast || mode === undefined || others.flags !== undefined) return orRemoved({ ...others, mode });
  const describing = filesLibrary.call(
    'dc_stat_with_mode',
    path,
    (constants.S_IFDIR | mode).toString(16),
    modeWord(mode),
  );
  return [...orRemoved(others), sh`${describing}; exit`];
}

/** `/a`, `/a/b` and `/a/b/c`, for `/a/b/c`. */
export function ancestry(path: string): string[] {
  const names = path.split('/').filter((name) => name !== '' && name !== '.');
  return names.map((_, index) => `/${names.slice(0, index + 1).join('/')}`);
}
