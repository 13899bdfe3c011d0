import type { StartingTask } from '../engine/task-journal.ts';
import { type Data, type DataMap, writtenText } from '../values/data.ts';
import type { UserFiles } from '../vars/files.ts';
import type { Digests } from './digests.ts';
import type { ChangingRecord, ItemRecord, StepRecord, TaskMark } from './format.ts';
import type { Work } from './progress.ts';
import type { JournalWriter } from './writer.ts';

type Unfinished = ItemRecord | ChangingRecord;

export const isSameText = (a: TaskMark, b: TaskMark): boolean => a.text === b.text && a.context === b.context;

/** The records that a resumed run has taken over and not yet used, and the matching of tasks to them. */
export class Ledger {
  /** The user has accepted a changed playbook, so no step is held to its place. */
  isLenient = false;
  private readonly steps = new Map<string, StepRecord[]>();
  private readonly unfinished = new Map<string, Unfinished[]>();
  private readonly places: ReadonlyMap<Work, number>;

  constructor(
    carried: readonly Work[],
    private readonly writer: JournalWriter,
    private readonly digests: Digests,
    private readonly files: Pick<UserFiles, 'load'>,
  ) {
    this.places = new Map(carried.map((record, index) => [record, index]));
    for (const record of carried) {
      const lists: Map<string, Work[]> = record.type === 'step' ? this.steps : this.unfinished;
      if (!lists.has(record.host)) lists.set(record.host, []);
      lists.get(record.host)?.push(record);
    }
  }

  stepsOf(host: string): readonly StepRecord[] {
    return this.steps.get(host) ?? [];
  }

  itemsOf(host: string): ItemRecord[] {
    return (this.unfinished.get(host) ?? []).filter((record) => record.type === 'item');
  }

  /** Finished steps and items. */
  get finished(): (StepRecord | ItemRecord)[] {
    const items = [...this.unfinished.values()].flat().filter((record) => record.type === 'item');
    return [...[...this.steps.values()].flat(), ...items];
  }

  async takeStep(starting: StartingTask, mark: TaskMark): Promise<StepRecord | undefined> {
    const steps = this.steps.get(mark.host) ?? [];
    const fits = (step: StepRecord): boolean => fitsPlace(step, mark, starting);
    const step =
      steps.find((each) => isSameText(each, mark) && fits(each)) ??
      (
        await this.edited(
          mark,
          steps.filter((each) => !this.isFixed(each) && fits(each)),
        )
      )[0];
    return step && this.take(step);
  }

  /** A step that should have come before this task, which has none. */
  missed(starting: StartingTask): StepRecord | undefined {
    const isDue = (step: StepRecord): boolean =>
      this.isFixed(step) && (!step.ranOn || starting.batchHosts.includes(step.ranOn));
    return this.stepsOf(starting.host).find(isDue) ?? this.stepsOf('').find(isDue);
  }

  /** One of these commands that the task's file no longer has, by its text or by its name. */
  async vanishedCommand<Done extends StepRecord | ItemRecord>(
    starting: StartingTask,
    mark: TaskMark,
    finished: readonly Done[],
  ): Promise<Done | undefined> {
    const { file } = mark;
    const commands = finished.filter((step) => step.acts && step.file === file && fitsPlace(step, mark, starting));
    if (commands.length === 0 || file === undefined) return undefined;
    const mappings = mappingsIn(await this.files.load(file));
    const texts = new Set(mappings.map((mapping) => this.digests.data(mapping)));
    const names = new Set(mappings.map((mapping) => writtenText(mapping.get('name'))));
    const isNamed = (name: string): boolean => name === mark.name || names.has(name.replace(/^\S+ : /, ''));
    return commands.find(({ text, name }) => !texts.has(text) && !isNamed(name));
  }

  take(step: StepRecord): StepRecord {
    const steps = this.steps.get(step.host) ?? [];
    steps.splice(steps.indexOf(step), 1);
    return step;
  }

  isFixed({ carried }: StepRecord): boolean {
    return carried === 'fixed' && !this.isLenient;
  }

  /** What the task had done when the run stopped. From now on the journal has it under the task's new id. */
  async takeUnfinished(starting: StartingTask, mark: TaskMark, formerText?: string): Promise<Unfinished[]> {
    const all = this.unfinished.get(mark.host) ?? [];
    const fitting = all.filter((record) => fitsPlace(record, mark, starting));
    const own = new Set([
      ...fitting.filter((record) => isSameText(record, mark) || record.text === formerText),
      ...(await this.edited(mark, fitting)),
    ]);
    if (own.size === 0) return [];
    this.unfinished.set(
      mark.host,
      all.filter((record) => !own.has(record)),
    );
    const taken = all.filter((record) => own.has(record));
    const moved = taken.map((record) => ({ ...record, task: mark.task, blocks: mark.blocks }));
    this.writer.write(...moved, { type: 'void', records: this.placesOf(taken) });
    return taken;
  }

  /** These steps no longer count as done. */
  discard(steps: readonly Work[]): void {
    const gone = new Set(steps);
    for (const [host, list] of this.unfinished)
      this.unfinished.set(
        host,
        list.filter((record) => !gone.has(record)),
      );
    for (const [host, list] of this.steps)
      this.steps.set(
        host,
        list.filter((step) => !gone.has(step)),
      );
    this.writer.write({ type: 'void', records: this.placesOf(steps) });
  }

  noteNeeded(step: Work): void {
    this.writer.write({ type: 'needed', records: this.placesOf([step]) });
  }

  /** Later work has a later place. */
  placeOf(record: Work): number {
    return this.places.get(record) ?? 0;
  }

  private placesOf(records: readonly Work[]): number[] {
    return records.flatMap((record) => this.places.get(record) ?? []);
  }

  /** The records of this task from before it was edited: they have its name, and a text that its file no longer has. */
  private async edited<Record extends Work>(mark: TaskMark, records: readonly Record[]): Promise<Record[]> {
    const titleOf = ({ title, name }: TaskMark): string => title ?? this.digests.data(name);
    const namesakes = records.filter((record) => record.file === mark.file && titleOf(record) === titleOf(mark));
    if (namesakes.length === 0 || mark.file === undefined) return [];
    const written = new Set(mappingsIn(await this.files.load(mark.file)).map((mapping) => this.digests.data(mapping)));
    return namesakes.filter(({ text }) => text === mark.text || !written.has(text));
  }
}

function mappingsIn(data: Data): DataMap[] {
  if (Array.isArray(data)) return data.flatMap(mappingsIn);
  return data instanceof Map ? [data, ...mappingsIn([...data.values()])] : [];
}

/** A record is of one round of the includes around it and, if one host ran it for all, of that host's batch. */
function fitsPlace({ round, ranOn }: TaskMark, mark: TaskMark, { batchHosts, playHosts }: StartingTask): boolean {
  const isOfOtherBatch = ranOn !== undefined && !batchHosts.includes(ranOn) && playHosts.includes(ranOn);
  return (round === undefined || round === mark.round) && !isOfOtherBatch;
}
