import { UserError } from '../../errors.ts';
import { type FileChange, pathChange, propertyDiff } from '../../host/changes/apply.ts';
import type { Host, PathState } from '../../host/contract.ts';
import { sh } from '../../transport/quote.ts';
import { strptime } from '../../values/strptime.ts';
import type { Arguments, Parameters } from '../contract.ts';

const USUAL_FORMAT = '%Y%m%d%H%M.%S';

export const timeParameters = {
  access_time: { type: 'str', description: '`now`, `preserve` or a time. `now` by default for `touch`.' },
  access_time_format: { type: 'str', default: USUAL_FORMAT, description: 'How `access_time` is written.' },
  modification_time: { type: 'str', description: '`now`, `preserve` or a time. `now` by default for `touch`.' },
  modification_time_format: { type: 'str', default: USUAL_FORMAT, description: 'How `modification_time` is written.' },
} as const satisfies Parameters;

export interface WantedTime {
  readonly field: 'atime' | 'mtime';
  /** Absent for the present moment. `stamp` is on the host's clock, as `touch -t` takes it. */
  readonly at?: { readonly stamp: string; readonly seconds: number };
}

async function wantedTime(host: Host, field: WantedTime['field'], text: string, format: string): Promise<WantedTime[]> {
  if (text === 'preserve') return [];
  if (text === 'now') return [{ field }];
  const time = strptime(text, format);
  const { stdout, status } = await host.query(sh`date -d ${time.strftime('%F %T')} +%s`);
  if (status !== 0) throw new UserError(`The host's clock has no such time as ${text}.`);
  return [{ field, at: { stamp: time.strftime(USUAL_FORMAT), seconds: Number(stdout.toString()) } }];
}

export async function wantedTimes(
  host: Host,
  args: Arguments<typeof timeParameters>,
  fallback: 'now' | 'preserve',
): Promise<WantedTime[]> {
  const times = await Promise.all([
    wantedTime(host, 'atime', args.access_time ?? fallback, args.access_time_format),
    wantedTime(host, 'mtime', args.modification_time ?? fallback, args.modification_time_format),
  ]);
  return times.flat();
}

/** Sets the times of the first path and of the others. A path without `facts` is about to be made. */
export function planTimes(
  state: PathState,
  times: readonly WantedTime[],
  others: readonly PathState[] = [],
): FileChange | undefined {
  const steps = [state, ...others].flatMap(({ absolutePath, facts }) => {
    const needed = times.filter(({ field, at }) => (at ? at.seconds !== facts?.[field] : facts));
    // Someone who may write to a file that is not theirs can only set both times, and only to now.
    if (needed.length === 2 && needed.every(({ at }) => !at)) return [sh`touch -c ${absolutePath}`];
    return needed.map(({ field, at }) => sh`touch -c ${`-${field[0]}`} ${at ? ['-t', at.stamp] : []} ${absolutePath}`);
  });
  if (steps.length === 0) return undefined;
  const diff = propertyDiff(
    state.path,
    Object.fromEntries(times.map(({ field }) => [field, state.facts?.[field]])),
    Object.fromEntries(times.map(({ field, at }) => [field, at?.seconds ?? 'now'])),
  );
  return pathChange(`set the times of ${state.path}`, state.absolutePath, diff, () => steps);
}
