import type { RunEvent } from '../engine/events.ts';
import type { Run } from '../engine/run.ts';
import type { Secrets } from '../engine/secrets.ts';
import { taskName } from '../engine/task.ts';
import type { StartingTask, TaskJournal } from '../engine/task-journal.ts';
import type { UndoOptions } from '../host/contract.ts';
import type { Barrier } from '../host/undo/contract.ts';
import type { Become, Target } from '../transport/contract.ts';
import { storedTarget } from '../transport/kinds.ts';
import type { Digests } from './digests.ts';
import type { AccessRecord, BlockMark, TaskMark } from './format.ts';
import { InputLedger } from './inputs.ts';
import { OutcomeStore } from './outcomes.ts';
import type { Replay } from './replay.ts';
import type { Seal } from './seal.ts';
import { looksSecret } from './secrecy.ts';
import { type Announcer, type StepKeeping, TaskSteps } from './task-steps.ts';
import type { JournalWriter } from './writer.ts';

/** Writes down each task's outcome and what it was made from. */
export class StepJournal implements StepKeeping {
  readonly inputs: InputLedger;
  readonly outcomes: OutcomeStore;
  readonly acting = new Map<string, Announcer>();
  replay: Replay | undefined;
  private readonly accesses = new Set<string>();
  private readonly blockIds = new WeakMap<object, string>();
  private blocksEntered = 0;

  constructor(
    readonly run: Run,
    readonly writer: JournalWriter,
    readonly digests: Digests,
    private readonly secrets: readonly Secrets[],
    seal: Seal | undefined,
  ) {
    this.inputs = new InputLedger(run, digests);
    this.outcomes = new OutcomeStore(secrets, digests, seal);
  }

  async begin(starting: StartingTask): Promise<TaskJournal> {
    const { replay } = this;
    const mark = (): TaskMark => this.markOf(starting);
    const recollection =
      replay && !starting.hasFailed
        ? await replay.recall(starting, mark, (step) => this.continueBlocks(starting, step))
        : {};
    return new TaskSteps(this, starting, mark(), recollection);
  }

  hear(event: RunEvent): void {
    if (event.type === 'retry') this.acting.get(event.host)?.retrying(event.task.id);
    else if (event.type === 'play-start') this.replay?.chronology.playStarted();
  }

  mask(text: string): string {
    return this.secrets.reduce((masked, known) => known.maskText(masked), text);
  }

  barrier(barrier: Barrier): void {
    const text = looksSecret(barrier.text, []) ? '' : this.mask(barrier.text);
    this.writer.write({ type: 'barrier', ...barrier, text });
  }

  private markOf({ task, info, host, isSingle, blocks, hasFailed }: StartingTask): TaskMark {
    const { digests } = this;
    const title = taskName(task);
    const name = this.mask(title);
    return {
      task: info.id,
      host: isSingle ? '' : host,
      ranOn: isSingle ? host : undefined,
      name,
      title: name === title ? undefined : digests.data(title),
      file: task.position?.file,
      text: digests.data(task.written),
      context: digests.context(task),
      round: digests.round(task),
      blocks: blocks.length > 0 ? blocks.map(({ pass, section }): BlockMark => [this.idOf(pass), section]) : undefined,
      afterFailure: hasFailed || undefined,
    };
  }

  private idOf(pass: object): string {
    const id = this.blockIds.get(pass) ?? `${this.writer.header.resumes.length}.${++this.blocksEntered}`;
    this.blockIds.set(pass, id);
    return id;
  }

  /** A pass through a block that an earlier run began keeps the id that its finished steps have. */
  private continueBlocks({ blocks }: StartingTask, step: TaskMark): void {
    for (const [depth, { pass }] of blocks.entries()) {
      const [id] = step.blocks?.[depth] ?? [];
      if (id) this.blockIds.set(pass, id);
    }
  }

  reaching(host: string, target: Target, become: Become | undefined): UndoOptions | undefined {
    const { id, keepsUndo } = this.writer.header;
    if (!keepsUndo) return undefined;
    const line = JSON.stringify(accessRecord(host, target, become), (key, value) =>
      // What is secret is left out, and rollback takes it from the inventory.
      key !== 'host' && typeof value === 'string' && this.mask(value) !== value ? undefined : value,
    );
    if (!this.accesses.has(line)) this.writer.write(JSON.parse(line));
    this.accesses.add(line);
    return {
      run: id,
      onOpened: () => this.writer.write({ ...JSON.parse(line), hasRecords: true }),
      onUnrecorded: (summary) => this.writer.write({ type: 'unrecorded', host, summary: this.mask(summary) }),
    };
  }
}

function accessRecord(host: string, target: Target, become: Become | undefined): AccessRecord {
  const asUser = become && {
    method: become.method,
    user: become.user,
    executable: become.executable,
    flags: become.flags,
  };
  return { type: 'access', host, target: storedTarget(target), become: asUser };
}
