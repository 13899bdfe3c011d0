import type { ChangingRecord, ItemRecord, JournalRecord, StepRecord, TaskMark } from './format.ts';
import { COMMANDS } from './natures.ts';
import type { Journal } from './store.ts';

export type Work = StepRecord | ItemRecord | ChangingRecord;

export const hostOf = ({ host, ranOn }: TaskMark): string => ranOn ?? host;

/** How far a run had come, read from its journal. Each list is in the order of the journal. */
export class Progress {
  readonly steps: StepRecord[] = [];
  /** Every change that was begun. */
  readonly begun: ChangingRecord[] = [];
  /** Of tasks that did not finish: the items that did, and the changes that were begun. */
  readonly unfinished: (ItemRecord | ChangingRecord)[];
  /** Changes that may do harm twice, and of which nobody knows the end. */
  readonly cutShort = new Set<ChangingRecord>();
  /** Commands that ended, and whose result a mistake in the task kept from being judged. */
  readonly unjudged = new Set<ChangingRecord>();
  private readonly places = new Map<Work, { readonly index: number; readonly playHosts: readonly string[] }>();
  private readonly underway = new Map<string, (ItemRecord | ChangingRecord)[]>();

  constructor(readonly journal: Journal) {
    const amended = (type: 'void' | 'needed'): Set<number> =>
      new Set(journal.all(type).flatMap(({ records }) => records));
    const [voided, needed] = [amended('void'), amended('needed')];
    const actions = new Map(journal.all('task').map(({ id, action }) => [id, action]));
    let playHosts: readonly string[] = [];
    for (const [index, stored] of journal.records.entries()) {
      if (voided.has(index)) continue;
      const record: JournalRecord = stored.type === 'step' && needed.has(index) ? { ...stored, needed: true } : stored;
      if (record.type === 'play') playHosts = record.hosts;
      else if (record.type === 'retry') this.settle(this.workOf(record));
      else if (record.type === 'step' || record.type === 'item' || record.type === 'changing') {
        this.places.set(record, { index, playHosts });
        // What was carried over stands before the first play, and its task's id is another run's.
        const action = playHosts.length > 0 ? actions.get(record.task) : undefined;
        if (record.type === 'changing') this.changing(record, record.acts ?? COMMANDS.test(action ?? ''));
        else this.ended(record);
      }
    }
    this.unfinished = [...this.underway.values()].flat();
    this.doubtUnitemisedLoops();
  }

  indexOf(record: Work): number {
    return this.places.get(record)?.index ?? 0;
  }

  /** The hosts of the batch in which it was written. */
  playHostsAt(record: Work): readonly string[] {
    return this.places.get(record)?.playHosts ?? [];
  }

  /** Release 0.1.0 did not note which items of a failed loop had finished. */
  private doubtUnitemisedLoops(): void {
    const unitemised = this.unfinished.filter(
      (record): record is ChangingRecord => record.type === 'changing' && record.acts === undefined,
    );
    for (const record of unitemised) {
      const result = this.journal
        .all('result')
        .find(({ task, host }) => task === record.task && host === hostOf(record));
      const { action = '' } = this.journal.all('task').find(({ id }) => id === record.task) ?? {};
      if (COMMANDS.test(action) && result && result.changes.length > 1) this.cutShort.add(record);
    }
  }

  private changing(record: ChangingRecord, acts: boolean): void {
    this.begun.push(record);
    if (record.afterFailure) return;
    this.workOf(record).push(record);
    if (acts) this.cutShort.add(record);
  }

  private ended(record: StepRecord | ItemRecord): void {
    if (record.type === 'step') this.steps.push(record);
    if (record.afterFailure || (record.type === 'step' && record.carried)) return;
    const work = this.workOf(record);
    if (record.type === 'item') {
      // Items run one at a time, so the changes that stand last are this one's.
      const own = work.slice(work.findLastIndex(({ type, item }) => type === 'item' || item !== record.item) + 1);
      this.judge(record, own);
      if (record.end !== 'stopped') work.splice(work.length - own.length, own.length, record);
      return;
    }
    if (record.broken !== 'midway') this.judge(record, work);
    if (record.end !== 'stopped') this.underway.delete(keyOf(record));
  }

  private judge({ unjudged }: StepRecord | ItemRecord, work: readonly Work[]): void {
    const open = work.filter(
      (record): record is ChangingRecord => record.type === 'changing' && this.cutShort.has(record),
    );
    if (unjudged) for (const record of open) this.unjudged.add(record);
    this.settle(work);
  }

  private settle(work: readonly Work[]): void {
    for (const record of work) if (record.type === 'changing') this.cutShort.delete(record);
  }

  private workOf(mark: Pick<TaskMark, 'task' | 'host'>): (ItemRecord | ChangingRecord)[] {
    const work = this.underway.get(keyOf(mark)) ?? [];
    this.underway.set(keyOf(mark), work);
    return work;
  }
}

function keyOf({ task, host }: Pick<TaskMark, 'task' | 'host'>): string {
  return `${task} ${host}`;
}
