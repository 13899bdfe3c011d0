import type { Outcome } from '../engine/outcome.ts';
import type { HandlerTurn, StartingTask } from '../engine/task-journal.ts';
import type { StepRecord } from './format.ts';
import { holdersOf, namesSetBy } from './lost-results.ts';

/** When a task ended: the place of its step in the journal, or infinity if it ran just now. */
interface Moment {
  readonly place: number;
  readonly task: number;
}

interface Notification extends Moment {
  /** Each handler answers a notification in one turn only. */
  readonly turns: Map<unknown, HandlerTurn>;
}

/** Stands for all hosts together. */
const ANY = '';

function entryOf<Entry>(tables: Map<string, Map<string, Entry>>, host: string): Map<string, Entry> {
  const table = tables.get(host) ?? new Map<string, Entry>();
  tables.set(host, table);
  return table;
}

/** Hosts go on after another has failed. This finds their steps that came too early for what that host now catches up on. */
export class Chronology {
  private readonly variables = new Map<string, Map<string, Moment>>();
  private readonly notifications = new Map<string, Map<string, Notification>>();
  private regrouped: Moment | undefined;

  ended(starting: StartingTask, outcome: Outcome, place = Number.POSITIVE_INFINITY): void {
    const moment = { place, task: starting.info.id };
    const kinds = outcome.effects.map(({ effect }) => effect.kind);
    const names = namesSetBy(starting, outcome);
    for (const host of holdersOf(starting)) for (const name of names) entryOf(this.variables, host).set(name, moment);
    const latest = entryOf(this.variables, ANY);
    for (const name of names) if (place >= (latest.get(name)?.place ?? 0)) latest.set(name, moment);
    if ((kinds.includes('group-by') || kinds.includes('add-host')) && place >= (this.regrouped?.place ?? 0))
      this.regrouped = moment;
    if (outcome.status !== 'changed') return;
    for (const name of outcome.notifications)
      entryOf(this.notifications, starting.host).set(name, { ...moment, turns: new Map() });
  }

  playStarted(): void {
    this.notifications.clear();
  }

  /** A variable that the step read before the task that sets it had run. */
  readTooEarly({ host, info }: StartingTask, step: StepRecord, place: number): string | undefined {
    const isLater = (moment: Moment | undefined): boolean =>
      moment !== undefined && moment.place > place && moment.task !== info.id;
    if ('groups' in step.variables && isLater(this.regrouped)) return 'groups';
    return (
      Object.keys(step.variables).find((name) => isLater(this.variables.get(step.ranOn ?? host)?.get(name))) ??
      step.ofAbsent?.find((name) => isLater(this.variables.get(ANY)?.get(name)))
    );
  }

  /** Whether a handler's step lies before a change that notifies it. */
  async ranTooEarly(starting: StartingTask, place: number): Promise<boolean> {
    const { turn } = starting;
    if (!turn) return false;
    for (const host of holdersOf(starting)) {
      for (const [name, { place: notified, turns }] of this.notifications.get(host) ?? []) {
        if (notified < place || !(await turn.answers(name))) continue;
        if (!turns.has(turn.handler)) turns.set(turn.handler, turn);
        if (turns.get(turn.handler) === turn) return true;
      }
    }
    return false;
  }
}
