import { isWithin } from '../../controller/paths.ts';
import type { Host } from '../contract.ts';
import { createHost } from '../host.ts';
import {
  type Forecast,
  newForecast,
  type Obstacle,
  type Reverser,
  type Stop,
  type Surveyor,
  type Verdict,
} from './contract.ts';
import { findLosses, findMovedData, Guard } from './guard.ts';
import { PathJudge, pathOf } from './paths.ts';
import type { PathRecord } from './record.ts';
import { keep } from './restore.ts';
import { markUndone, readRecords, type StoredRecord } from './store.ts';

/** A verdict without the means to act on it. */
export type Finding =
  | { readonly outcome: 'undo'; readonly action: string }
  | { readonly outcome: 'unchanged' }
  | { readonly outcome: 'skipped' | 'irreversible'; readonly reason: string }
  /** The rollback has stopped, at this step or at a later one of the run. */
  | ({ readonly outcome: 'held' } & Stop);

export interface RollbackStep {
  readonly run: string;
  readonly sequence: number;
  /** What the run did. */
  readonly summary: string;
  /** Those words of it that must not be shown. */
  readonly secretWords: readonly string[];
  /** The file, folder or link that it changed, if it did. */
  readonly path: string | undefined;
  /** What will happen, if the steps before this one go as foreseen. */
  readonly forecast: Finding;
  /** Judges the step again, as the host is now, and undoes it if it can. Call it on every step, in order. */
  perform(): Promise<Finding>;
}

export interface RollbackPlan {
  /** The latest change first. */
  readonly steps: readonly RollbackStep[];
  /** Runs that left no records here: they changed no file, ran without undo, or are too old. */
  readonly runsWithoutRecords: readonly string[];
  /** Whether that one of the users finds a trace of the run. */
  hasTrace(user: Host, run: string): boolean;
  /** Runs whose records, of one user at least, had to make room for those of later runs. */
  readonly prunedRuns: readonly string[];
  /** The folders with what the steps have removed or overwritten. It fills as they are performed. */
  readonly kept: ReadonlySet<string>;
}

export interface RollbackOptions {
  /** What the journals know of steps that cannot be undone. */
  readonly obstacles?: readonly Obstacle[];
  readonly surveyors?: readonly Surveyor[];
  /** Stop nowhere. */
  readonly force?: boolean;
}

/** Drops what the runs made and removed again, such as a temporary directory and all that was in it. */
async function withoutScratch(
  records: readonly StoredRecord[],
): Promise<{ lasting: StoredRecord[]; scratch: string[] }> {
  const first = new Map<string, StoredRecord>();
  const removed = new Set<string>();
  for (const record of records.filter(({ type }) => type === 'path')) {
    if (!first.has(pathOf(record))) first.set(pathOf(record), record);
    if ((record.data as PathRecord).after.kind === 'absent') removed.add(pathOf(record));
  }
  // What was changed through a link or a mount outlasts the path by which it was reached.
  const doors = records.flatMap((record) => {
    const isDoor =
      record.type === 'mount' || (record.type === 'path' && (record.data as PathRecord).after.kind === 'link');
    const isUsed = isDoor && [...first.keys()].some((path) => path.startsWith(`${pathOf(record)}/`));
    return isUsed ? [pathOf(record)] : [];
  });
  const candidates = [...first].filter(
    ([path, { data }]) =>
      removed.has(path) && (data as PathRecord).before.kind === 'absent' && !doors.some((door) => isWithin(door, path)),
  );
  const states = await Promise.all(candidates.map(([path, { host }]) => host.observe(path, { literal: true })));
  const gone = candidates.filter((_, index) => !states[index]?.facts);
  const scratch: string[] = [];
  const lasting = records.filter((record) => {
    scratch.push(...gone.filter(([, made]) => made === record).map(([path]) => path));
    return record.type !== 'path' || !scratch.some((path) => isWithin(pathOf(record), path));
  });
  return { lasting, scratch };
}

/** One walk through the records, latest first: the preview, or the rollback itself. */
class Walk {
  private readonly paths: PathJudge;
  private readonly guard: Guard | undefined;
  private stop: Stop | undefined;

  constructor(
    private readonly reversers: Readonly<Record<string, Reverser>>,
    guardOf: (paths: PathJudge) => Guard | undefined,
    private readonly forecast?: Forecast,
  ) {
    this.paths = new PathJudge(forecast);
    this.guard = guardOf(this.paths);
  }

  async next(record: StoredRecord): Promise<Verdict | Extract<Finding, { outcome: 'held' }>> {
    if (this.stop) return { outcome: 'held', ...this.stop };
    const verdict = await this.judge(record);
    this.stop = await this.guard?.stopAt(record, verdict);
    return this.stop ? { outcome: 'held', ...this.stop } : verdict;
  }

  private async judge(record: StoredRecord): Promise<Verdict> {
    const { type, data, host } = record;
    if (type === 'path') return this.paths.judge(record);
    // Release 0.1.0 stored these for file flags and SELinux contexts.
    if (type === 'irreversible') return { outcome: 'irreversible', reason: String(data), isHarmless: true };
    const reverser = Object.hasOwn(this.reversers, type) ? this.reversers[type] : undefined;
    const unknown = `this version cannot undo a record of the type '${type}'`;
    return reverser?.(data, host, this.forecast ?? newForecast()) ?? { outcome: 'irreversible', reason: unknown };
  }
}

/**
 * Reads one host's records of the runs, given oldest first, and plans their reversal. It changes nothing.
 * `users` reaches the host once as each user that the runs became; `reversers` is keyed by the type of record.
 */
export async function planRollback(
  users: readonly Host[],
  runs: readonly string[],
  reversers: Readonly<Record<string, Reverser>> = {},
  { obstacles = [], surveyors = [], force }: RollbackOptions = {},
): Promise<RollbackPlan> {
  const hosts = users.map(({ access }) => createHost({ ...access, environment: {}, undo: undefined }));
  const stores = await Promise.all(runs.map((run) => Promise.all(hosts.map((host) => readRecords(host, run)))));
  const stored = stores.flatMap((ofRun) => {
    // Two ways in may lead to the same user.
    const all = ofRun.flatMap((store) => (Array.isArray(store) ? store : []));
    return [...new Map(all.map((record) => [record.sequence, record])).values()].sort(
      (a, b) => a.sequence - b.sequence,
    );
  });
  const { lasting, scratch } = await withoutScratch(stored);
  const surveys = await Promise.all(surveyors.map((survey) => survey(stored)));
  const passing = new Set(surveys.flatMap((survey) => survey.scratch));
  const records = lasting.filter((record) => !passing.has(record)).reverse();
  const surveyed = force ? [] : (await Promise.all(surveys.map((survey) => survey.obstacles()))).flat();
  const losses = force ? [] : await findLosses(records);
  const moved = force ? [] : await findMovedData(records, new PathJudge(newForecast()));
  const guard = (paths: PathJudge): Guard | undefined =>
    force ? undefined : new Guard([...obstacles, ...moved, ...surveyed], losses, paths, scratch);
  const [preview, actual] = [new Walk(reversers, guard, newForecast()), new Walk(reversers, guard)];
  const kept = new Set<string>();
  const perform = async (record: StoredRecord): Promise<Finding> => {
    const verdict = await actual.next(record);
    if (verdict.outcome === 'undo') {
      const folder = verdict.displaces && (await keep(record, verdict.displaces));
      if (folder) kept.add(folder);
      await verdict.apply();
    }
    if (verdict.outcome === 'undo' || verdict.outcome === 'unchanged') await markUndone(record);
    return findingOf(verdict);
  };
  const steps: RollbackStep[] = [];
  for (const record of records) {
    const { run, sequence, summary, type, secretWords = [] } = record;
    const path = type === 'path' ? pathOf(record) : undefined;
    const forecast = findingOf(await preview.next(record));
    // It goes no further than was shown.
    const isHeld = forecast.outcome === 'held';
    steps.push({
      run,
      sequence,
      summary,
      secretWords,
      path,
      forecast,
      perform: async () => (isHeld ? forecast : perform(record)),
    });
  }
  return {
    steps,
    runsWithoutRecords: runs.filter((_, index) => stores[index]?.every((store) => !store)),
    hasTrace: (user, run) => stores[runs.indexOf(run)]?.[users.indexOf(user)] !== undefined,
    prunedRuns: runs.filter((_, index) => stores[index]?.includes('pruned')),
    kept,
  };
}

function findingOf(verdict: Verdict | Finding): Finding {
  if (verdict.outcome === 'irreversible') return { outcome: 'irreversible', reason: verdict.reason };
  return verdict.outcome === 'undo' ? { outcome: 'undo', action: verdict.action } : verdict;
}
