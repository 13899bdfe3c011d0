import { setTimeout as sleep } from 'node:timers/promises';
import { locate, UserError } from '../errors.ts';
import type { Module } from '../modules/contract.ts';
import { checkVariableName } from '../playbook/inheritance.ts';
import type { Loop } from '../playbook/model.ts';
import { fingerprint } from '../playbook/written-text.ts';
import { type DataMap, positionOf, writtenText } from '../values/data.ts';
import { dictFromPlain, Exact } from '../values/plain.ts';
import { str, typeName } from '../values/python.ts';
import { type Dict, type Key, PyObject, UndefinedError, type Value } from '../values/value.ts';
import type { Assignment, Call } from './call.ts';
import { conclude, Item, skipOf } from './item.ts';
import { allHold, Keywords } from './keyword-values.ts';
import { CENSORED_LABEL, censored } from './masking.ts';
import { failureOf, isFailure, type Outcome, outcomeOf, reportOf } from './outcome.ts';
import type { Variables } from './variables.ts';

/** Where `with_first_found` looks first, as the module itself would. */
function folderFor(action: string): string {
  if (action.includes('template')) return 'templates';
  return action.includes('var') ? 'vars' : 'files';
}

async function itemsOf({ lookup, items }: Loop, { templar }: Variables, action: string): Promise<Value[]> {
  try {
    if (lookup) return await templar.loopLookup(lookup, items.data, items.position, folderFor(action));
    const value = await templar.renderItems(items.data);
    const list = value instanceof PyObject ? value.items?.() : value;
    if (Array.isArray(list)) return list;
    throw new UserError(`'loop' needs a list, but was given a ${typeName(value)}.`, {
      hint: "For a mapping, add '| dict2items'. For a lookup, use query() in place of lookup().",
    });
  } catch (error) {
    throw locate(error, items.position);
  }
}

function extendedVariable(items: readonly Value[], index: number, withAll: boolean): Dict {
  const exact = (value: Value | undefined): Exact | undefined => (value === undefined ? undefined : new Exact(value));
  return dictFromPlain({
    index: index + 1,
    index0: index,
    first: index === 0,
    last: index === items.length - 1,
    length: items.length,
    revindex: items.length - index,
    revindex0: items.length - index - 1,
    allitems: withAll ? new Exact(items as Value[]) : undefined,
    nextitem: exact(items[index + 1]),
    previtem: exact(items[index - 1]),
  });
}

/** For each item, the variables that the loop sets. The first of them is the item itself. */
async function loopVariablesOf(loop: Loop, variables: Variables, action: string): Promise<Dict[]> {
  const control = Keywords.own(loop.control, variables);
  const items = await itemsOf(loop, variables, action);
  const name = (await control.text('loop_var')) ?? 'item';
  const indexName = await control.text('index_var');
  for (const each of [name, indexName ?? name]) checkVariableName(each, positionOf(loop.control));
  const withAll = (await control.flag('extended')) ? ((await control.flag('extended_allitems')) ?? true) : undefined;
  return items.map((item, index) => {
    const values = new Map<Key, Value>([
      [name, item],
      ['ansible_loop_var', name],
    ]);
    if (indexName) values.set(indexName, BigInt(index)).set('ansible_index_var', indexName);
    if (withAll !== undefined) values.set('ansible_loop', extendedVariable(items, index, withAll));
    return values;
  });
}

/** Whether no item can depend on the result or the timing of those before it. */
function areIndependent({ task }: Assignment, loop: Loop): boolean {
  if (['until', 'retries'].some((key) => task.written.has(key))) return false;
  if (['pause', 'break_when'].some((key) => loop.control.has(key))) return false;
  const register = writtenText(task.written.get('register'));
  const rendered = [...task.arguments, ...task.inherited.when].map(({ data }) => data);
  const text = fingerprint([...rendered, task.written.get('vars') ?? null]);
  return !new RegExp(`\\b(${register ?? 'lookup'}|lookup|query|q)\\b[^/]`).test(text);
}

function summarise(outcomes: readonly Outcome[]): Outcome {
  const failures = outcomes.filter(({ status }) => isFailure(status));
  const skipped = outcomes.every(({ status }) => status === 'skipped');
  const isUnreachable = failures.some(({ status }) => status === 'unreachable');
  const message = skipped ? 'All items skipped' : 'All items completed';
  const result = dictFromPlain({
    results: new Exact(outcomes.map((outcome) => outcome.result)),
    skipped,
    changed: outcomes.some((outcome) => outcome.result.get('changed') === true),
    failed: failures.some(({ status }) => status === 'failed') || undefined,
    unreachable: isUnreachable || undefined,
    ...(outcomes.length > 0 ? { msg: failures.length > 0 ? 'One or more items failed' : message } : {}),
    skipped_reason: outcomes.length > 0 ? undefined : 'No items in the list',
  });
  return outcomeOf(result, {
    looped: true,
    problem: failures[0]?.problem,
    gains: outcomes.flatMap((outcome) => outcome.gains),
    notifications: outcomes.flatMap((outcome) => outcome.notifications),
    inclusions: outcomes.flatMap((outcome) => outcome.inclusions),
    ignored: failures.length > 0 && failures.every((outcome) => outcome.ignored),
    noLog: outcomes.some((outcome) => outcome.noLog),
  });
}

class LoopRun {
  private readonly outcomes: Outcome[] = [];
  /** What earlier items have set, which later ones see before the task's end makes it the host's. */
  private readonly carried: DataMap = new Map();
  private readonly ahead = new Map<number, Item>();
  /** Calls that were planned before the latest change. */
  private readonly outdated = new Map<number, Call>();

  constructor(
    private readonly assignment: Assignment,
    private readonly module: Module | undefined,
    private readonly loop: Loop,
    private readonly variables: Variables,
    private readonly rounds: readonly Dict[],
  ) {}

  async run(): Promise<Outcome> {
    const { run } = this.assignment.batch;
    const pause = (await Keywords.own(this.loop.control, this.variables).number('pause', 'float')) ?? 0;
    const together = this.module?.plansTogether && areIndependent(this.assignment, this.loop);
    // All items are planned at once. After a change, the number planned ahead starts at one and doubles.
    let reach = this.rounds.length;
    let plannedUntil = 0;
    for (let index = 0; index < this.rounds.length; index++) {
      if (index > 0 && pause > 0) await sleep(pause * 1000, undefined, { signal: run.setup.abort });
      run.setup.abort?.throwIfAborted();
      if (together && index >= plannedUntil) {
        plannedUntil = Math.min(index + reach, this.rounds.length);
        reach *= 2;
        for (let next = index; next < plannedUntil; next++) (await this.item(next)).call?.planAhead();
      }
      const item = await this.item(index);
      const outcome = await this.finish(item, index);
      if (outcome.changes.length > 0 && !run.setup.checkMode) {
        for (const [next, { call }] of this.ahead) if (call) this.outdated.set(next, call);
        this.ahead.clear();
        [reach, plannedUntil] = [1, 0];
      }
      if (outcome.status === 'unreachable' && !outcome.ignored) break;
      if (await allHold(this.loop.control, 'break_when', item.variables.with(this.carried))) break;
    }
    return summarise(this.outcomes);
  }

  private async item(index: number): Promise<Item> {
    let item = this.ahead.get(index);
    if (!item) {
      const own = this.rounds[index] ?? new Map();
      item = await new Item(
        this.assignment,
        this.module,
        this.variables.with(new Map([...this.carried, ...own])),
        own,
      ).render();
      const earlier = this.outdated.get(index);
      if (earlier) item.call?.inherit(earlier);
      this.outdated.delete(index);
      this.ahead.set(index, item);
    }
    return item;
  }

  private async finish(item: Item, index: number): Promise<Outcome> {
    const { batch, info, host } = this.assignment;
    const { outcome: bare, label } = await this.labelled(item, await item.run());
    this.ahead.delete(index);
    for (const [name, value] of item.loopVariables) bare.result.set(name, value);
    const outcome = { ...bare, inclusions: bare.inclusions.map((inclusion) => ({ ...inclusion, label })) };
    this.outcomes.push(outcome);
    for (const [name, value] of item.variablesFrom(outcome)) this.carried.set(name, value);
    const report = outcome.noLog ? censored(outcome) : reportOf(outcome);
    if (outcome.inclusions.length === 0) batch.run.emit({ type: 'item-result', task: info, host, label, ...report });
    return outcome;
  }

  /** A label that cannot be rendered fails its item, which is not shown in its place: the label may be there to hide it. */
  private async labelled(item: Item, outcome: Outcome): Promise<{ outcome: Outcome; label: string }> {
    const [value = null] = item.loopVariables.values();
    const shown = (label: string): string => (outcome.noLog ? CENSORED_LABEL : label);
    try {
      return {
        outcome,
        label: shown((await Keywords.own(this.loop.control, item.variables).text('label')) ?? str(value)),
      };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (isFailure(outcome.status)) return { outcome, label: shown('?') };
      const { problem } = failureOf(error, this.loop.items.position);
      const result = outcome.result.set('failed', true).set('msg', `The loop's label: ${error.message}`);
      const failure = outcomeOf(result, { ...outcome, problem });
      return { outcome: await conclude(failure, this.assignment, item.variables), label: shown('?') };
    }
  }
}

export async function runLoop(
  assignment: Assignment,
  module: Module | undefined,
  loop: Loop,
  variables: Variables,
): Promise<Outcome> {
  let rounds: Dict[];
  try {
    rounds = await loopVariablesOf(loop, variables, assignment.task.action);
  } catch (error) {
    const skip = error instanceof UndefinedError ? await skipDespite(assignment, variables) : undefined;
    return await conclude(skip ?? failureOf(error, loop.items.position), assignment, variables);
  }
  return new LoopRun(assignment, module, loop, variables, rounds).run();
}

/** A loop over something undefined is no mistake where `when` rules the task out anyway. */
async function skipDespite(assignment: Assignment, variables: Variables): Promise<Outcome | undefined> {
  try {
    return await skipOf(assignment, variables);
  } catch {
    return undefined;
  }
}
