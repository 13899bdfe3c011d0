import type { EventStream } from '../engine/event-stream.ts';
import { isFailure, type Outcome, outcomeOf } from '../engine/outcome.ts';
import { taskName } from '../engine/task.ts';
import type { StartingTask } from '../engine/task-journal.ts';
import type { Json } from '../values/plain.ts';
import { type Consent, type Doubt, listed, Refusal } from './consent.ts';
import type { Digests } from './digests.ts';
import type { ItemRecord, StepRecord } from './format.ts';
import type { Ledger } from './ledger.ts';
import { completed, holdersOf, reread, unknownOutcome, variablesSetBy } from './lost-results.ts';
import { isRepeatable, onlyReads } from './natures.ts';
import { isIncomplete, restoreOutcome } from './outcomes.ts';
import type { Readers } from './readers.ts';
import type { Seal } from './seal.ts';

const REASONS = {
  secret: 'its result was secret',
  large: 'its result was too large to keep',
  unknown: 'it was cut short',
  recomputed: 'its result could not be kept',
} as const;

const UNTIL_READ = 'go on as far as a task that reads it';

export interface RecoveryParts {
  readonly ledger: Ledger;
  readonly readers: Readers;
  readonly consent: Consent;
  readonly digests: Digests;
  readonly seal: Seal | undefined;
  readonly events: Pick<EventStream, 'warn'>;
}

const whyLost = ({ withheld = 'secret' }: StepRecord | ItemRecord): string => REASONS[withheld];

/** Gives finished tasks their outcomes back, and decides what becomes of one that the journal does not have whole. */
export class Recovery {
  /** Set when a template has read a lost value, which fails its task. */
  lostRead: { readonly record: StepRecord | ItemRecord; readonly refusal: Refusal } | undefined;

  constructor(private readonly parts: RecoveryParts) {}

  /** As far as the journal has it. Nothing if it has no part of it, and the task had changed nothing. */
  async stored({ task, controllerOnly }: StartingTask, record: StepRecord | ItemRecord): Promise<Outcome | undefined> {
    const onRead = (): never => {
      const reason = `a task reads what '${record.name}' gave, which the journal does not have, as ${whyLost(record)}`;
      const refusal = new Refusal(reason, "Add '--unsure repeat' to play again from that task.", task.position);
      this.lostRead = { record, refusal };
      throw new Refusal(reason, refusal.hint ?? '');
    };
    const json = record.outcome ?? record.partial ?? (await this.unsealed(record));
    if (json) return restoreOutcome({ outcome: json }, onRead);
    return record.notifications && !controllerOnly ? unknownOutcome(record.end === 'rescued', onRead) : undefined;
  }

  /** The outcome with which the run goes on, or nothing if it goes back to this task. */
  async whole(starting: StartingTask, step: StepRecord, stored: Outcome): Promise<Outcome | undefined> {
    if (!isIncomplete(stored)) return stored;
    const isRereadable = step.end === 'finished' && (starting.controllerOnly || !step.notifications);
    const needs = (outcome: Outcome): Promise<string | undefined> => this.reader(starting, outcome, step.needed);
    // A command is not run for nothing, whatever it says of itself.
    const fresh =
      isRereadable && (!onlyReads(starting) || (await needs(stored))) ? (await reread(starting)).fresh : undefined;
    this.lostRead = undefined;
    const outcome = fresh ? completed(stored, fresh, this.parts.digests) : stored;
    const reader = isIncomplete(outcome) && (await needs(outcome));
    if (!reader) return outcome;
    if (fresh?.status === 'unreachable')
      throw new Refusal(
        `'${step.name}' must be read again for ${reader}, and ${starting.host} cannot be reached`,
        'Resume when it can, or leave it out with --limit.',
        starting.task.position,
      );
    const users = this.finishedUsers(starting, outcome);
    // What was drawn and never used is as good as a new draw.
    if (fresh && starting.controllerOnly && !isFailure(fresh.status) && users.length === 0) return fresh;
    const lack = fresh ? 'and it now gives another' : 'and it is not run twice unasked';
    const reason = `${reader} needs what '${step.name}' gave on ${starting.host}. The journal does not have that, as ${whyLost(step)}, ${lack}`;
    return (await this.goesBack(starting, step, users, { reason, skip: UNTIL_READ })) ? undefined : outcome;
  }

  /** For a task that only computes, and of which not even digests were kept. */
  async recomputed(starting: StartingTask, step: StepRecord): Promise<Outcome | undefined> {
    const { fresh, drew } = await reread(starting);
    const users = drew ? this.finishedUsers(starting, fresh, () => true) : [];
    const reason = `'${step.name}' may now give another value than the one that '${users[0]?.name}' has used, and ${whyLost(step)}`;
    const skip = 'go on with the new value';
    return users.length > 0 && (await this.goesBack(starting, step, users, { reason, skip })) ? undefined : fresh;
  }

  /** Whether the finished items of a loop stay finished, although later tasks may need what they gave. */
  async keepsItems(starting: StartingTask, record: ItemRecord, outcomes: readonly Outcome[]): Promise<boolean> {
    const results = new Map([['results', outcomes.map(({ result }) => result)]]);
    const reader = await this.reader(
      starting,
      outcomeOf(results, { effects: outcomes.flatMap(({ effects }) => effects) }),
    );
    if (!reader) return true;
    if (isRepeatable(starting)) return false;
    const answer = await this.parts.consent.settle({
      reason: `${reader} needs what the finished items of '${record.name}' gave on ${starting.host}. The journal does not have that, as ${whyLost(record)}`,
      repeat: 'run those items again',
      skip: UNTIL_READ,
      position: starting.task.position,
    });
    return answer === 'skip';
  }

  private async unsealed({ sealed, name }: StepRecord | ItemRecord): Promise<Json | undefined> {
    if (!sealed) return undefined;
    const text = await this.parts.seal?.open(sealed);
    if (text) return JSON.parse(text);
    await this.parts.consent.acceptChange(
      'its secret results are encrypted under other vault passwords than those given now',
      'it does without them',
    );
    this.parts.events.warn(`The result of '${name}' cannot be decrypted.`);
    return undefined;
  }

  private async reader(starting: StartingTask, outcome: Outcome, isKnown = false): Promise<string | undefined> {
    const { readers, ledger } = this.parts;
    const task = await readers.first(starting.task, variablesSetBy(starting, outcome), holdersOf(starting), ledger);
    if (task) return `'${taskName(task)}'`;
    return isKnown ? 'a later task' : undefined;
  }

  private finishedUsers(starting: StartingTask, outcome: Outcome, wanted?: () => boolean): (StepRecord | ItemRecord)[] {
    const names = [...variablesSetBy(starting, outcome, wanted).keys()];
    const holders = holdersOf(starting);
    const usesAny = (read: object | undefined): boolean => read !== undefined && names.some((name) => name in read);
    const { ledger } = this.parts;
    return ledger.finished.filter(
      ({ host, ranOn = host, variables, others }) =>
        (holders.includes(ranOn) && usesAny(variables)) || holders.some((holder) => usesAny(others?.[holder])),
    );
  }

  /** Going back drops the later steps of the hosts that hold or have used the value, so that all get the new one. */
  private async goesBack(
    starting: StartingTask,
    step: StepRecord,
    users: readonly (StepRecord | ItemRecord)[],
    doubt: Pick<Doubt, 'reason' | 'skip'>,
  ): Promise<boolean> {
    const { ledger, consent } = this.parts;
    const holders = holdersOf(starting);
    const returning = new Set([...holders, ...(starting.isSingle ? [''] : [])]);
    const later = ledger.finished.filter((record) => {
      if (users.includes(record)) returning.add(record.host);
      return returning.has(record.host);
    });
    const commands = later.filter(({ acts }) => acts).map(({ name }) => `'${name}'`);
    const answer =
      isRepeatable(starting) && commands.length === 0
        ? 'repeat'
        : await consent.settle({
            ...doubt,
            repeat: `play again from that task${commands.length > 0 ? `, which also repeats ${listed(commands)}` : ''}`,
            position: starting.task.position,
          });
    if (answer === 'repeat') ledger.discard([step, ...later]);
    return answer === 'repeat';
  }
}
