import { mayRetry } from '../engine/attempts.ts';
import type { TaskInfo } from '../engine/events.ts';
import { isFailure, type Outcome } from '../engine/outcome.ts';
import type { Run } from '../engine/run.ts';
import type { StartingTask, TaskJournal } from '../engine/task-journal.ts';
import type { UndoOptions } from '../host/contract.ts';
import type { Barrier } from '../host/undo/contract.ts';
import type { ChangeRecord } from '../modules/carry-out.ts';
import type { Become, Target } from '../transport/contract.ts';
import type { Value } from '../values/value.ts';
import type { Digests } from './digests.ts';
import type { JobRecord, StepRecord, TaskMark } from './format.ts';
import { type InputLedger, PLAY_HOST_LISTS, Reads } from './inputs.ts';
import { actsAnew, isCommand, isRepeatable, isUnsafeMidway } from './natures.ts';
import type { OutcomeStore } from './outcomes.ts';
import type { Recollection, Replay } from './replay.ts';
import type { JournalWriter } from './writer.ts';

/** What the journals of a run's tasks share. */
export interface StepKeeping {
  readonly run: Pick<Run, 'isStopping' | 'setup'>;
  readonly writer: JournalWriter;
  readonly digests: Digests;
  readonly inputs: InputLedger;
  readonly outcomes: OutcomeStore;
  readonly replay: Replay | undefined;
  /** By host, the call whose command is under way. */
  readonly acting: Map<string, Announcer>;
  mask(text: string): string;
  reaching(host: string, target: Target, become: Become | undefined): UndoOptions | undefined;
  barrier(barrier: Barrier): void;
}

/** Writes the `changing` records of a task, or of one item of its loop. */
export class Announcer {
  hasChanged = false;
  acts = false;
  private isAnnounced = false;

  constructor(
    private readonly keeping: StepKeeping,
    private readonly starting: StartingTask,
    private readonly mark: TaskMark,
  ) {}

  changing(kind: ChangeRecord['kind'] | undefined, item?: string): void {
    const acts = !this.isAnnounced && isUnsafeMidway(this.starting, kind);
    if (acts || !this.hasChanged) this.keeping.writer.write({ type: 'changing', ...this.mark, item, acts });
    this.hasChanged = true;
    if (!acts) return;
    this.isAnnounced = true;
    this.acts ||= kind === 'command' && actsAnew(this.starting);
    this.keeping.acting.set(this.starting.host, this);
  }

  /** An attempt has failed, so until the next begins nothing is in doubt. */
  retrying(task: number): void {
    if (task !== this.mark.task || !this.isAnnounced) return;
    this.keeping.writer.write({ type: 'retry', task, host: this.mark.host });
    this.isAnnounced = false;
  }
}

/** The journal of one task on one host. */
export class TaskSteps extends Reads implements TaskJournal {
  readonly recalled: Outcome | undefined;
  readonly hadBegunChanging: boolean;
  private readonly announcers: Announcer[] = [];
  /** Items that changed nothing. They are written only before one does, so a converged loop costs one record. */
  private readonly unwritten: [item: Value, outcome: Outcome, announcer: Announcer | undefined][] = [];
  private writtenFiles = 0;
  private recalledActs = false;
  private isCutShort = false;

  constructor(
    private readonly keeping: StepKeeping,
    private readonly starting: StartingTask,
    private readonly mark: TaskMark,
    private readonly recollection: Recollection,
  ) {
    super(keeping.digests);
    this.recalled = recollection.outcome;
    this.hadBegunChanging = recollection.hadBegunChanging ?? false;
  }

  reaching(host: string, target: Target, become: Become | undefined): UndoOptions | undefined {
    this.keeping.inputs.reaching(host, this.starting, this);
    return this.keeping.reaching(host, target, become);
  }

  barrier(barrier: Barrier): void {
    this.keeping.barrier(barrier);
  }

  changing(_info: TaskInfo, kind?: ChangeRecord['kind']): void {
    if (!this.recollection.isRepeat) (this.announcers[0] ?? this.newAnnouncer()).changing(kind);
  }

  async forItems(values: readonly Value[]): Promise<TaskJournal[]> {
    const recollections = await this.recollection.items?.(values);
    this.recalledActs =
      Boolean(recollections?.some(({ outcome }) => outcome?.status === 'changed')) && actsAnew(this.starting);
    return values.map((value, index) => new ItemSteps(this, value, recollections?.[index] ?? this));
  }

  forJob(id: string): TaskJournal {
    const { task, host } = this.mark;
    const note = (state: JobRecord['state'], kind?: JobRecord['kind']): void =>
      this.keeping.writer.write({ type: 'job', task, host, id, state, kind });
    note('started');
    return {
      recalled: undefined,
      hadBegunChanging: false,
      reaching: (...way) => this.reaching(...way),
      barrier: (barrier) => this.barrier(barrier),
      filesDigested: () => this.filesDigested(),
      changing: (_info, kind) => note(isUnsafeMidway(this.starting, kind) ? 'acting' : 'changing', kind),
      finish: () => void note('ended'),
    };
  }

  itemChanging(
    value: Value,
    announcer: Announcer | undefined,
    kind: ChangeRecord['kind'] | undefined,
  ): Announcer | undefined {
    if (this.recollection.isRepeat) return undefined;
    const own = announcer ?? this.newAnnouncer();
    own.changing(kind, this.keeping.digests.data(value));
    return own;
  }

  itemEnded(value: Value, outcome: Outcome, announcer: Announcer | undefined): Promise<void> | undefined {
    if (isFailure(outcome.status) && this.brokenness(outcome) === 'midway') {
      this.isCutShort = true;
      return undefined;
    }
    if (announcer || !isFailure(outcome.status) || outcome.ignored) this.unwritten.push([value, outcome, announcer]);
    return announcer && this.writeItems();
  }

  async writeItems(): Promise<void> {
    const { writer, inputs, digests, outcomes } = this.keeping;
    if (this.unwritten.length === 0 || this.mark.afterFailure) return;
    const isRead = this.isRegistered || this.starting.rescuable;
    for (const [value, outcome, announcer] of this.unwritten.splice(0)) {
      const end = isFailure(outcome.status) && (!outcome.ignored || this.brokenness(outcome)) ? 'stopped' : 'finished';
      const unjudged = (end === 'stopped' && this.isUnjudged(outcome)) || undefined;
      const acts = (announcer?.acts && outcome.status === 'changed') || undefined;
      const stored = end === 'finished' && (await outcomes.store(outcome, isRead, writer.hasRoomForDetails));
      const notifications = stored ? this.notifications(outcome) : undefined;
      const read = await inputs.of(this.starting, this, false, this.writtenFiles);
      if (stored) this.writtenFiles += Object.keys(read.files).length;
      writer.write({
        type: 'item',
        ...this.mark,
        item: digests.data(value),
        end,
        acts,
        unjudged,
        notifications,
        ...read,
        ...stored,
      });
    }
  }

  async finish(_info: TaskInfo, outcome: Outcome): Promise<void> {
    const { keeping, starting, mark } = this;
    const hasFailed = isFailure(outcome.status);
    if (hasFailed) keeping.replay?.rethrowRefusal();
    // What a failed host still runs, such as `always`, must run again once the failure is mended.
    if (this.recollection.isRepeat || mark.afterFailure) return;
    keeping.replay?.chronology.ended(starting, outcome);
    const broken = hasFailed ? this.brokenness(outcome) : undefined;
    const isStopped =
      hasFailed &&
      (broken ? outcome.status === 'failed' || !outcome.ignored || keeping.run.isStopping : !outcome.ignored);
    const isRescued = isStopped && !broken && starting.rescuable;
    const end = isRescued ? 'rescued' : isStopped ? 'stopped' : 'finished';
    const hasActed = this.recalledActs || this.announcers.some(({ acts }) => acts);
    const inputs = await keeping.inputs.of(starting, this, end !== 'stopped');
    const ending = {
      type: 'step',
      end,
      rescuing: starting.rescuing || undefined,
      broken,
      unjudged: (end === 'stopped' && this.isUnjudged(outcome)) || undefined,
      failsAll: (isStopped && starting.failsAll) || undefined,
      acts: (hasActed && outcome.result.get('changed') === true) || undefined,
      repeatable: (PLAY_HOST_LISTS.some((name) => this.variables.has(name)) && isRepeatable(starting)) || undefined,
    } as const;
    // V8 is slow to spread several objects into one.
    const step: StepRecord = Object.assign(ending, mark, inputs);
    if (end !== 'stopped') {
      const stored = keeping.outcomes.store(outcome, isRescued || this.isRegistered, keeping.writer.hasRoomForDetails);
      Object.assign(
        step,
        { notifications: this.notifications(outcome) },
        stored instanceof Promise ? await stored : stored,
      );
    }
    keeping.writer.write(step);
  }

  private get isRegistered(): boolean {
    return this.starting.task.written.has('register');
  }

  private isUnjudged({ result, looped }: Outcome): boolean {
    if (looped) return false;
    if (!result.has('rc'))
      return isCommand(this.starting) && this.starting.task.written.has('until') && !result.has('timedout');
    return (
      result.get('rc') === 0n &&
      ['changed_when_result', 'failed_when_result'].some((key) => typeof result.get(key) === 'string')
    );
  }

  /** How a failure came about that is not the task's own. */
  private brokenness({ status, cutShort }: Outcome): StepRecord['broken'] {
    const { run } = this.keeping;
    if (cutShort || this.isCutShort || run.setup.abort?.aborted) return 'midway';
    return status === 'unreachable' || (run.isStopping && mayRetry(this.starting.task)) ? 'cleanly' : undefined;
  }

  private notifications({ result, notifications }: Outcome): string[] | undefined {
    return result.get('changed') === true ? notifications.map((name) => this.keeping.mask(name)) : undefined;
  }

  private newAnnouncer(): Announcer {
    const announcer = new Announcer(this.keeping, this.starting, this.mark);
    this.announcers.push(announcer);
    return announcer;
  }
}

/** The journal of one item of a loop. */
class ItemSteps implements TaskJournal {
  readonly recalled: Outcome | undefined;
  readonly hadBegunChanging: boolean;
  private announcer: Announcer | undefined;

  constructor(
    private readonly task: TaskSteps,
    private readonly value: Value,
    { outcome, hadBegunChanging = false }: Pick<Recollection, 'outcome' | 'hadBegunChanging'>,
  ) {
    this.recalled = outcome;
    this.hadBegunChanging = hadBegunChanging;
  }

  reaching(host: string, target: Target, become: Become | undefined): UndoOptions | undefined {
    return this.task.reaching(host, target, become);
  }

  barrier(barrier: Barrier): void {
    this.task.barrier(barrier);
  }

  forJob(id: string): TaskJournal {
    return this.task.forJob(id);
  }

  async filesDigested(): Promise<void> {
    await this.task.filesDigested();
    await this.task.writeItems();
  }

  changing(_info: TaskInfo, kind?: ChangeRecord['kind']): void {
    this.announcer = this.task.itemChanging(this.value, this.announcer, kind);
  }

  finish(_info: TaskInfo, outcome: Outcome): Promise<void> | undefined {
    return this.task.itemEnded(this.value, outcome, this.announcer);
  }
}
