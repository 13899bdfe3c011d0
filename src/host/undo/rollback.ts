import { isWithin } from '../../controller/paths.ts';
import type { Host } from '../contract.ts';
import { createHost } from '../host.ts';
import type { Forecast, Reverser, Verdict } from './contract.ts';
import { PathJudge, pathOf } from './paths.ts';
import type { PathRecord } from './record.ts';
import { markUndone, readRecords, type StoredRecord } from './store.ts';

/** A verdict without the means to act on it. */
export type Finding = Exclude<Verdict, { outcome: 'undo' }> | { readonly outcome: 'undo'; readonly action: string };

export interface RollbackStep {
  readonly run: string;
  /** What the run did. */
  readonly summary: string;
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
}

function newForecast(): Forecast {
  return { vacated: new Set(), notes: new Map() };
}

/** Drops what the runs made and removed again, such as a temporary directory and all that was in it. */
async function withoutTransients(records: readonly StoredRecord[]): Promise<StoredRecord[]> {
  const first = new Map<string, StoredRecord>();
  const removed = new Set<string>();
  for (const record of records.filter(({ type }) => type === 'path')) {
    if (!first.has(pathOf(record))) first.set(pathOf(record), record);
    if ((record.data as PathRecord).after.kind === 'absent') removed.add(pathOf(record));
  }
  const candidates = [...first].filter(
    ([path, { data }]) => removed.has(path) && (data as PathRecord).before.kind === 'absent',
  );
  const states = await Promise.all(candidates.map(([path, { host }]) => host.observe(path, { literal: true })));
  const gone = candidates.filter((_, index) => !states[index]?.facts);
  const open: string[] = [];
  return records.filter((record) => {
    open.push(...gone.filter(([, made]) => made === record).map(([path]) => path));
    return record.type !== 'path' || !open.some((path) => isWithin(pathOf(record), path));
  });
}

/**
 * Reads one host's records of the runs, given oldest first, and plans their reversal. It changes nothing.
 * `users` reaches the host once as each user that the runs became; `reversers` is keyed by the type of record.
 */
export async function planRollback(
  users: readonly Host[],
  runs: readonly string[],
  reversers: Readonly<Record<string, Reverser>> = {},
): Promise<RollbackPlan> {
  const hosts = users.map(({ access }) => createHost({ ...access, environment: {}, undo: undefined }));
  const stores = await Promise.all(runs.map((run) => Promise.all(hosts.map((host) => readRecords(host, run)))));
  const records = stores.flatMap((ofRun) => {
    // Two ways in may lead to the same user.
    const bySequence = new Map(ofRun.flatMap((store) => store ?? []).map((record) => [record.sequence, record]));
    return [...bySequence.values()].sort((a, b) => a.sequence - b.sequence);
  });

  const judge = async (record: StoredRecord, paths: PathJudge, forecast: Forecast): Promise<Verdict> => {
    if (record.type === 'path') return paths.judge(record);
    if (record.type === 'irreversible') return { outcome: 'irreversible', reason: String(record.data) };
    const reverser = Object.hasOwn(reversers, record.type) ? reversers[record.type] : undefined;
    const unknown = `this version cannot undo a record of the type '${record.type}'`;
    return reverser?.(record.data, record.host, forecast) ?? { outcome: 'irreversible', reason: unknown };
  };
  const forecast = newForecast();
  const [preview, actual] = [new PathJudge(forecast), new PathJudge()];
  const steps: RollbackStep[] = [];
  for (const record of (await withoutTransients(records)).reverse()) {
    steps.push({
      run: record.run,
      summary: record.summary,
      forecast: findingOf(await judge(record, preview, forecast)),
      async perform() {
        const verdict = await judge(record, actual, newForecast());
        if (verdict.outcome === 'undo') await verdict.apply();
        if (verdict.outcome === 'undo' || verdict.outcome === 'unchanged') await markUndone(record);
        return findingOf(verdict);
      },
    });
  }
  return { steps, runsWithoutRecords: runs.filter((_, index) => stores[index]?.every((store) => !store)) };
}

function findingOf(verdict: Verdict): Finding {
  return verdict.outcome === 'undo' ? { outcome: 'undo', action: verdict.action } : verdict;
}
