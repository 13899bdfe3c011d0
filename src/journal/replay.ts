import { Keywords } from '../engine/keyword-values.ts';
import type { Outcome } from '../engine/outcome.ts';
import { MASK } from '../engine/secrets.ts';
import type { StartingTask } from '../engine/task-journal.ts';
import type { Task } from '../playbook/model.ts';
import { str } from '../values/python.ts';
import type { Value } from '../values/value.ts';
import { Chronology } from './chronology.ts';
import { Refusal } from './consent.ts';
import { type FailedCheck, stepKey } from './failed-checks.ts';
import type { ItemRecord, StepRecord, TaskMark } from './format.ts';
import type { Difference, InputLedger } from './inputs.ts';
import { isSameText } from './ledger.ts';
import { namesSetBy } from './lost-results.ts';
import { describesState, editsInPlace, isCommand } from './natures.ts';
import { isIncomplete } from './outcomes.ts';
import { hostOf } from './progress.ts';
import { Recovery, type RecoveryParts } from './recovery.ts';
import { StartingGate } from './starting-gate.ts';

export interface Recollection {
  readonly outcome?: Outcome;
  /** The task has finished before, and is run again only for its result. */
  readonly isRepeat?: boolean;
  readonly hadBegunChanging?: boolean;
  /** Of a loop that was under way: what is known of these items. */
  items?(values: readonly Value[]): Promise<Recollection[]>;
}

/**
 * Matches the tasks of a run to the steps of the run that it resumes. The playbook is played from the top, and each task
 * that has a step takes its outcome from there, which rebuilds variables, notifications and the way through blocks.
 */
export class Replay {
  readonly gate = new StartingGate();
  readonly chronology = new Chronology();
  private readonly recovery: Recovery;
  /** Hosts on which a finished task has been played again: with other inputs, or for a check that failed. */
  private readonly rewritten = new Set<string>();
  private readonly lookingAgain = new Set<string>();
  private refusal: Refusal | undefined;

  constructor(
    private readonly parts: RecoveryParts,
    private readonly inputs: InputLedger,
    private readonly checks: ReadonlyMap<string, FailedCheck>,
  ) {
    this.recovery = new Recovery(parts);
  }

  /** `onStep` hears of the step before anything is written for the task. */
  async recall(starting: StartingTask, mark: () => TaskMark, onStep: (step: TaskMark) => void): Promise<Recollection> {
    this.recovery.lostRead = undefined;
    const step = await this.stepFor(starting, mark());
    if (step) onStep(step);
    const recalled = step && (await this.stands(starting, step)) && (await this.replay(starting, mark(), step));
    if (recalled) {
      if (recalled.outcome) this.chronology.ended(starting, recalled.outcome, this.parts.ledger.placeOf(step));
      return recalled;
    }
    const recollection = await this.unfinished(starting, mark());
    await this.gate.pass();
    return step?.notifications ? { ...recollection, hadBegunChanging: true } : recollection;
  }

  recallsNext(task: Task, host: string): boolean {
    const { ledger, digests } = this.parts;
    return ledger.stepsOf(host)[0]?.text === digests.data(task.written);
  }

  /** A refusal that arises inside a task looks like its failure, but no `rescue` or `ignore_errors` may take it up. */
  rethrowRefusal(): void {
    const { lostRead } = this.recovery;
    if (lostRead) this.parts.ledger.noteNeeded(lostRead.record);
    const refusal = this.refusal ?? lostRead?.refusal;
    if (refusal) throw refusal;
  }

  private async stepFor(starting: StartingTask, mark: TaskMark): Promise<StepRecord | undefined> {
    const { ledger, consent } = this.parts;
    const step = await ledger.takeStep(starting, mark);
    const missed = step ? undefined : ledger.missed(starting);
    if (!missed) return step ?? this.renamed(starting, mark);
    const reason = isSameText(missed, mark)
      ? `the loop that includes the task '${missed.name}' now has other items, or another order`
      : `the task '${missed.name}' has been edited, moved, removed or left out by tags, or another now stands before it`;
    await consent.acceptChange(reason, 'new tasks run, and no finished command is repeated', starting.task.position);
    ledger.isLenient = true;
    return (await ledger.takeStep(starting, mark)) ?? this.renamed(starting, mark);
  }

  private async renamed(starting: StartingTask, mark: TaskMark): Promise<StepRecord | undefined> {
    const { ledger } = this.parts;
    const step = await this.formerSelf(starting, mark, ledger.stepsOf(mark.host));
    return step && ledger.take(step);
  }

  /** A command that seems new may be one of these under another name. */
  private async formerSelf<Done extends StepRecord | ItemRecord>(
    starting: StartingTask,
    mark: TaskMark,
    finished: readonly Done[],
  ): Promise<Done | undefined> {
    const { ledger, consent } = this.parts;
    const record = isCommand(starting) ? await ledger.vanishedCommand(starting, mark, finished) : undefined;
    if (!record) return undefined;
    const what = `${record.type === 'item' ? 'items of ' : ''}'${record.name}'`;
    const answer = await consent.settle({
      reason: `${hostOf(record)} has finished ${what}, which is gone from the playbook, and '${mark.name}' may be that task edited`,
      repeat: 'run it there as a new task',
      skip: 'count that work as done',
      position: starting.task.position,
    });
    if (answer === 'skip') return record;
    ledger.discard(finished.filter(({ text }) => text === record.text));
    return undefined;
  }

  /** Whether a step still counts, although work that should have come before it may have come later. */
  private async stands(starting: StartingTask, step: StepRecord): Promise<boolean> {
    const { ledger, consent, events } = this.parts;
    const { position } = starting.task;
    if (step.owesJob) {
      events.warn(`The job of '${step.name}' on ${hostOf(step)} had not ended, and is started again.`, position);
      ledger.discard([step]);
      return false;
    }
    const place = ledger.placeOf(step);
    const where = `'${step.name}' ran on ${hostOf(step)}`;
    const variable = this.chronology.readTooEarly(starting, step, place);
    const isIdle = starting.controllerOnly || (this.lookingAgain.has(starting.host) && !step.notifications);
    let isDue = (variable !== undefined && isIdle) || (this.rewritten.has(starting.host) && editsInPlace(starting));
    if (await this.chronology.ranTooEarly(starting, place)) {
      const reason = `the handler ${where} before a change that notifies it again`;
      const doubt = { reason, repeat: 'run it again', skip: 'count it as done', position };
      isDue = !step.acts || (await consent.settle(doubt)) === 'repeat';
    } else if (variable !== undefined && !isDue) {
      const reason = `the task ${where} and read '${variable}', which an earlier task has set only since`;
      await consent.acceptChange(reason, consequenceFor(starting, step), position);
      isDue = this.playsAgain(starting, step);
      if (!isDue) events.warn(`'${step.name}' is not repeated, although it read '${variable}' too early.`, position);
    }
    if (isDue) ledger.discard([step]);
    return !isDue;
  }

  private playsAgain(starting: StartingTask, step: StepRecord): boolean {
    const isDue = this.parts.consent.acceptsChanges && mayPlayAgain(starting, step);
    if (isDue && !starting.controllerOnly) this.rewritten.add(starting.host);
    return isDue;
  }

  /** Whether the step only looked at the host, for a check that then failed. */
  private looksAgain(starting: StartingTask, step: StepRecord, stored: Outcome): boolean {
    const { host, controllerOnly } = starting;
    const check = this.checks.get(host);
    if (controllerOnly || !check?.since.has(stepKey(step))) return false;
    const names = namesSetBy(starting, stored);
    const isShared = ({ others }: StepRecord | ItemRecord): boolean =>
      names.some((name) => others?.[host]?.[name] !== undefined);
    if (!names.some((name) => check.names.has(name)) || starting.isSingle || this.parts.ledger.finished.some(isShared))
      return false;
    this.lookingAgain.add(host);
    return true;
  }

  /** Nothing if the run goes back to this task. */
  private async replay(starting: StartingTask, mark: TaskMark, step: StepRecord): Promise<Recollection | undefined> {
    const { task, controllerOnly } = starting;
    const { ledger, consent, events } = this.parts;
    if (step.withheld === 'recomputed') return { isRepeat: true };
    const stored = await this.recovery.stored(starting, step);
    const difference = await this.difference(starting, mark, step);
    // A check or a message leaves nothing behind, so it can simply be made again.
    if (difference && controllerOnly && stored?.effects.length === 0 && !task.written.has('register'))
      return { isRepeat: true };
    if (difference && (ledger.isFixed(step) || difference.isAddress)) {
      const reason = `the task '${step.name}' ran on ${starting.host}, and since then ${difference.text}`;
      const consequence = difference.isAddress ? 'finished tasks are not repeated' : consequenceFor(starting, step);
      await consent.acceptChange(reason, consequence, task.position);
    }
    const isOutdated = difference && !difference.isAddress && this.playsAgain(starting, step);
    if (isOutdated || (stored && this.looksAgain(starting, step, stored))) {
      ledger.discard([step]);
      return undefined;
    }
    if (difference)
      events.warn(
        `'${step.name}' is not repeated on the hosts that had finished it, although ${difference.text}.`,
        task.position,
      );
    if (!stored && !controllerOnly) {
      events.warn(
        `Repeating '${step.name}', which had changed nothing, because the journal does not have its result.`,
        task.position,
      );
      return { isRepeat: true };
    }
    const outcome = await (stored
      ? this.recovery.whole(starting, step, stored)
      : this.recovery.recomputed(starting, step));
    return outcome && { outcome: { ...outcome, notifications: await notificationsOf(starting, step) } };
  }

  private async difference(
    starting: StartingTask,
    mark: TaskMark,
    record: StepRecord | ItemRecord,
  ): Promise<Difference | undefined> {
    return isSameText(record, mark)
      ? this.inputs.difference(starting, record, record.ranOn)
      : { text: 'it has been edited' };
  }

  private async unfinished(starting: StartingTask, mark: TaskMark): Promise<Recollection> {
    const { ledger } = this.parts;
    const former = starting.task.loop && (await this.formerSelf(starting, mark, ledger.itemsOf(mark.host)));
    const records = await ledger.takeUnfinished(starting, mark, former?.text);
    if (records.length === 0) return {};
    const items = records.filter((record) => record.type === 'item');
    const hadChanged = records.filter((record) => record.type === 'changing' || record.notifications);
    if (!starting.task.loop) return { hadBegunChanging: hadChanged.length > 0 };
    const changedItems = new Set(hadChanged.map(({ item }) => item));
    const latest = items.at(-1);
    const files = Object.fromEntries(items.flatMap((item) => Object.entries(item.files)));
    const difference = latest && (await this.difference(starting, mark, { ...latest, files }));
    const finished = await this.finishedItems(starting, items, difference);
    return {
      items: async (values) => {
        const recollections = values.map((value): Recollection => {
          const item = this.parts.digests.data(value);
          return {
            outcome: finished.get(item)?.shift()?.outcome,
            hadBegunChanging: changedItems.has(item) || changedItems.has(undefined),
          };
        });
        const vanished = [...finished.values()].flat().find(({ record }) => record.acts);
        if (vanished && !difference) await this.acceptOtherItems(starting, vanished.record);
        return recollections;
      },
    };
  }

  /** Where the task or its inputs have changed, only the items that may do harm twice stay finished. */
  private async finishedItems(
    starting: StartingTask,
    records: readonly ItemRecord[],
    difference: Difference | undefined,
  ): Promise<Map<string, { record: ItemRecord; outcome: Outcome }[]>> {
    const known: { record: ItemRecord; outcome: Outcome }[] = [];
    for (const record of records.filter(({ acts }) => acts || !difference)) {
      const stored = await this.recovery.stored(starting, record);
      if (stored && (record.notifications || !isIncomplete(stored)))
        known.push({ record, outcome: { ...stored, notifications: await notificationsOf(starting, record) } });
    }
    const { record: lost } = known.find(({ outcome }) => isIncomplete(outcome)) ?? {};
    const outcomes = known.map(({ outcome }) => outcome);
    const finished = new Map<string, typeof known>();
    if (lost && !(await this.recovery.keepsItems(starting, lost, outcomes))) return finished;
    if (difference && known[0])
      this.parts.events.warn(
        `The finished items of '${known[0].record.name}' are not repeated, although ${difference.text}.`,
        starting.task.position,
      );
    for (const each of known) finished.set(each.record.item, [...(finished.get(each.record.item) ?? []), each]);
    return finished;
  }

  private async acceptOtherItems({ task, host }: StartingTask, { name }: ItemRecord): Promise<void> {
    const reason = `the loop of '${name}' no longer has an item that ${host} had finished, as happens when items are drawn or looked up`;
    await this.parts.consent
      .acceptChange(reason, 'it runs for the new items', task.position)
      .catch((error: unknown) => {
        if (error instanceof Refusal) this.refusal = error;
        throw error;
      });
  }
}

function mayPlayAgain(starting: StartingTask, step: StepRecord): boolean {
  return !step.acts && describesState(starting);
}

function consequenceFor(starting: StartingTask, step: StepRecord): string {
  return mayPlayAgain(starting, step)
    ? 'that task is played again and notifies its handlers, while no finished command is repeated'
    : 'that task is not repeated';
}

/** The journal's names may be masked, and it has none for a task that was cut short. The task then gives them again. */
async function notificationsOf(
  { task, variables }: StartingTask,
  record: StepRecord | ItemRecord,
): Promise<readonly string[]> {
  const { notifications = [], withheld } = record;
  const masked = notifications.filter((name) => name.includes(MASK));
  if (masked.length === 0 && withheld !== 'unknown') return notifications;
  const names = await Keywords.inherited(task.inherited, variables)
    .value('notify')
    .then(
      (notify) => [notify ?? []].flat().map(str),
      () => undefined,
    );
  if (names) return names;
  throw new Refusal(
    `the handlers that '${record.name}' notified cannot be worked out again`,
    'Run the playbook again without --resume.',
    task.position,
  );
}
