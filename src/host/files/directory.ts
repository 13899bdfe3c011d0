import { constants } from 'node:fs';
import { inOrder, type Script, type Step, sh } from '../../transport/script.ts';
import type { Diff, Host, PathFacts, PathState } from '../contract.ts';
import { resolveMode } from '../mode.ts';
import { pathRecord, recording } from '../undo/record.ts';
import { type Attributes, attributeSteps, modeWord, type Settings } from './attributes.ts';
import { filesLibrary, type PathChange, performAt, propertyDiff, STATUS_STALE } from './perform.ts';

export interface DirectoryChange extends PathChange<'directory'> {
  readonly attributes: Attributes;
  /** Throw `StaleObservation` if something is there by now. */
  readonly onlyIfAbsent: boolean;
}

/** Makes a directory that is absent, and its missing parents. Each one that is made gets the attributes. */
export function makeDirectory(
  state: PathState,
  attributes: Attributes = {},
  { onlyIfAbsent = false } = {},
): DirectoryChange {
  const summary = `create the directory ${state.path}`;
  return { type: 'directory', kind: 'file', summary, expects: state, attributes, onlyIfAbsent };
}

export function directoryDiff({ expects }: DirectoryChange): Diff {
  return propertyDiff(expects.path, { state: 'absent' }, { state: 'directory' });
}

export function applyDirectory(change: DirectoryChange, host: Host): Promise<PathFacts> {
  const leaf = change.expects.absolutePath;
  return performAt(host, change, [
    change.onlyIfAbsent && sh`[ ! -e ${leaf} ] && [ ! -L ${leaf} ] || exit ${STATUS_STALE}`,
    ...ancestry(leaf).map((path, index, all) => {
      const steps = makingSteps(change, host, path, index === all.length - 1);
      return sh`if [ ! -d ${path} ]; then ${inOrder(steps)}; fi`;
    }),
  ]);
}

function makingSteps(
  { attributes, expects: { umask } }: DirectoryChange,
  host: Host,
  path: string,
  isLast: boolean,
): Step[] {
  const mode = attributes.mode === undefined ? undefined : resolveMode(attributes.mode, 0o777 & ~umask, true, umask);
  const record = pathRecord(`create the directory ${path}`, {
    path,
    before: { kind: 'absent' },
    after: { kind: 'directory', flags: attributes.flags },
  });
  return [
    recording(host.access.undo, [record]),
    filesLibrary.call('dc_make_directory', path, mode === undefined ? [] : ['-m', mode.toString(8)]),
    ...settingSteps({ ...attributes, mode: typeof attributes.mode === 'number' ? mode : undefined }, path, isLast),
  ];
}

/** The last directory is described anyway, which shows whether it needs a `chmod` at all. */
function settingSteps({ mode, ...others }: Settings, path: string, isLast: boolean): Script[] {
  if (!isLast || mode === undefined || others.flags !== undefined) return attributeSteps({ ...others, mode }, path);
  const describing = filesLibrary.call(
    'dc_stat_with_mode',
    path,
    (constants.S_IFDIR | mode).toString(16),
    modeWord(mode),
  );
  return [...attributeSteps(others, path), sh`${describing}; exit`];
}

/** `/a`, `/a/b` and `/a/b/c`, for `/a/b/c`. */
function ancestry(path: string): string[] {
  const names = path.split('/').filter((name) => name !== '' && name !== '.');
  return names.map((_, index) => `/${names.slice(0, index + 1).join('/')}`);
}
