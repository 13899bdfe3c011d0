import { type Step, sh } from '../../transport/script.ts';
import type { Diff, Host, PathFacts, PathState } from '../contract.ts';
import { pathRecord, recording, type Snapshot, snapshotOf } from '../undo/record.ts';
import { attributeSteps, type Settings } from './attributes.ts';
import { describing, filesLibrary, type PathChange, performAt, propertyDiff, temporaryBeside } from './perform.ts';

export interface Link {
  /** What a symbolic link holds, or the absolute path of the file that a hard link shares. */
  readonly target: string;
  readonly hard?: boolean;
  /** Given to the link itself. */
  readonly attributes?: Omit<Settings, 'mode'>;
}

export interface LinkChange extends PathChange<'link'>, Link {}

/** Puts a link in the place of whatever is at the path, in one step. A directory there must be empty. */
export function makeLink(state: PathState, link: Link): LinkChange {
  return { type: 'link', kind: 'file', summary: `link ${state.path} to ${link.target}`, expects: state, ...link };
}

export function linkDiff({ expects: { path, facts }, hard, target }: LinkChange): Diff {
  const before = { state: facts?.kind ?? 'absent', src: facts?.target };
  return propertyDiff(path, before, { state: hard ? 'hard' : 'link', src: target });
}

export function applyLink(change: LinkChange, host: Host): Promise<PathFacts> {
  return performAt(host, change, linkSteps(change, host));
}

export function linkSteps(change: LinkChange, host: Host): Step[] {
  const { summary, target, hard, attributes = {} } = change;
  const { absolutePath: path, facts } = change.expects;
  const after: Snapshot = hard ? { kind: 'file' } : { kind: 'link', target };
  const record = pathRecord(summary, { path, before: snapshotOf(facts), after });
  const temporary = temporaryBeside(path);
  const made = hard ? sh`"$(${describing(temporary)})"` : undefined;
  return [
    filesLibrary.call('dc_remove_at_exit', temporary),
    sh`ln ${hard ? [] : ['-s']} -- ${target} ${temporary}`,
    ...attributeSteps(attributes, temporary),
    recording(host.access.undo, [record], { keep: facts && { path, facts }, made }),
    facts?.kind === 'directory' && sh`rmdir ${path}`,
    filesLibrary.call('dc_move_into_place', temporary, path),
  ];
}
