import { sh } from '../../transport/script.ts';
import type { Diff, Host, PathFacts, PathState } from '../contract.ts';
import { type PathChange, performAt, propertyDiff } from './perform.ts';

export interface WantedTime {
  readonly field: 'atime' | 'mtime';
  /** Absent for the present moment. `stamp` is on the host's clock, as `touch -t` takes it. */
  readonly at?: { readonly stamp: string; readonly seconds: number };
}

export interface TimesChange extends PathChange<'times'> {
  readonly times: readonly WantedTime[];
  /** Each path with those of the times that it lacks. */
  readonly touches: readonly { readonly path: string; readonly times: readonly WantedTime[] }[];
}

/** Sets the times of the first path and of the others. A path without `facts` is about to be made. */
export function planTimes(
  state: PathState,
  times: readonly WantedTime[],
  others: readonly PathState[] = [],
): TimesChange | undefined {
  const touches = [state, ...others]
    .map(({ absolutePath, facts }) => ({
      path: absolutePath,
      times: times.filter(({ field, at }) => (at ? at.seconds !== facts?.[field] : facts)),
    }))
    .filter((touch) => touch.times.length > 0);
  if (touches.length === 0) return undefined;
  return { type: 'times', kind: 'file', summary: `set the times of ${state.path}`, expects: state, times, touches };
}

export function timesDiff({ expects, times }: TimesChange): Diff {
  return propertyDiff(
    expects.path,
    Object.fromEntries(times.map(({ field }) => [field, expects.facts?.[field]])),
    Object.fromEntries(times.map(({ field, at }) => [field, at?.seconds ?? 'now'])),
  );
}

export function applyTimes(change: TimesChange, host: Host): Promise<PathFacts> {
  const steps = change.touches.flatMap(({ path, times }) => {
    // Someone who may write to a file that is not theirs can only set both times, and only to now.
    if (times.length === 2 && times.every(({ at }) => !at)) return [sh`touch -c ${path}`];
    return times.map(({ field, at }) => sh`touch -c -${field.charAt(0)} ${at ? ['-t', at.stamp] : []} ${path}`);
  });
  const { TZ } = host.environment;
  return performAt(host, change, [TZ !== undefined && sh`export TZ=${TZ}`, ...steps]);
}
