import { setTimeout as sleep } from 'node:timers/promises';
import { locate, UserError } from '../errors.ts';
import { checkVariableName } from '../playbook/inheritance.ts';
import { tracedData } from '../playbook/keywords.ts';
import type { Loop } from '../playbook/model.ts';
import { fingerprint } from '../playbook/written-text.ts';
import { withSecretValues } from '../template/secrecy.ts';
import { maskedPiece } from '../template/shown-text.ts';
import { type DataMap, positionOf, writtenText } from '../values/data.ts';
import {
  getTraced,
  setTraced,
  type Traced,
  tracedList,
  tracedMap,
  traceEntries,
  traceEntry,
  traceItems,
  untraced,
} from '../values/origin.ts';
import { dictFromPlain, Exact, type PlainObject } from '../values/plain.ts';
import { str, typeName } from '../values/python.ts';
import { type Dict, type Key, PyObject, UndefinedError, type Value } from '../values/value.ts';
import { mayRetry, variablesFrom } from './attempts.ts';
import { conclude, type HostTask, type Item, renderItem, runItem, skipOf } from './item.ts';
import { allHold, Keywords } from './keyword-values.ts';
import { type DueItem, LoopPlanner } from './loop-planner.ts';
import { CENSORED_LABEL, reportFor } from './masking.ts';
import {
  editsInventory,
  failureOf,
  isFailure,
  isRenderingFailure,
  type Outcome,
  outcomeOf,
  renderingFailure,
  type TaskEffect,
} from './outcome.ts';
import type { TaskJournal } from './task-journal.ts';
import { Timeout } from './timeout.ts';
import type { RenderWatcher, Variables } from './variables.ts';

/** Where `with_first_found` looks first, as the module itself would. */
function folderFor(action: string): string {
  if (action.includes('template')) return 'templates';
  return action.includes('var') ? 'vars' : 'files';
}

async function itemsOf({ lookup, items }: Loop, { templar }: Variables, action: string): Promise<Value[]> {
  try {
    if (lookup) return await templar.loopLookup(lookup, tracedData(items), items.position, folderFor(action));
    const value = await templar.renderItems(tracedData(items));
    const list = value instanceof PyObject ? value.items?.() : value;
    if (Array.isArray(list)) return list;
    throw new UserError(`'loop' needs a list, but was given a ${typeName(value)}.`, {
      hint: "For a mapping, add '| dict2items'. For a lookup, use query() in place of lookup().",
    });
  } catch (error) {
    throw locate(error, items.position);
  }
}

function extendedVariable(items: Value[], index: number, withAll: boolean): Dict {
  const extended = dictFromPlain({
    index: index + 1,
    index0: index,
    first: index === 0,
    last: index === items.length - 1,
    length: items.length,
    revindex: items.length - index,
    revindex0: items.length - index - 1,
    allitems: withAll ? new Exact(items) : undefined,
  });
  for (const [name, at] of Object.entries({ nextitem: index + 1, previtem: index - 1 })) {
    const item = items[at];
    if (item !== undefined) setTraced(extended, name, traceEntry(items, at, item));
  }
  return extended;
}

/** For each item, the variables that the loop sets. The first of them is the item itself. */
export async function loopVariablesOf(loop: Loop, variables: Variables, action: string): Promise<Dict[]> {
  const control = Keywords.own(loop.control, variables);
  const items = await itemsOf(loop, variables.beforeConnecting(), action);
  const name = (await control.text('loop_var')) ?? 'item';
  const indexName = await control.text('index_var');
  for (const each of [name, indexName ?? name]) checkVariableName(each, positionOf(loop.control));
  const withAll = (await control.flag('extended')) ? ((await control.flag('extended_allitems')) ?? true) : undefined;
  return items.map((item, index) => {
    const values = tracedMap<Value>([
      [name, traceEntry(items, index, item)],
      ['ansible_loop_var', name],
    ]);
    if (indexName) values.set(indexName, BigInt(index)).set('ansible_index_var', indexName);
    if (withAll !== undefined) setTraced(values, 'ansible_loop', extendedVariable(items, index, withAll));
    return values;
  });
}

/** Retries, pauses and timeouts make an item's time matter, and after a break no other host may be reached. */
function mayPlanAhead({ batch, task, action }: HostTask, { control }: Loop): boolean {
  const isTimed =
    task.inherited.keywords.has('timeout') || task.written.has('async') || batch.run.settings.taskTimeout > 0;
  return (
    Boolean(action?.module.plansTogether) &&
    !(isTimed || mayRetry(task) || control.has('pause') || control.has('break_when'))
  );
}

/** Whether `later` sets just the same variables again. A loop that accumulates thus keeps only its last value. */
function replaces(later: TaskEffect | undefined, { effect, recipient }: TaskEffect): boolean {
  if (later?.effect.kind !== 'set-facts' || effect.kind !== 'set-facts') return false;
  if (later.recipient !== recipient || later.effect.cacheable !== effect.cacheable) return false;
  const names = [...later.effect.values.keys()];
  return names.length === effect.values.size && [...effect.values.keys()].every((name, at) => name === names[at]);
}

function summarise(outcomes: readonly Outcome[]): Outcome {
  const failures = outcomes.filter(({ status }) => isFailure(status));
  const skipped = outcomes.every(({ status }) => status === 'skipped');
  const isUnreachable = failures.some(({ result }) => result.get('unreachable') === true);
  // As in Ansible, an item that failed counts before one that was unreachable.
  const failed = failures.filter(({ status }) => status === 'failed');
  const deciding = failed.length > 0 ? failed : failures;
  const message = skipped ? 'All items skipped' : 'All items completed';
  const result = dictFromPlain({
    results: new Exact(tracedList(outcomes.map((outcome) => outcome.result))),
    skipped,
    changed: outcomes.some((outcome) => outcome.result.get('changed') === true),
    failed: failed.length > 0 || undefined,
    unreachable: isUnreachable || undefined,
    ...(outcomes.length > 0 ? { msg: failures.length > 0 ? 'One or more items failed' : message } : {}),
    skipped_reason: outcomes.length > 0 ? undefined : 'No items in the list',
  });
  const warnings = outcomes.flatMap(({ result: own }) => {
    const given = getTraced<Value>(own, 'warnings');
    if (given === undefined || !Array.isArray(untraced(given))) return [];
    own.delete('warnings');
    return traceItems(given as Traced<Value[]>);
  });
  if (warnings.length > 0) result.set('warnings', tracedList(warnings));
  // A mapping that knows nothing of its entries' origins would hide those of the items' results.
  return outcomeOf(tracedMap(result), {
    looped: true,
    problem: deciding[0]?.problem,
    effects: outcomes.flatMap((outcome) => outcome.effects).filter((effect, at, all) => !replaces(all[at + 1], effect)),
    notifications: outcomes.flatMap((outcome) => outcome.notifications),
    inclusions: outcomes.flatMap((outcome) => outcome.inclusions),
    ignored: deciding.length > 0 && deciding.every((outcome) => outcome.ignored),
    noLog: outcomes.some((outcome) => outcome.noLog),
  });
}

class LoopRun {
  private readonly outcomes: Outcome[] = [];
  /** What earlier items have set, which later ones see before the task's end makes it the host's. */
  private readonly carried: DataMap = new Map();
  private readonly inventoryEdits = new Set<string>();
  private readonly planner: LoopPlanner | undefined;

  constructor(
    private readonly hostTask: HostTask,
    private readonly loop: Loop,
    private readonly variables: Variables,
    private readonly rounds: readonly Dict[],
    private readonly journals: readonly TaskJournal[] | undefined,
  ) {
    const register = writtenText(hostTask.task.written.get('register'));
    this.planner =
      mayPlanAhead(hostTask, loop) && !journals?.some(({ recalled }) => recalled)
        ? new LoopPlanner(rounds.length, register, (index, watchers) => this.render(index, watchers))
        : undefined;
  }

  async run(): Promise<Outcome> {
    await this.playItems().finally(() => this.planner?.dropAll());
    const last = this.outcomes.at(-1);
    if (!last || !this.endsLoop(last)) return summarise(this.outcomes);
    const result = dictFromPlain({ failed: true });
    setTraced(result, 'msg', getTraced<Value>(last.result, 'msg') ?? '');
    return outcomeOf(result, { problem: last.problem, ignored: last.ignored, noLog: last.noLog, looped: true });
  }

  /** Under the classic rules an item that cannot be rendered is the end of the loop, and the task's only result. */
  private endsLoop(outcome: Outcome): boolean {
    return this.variables.environment.classic && isRenderingFailure(outcome);
  }

  private async playItems(): Promise<void> {
    const { control } = this.loop;
    const { signal } = this.variables.oversight;
    const pause = (await Keywords.own(control, this.variables).number('pause', 'float')) ?? 0;
    for (let index = 0; index < this.rounds.length; index++) {
      const recalled = this.journals?.[index]?.recalled;
      if (!recalled && index > 0 && pause > 0) await sleep(pause * 1000, undefined, { signal });
      signal?.throwIfAborted();
      const outcome = recalled ?? (await this.play(index));
      if (recalled) this.carry(recalled);
      if ((outcome.status === 'unreachable' && !outcome.ignored) || this.endsLoop(outcome)) break;
      const seen = (): Variables => this.variables.with(this.rounds[index] ?? new Map()).following(this.carried);
      if (control.has('break_when') && (await allHold(control, 'break_when', seen()))) break;
    }
  }

  private render(index: number, watchers: readonly RenderWatcher[]): Promise<Item> {
    const own = this.rounds[index] ?? new Map();
    const seen = this.variables.following(this.carried).following(own);
    const journal = this.journals?.[index];
    return renderItem(journal ? { ...this.hostTask, journal } : this.hostTask, seen.watchedBy(...watchers), own);
  }

  /** Gives the names of the variables that the item has set. */
  private carry(outcome: Outcome): Iterable<Key> {
    this.outcomes.push(outcome);
    const set = variablesFrom(outcome, this.hostTask, this.hostTask.batch.run.variables);
    for (const [name, value] of traceEntries(set)) setTraced(this.carried, name, value);
    return set.keys();
  }

  private async play(index: number): Promise<Outcome> {
    const { batch, info, host, journal } = this.hostTask;
    const { item, planned }: DueItem = this.planner
      ? await this.planner.take(index)
      : { item: await this.render(index, []) };
    const { outcome: bare, label } = await this.labelled(
      item,
      this.unlessRepeated(await runItem(this.hostTask, item, planned)),
    );
    const isHidden = bare.noLog && bare.status !== 'skipped';
    const shown = isHidden ? withSecretValues(item.loopVariables) : item.loopVariables;
    for (const [name, value] of traceEntries(shown)) setTraced(bare.result, name, value);
    const outcome = { ...bare, inclusions: bare.inclusions.map((inclusion) => ({ ...inclusion, label })) };
    await this.journals?.[index]?.finish(info, outcome);
    const set = this.carry(outcome);
    // An outcome that a later mistake has replaced no longer tells of its changes.
    const mayHaveWritten = outcome.changes.length > 0 || isFailure(outcome.status);
    this.planner?.itemEnded(set, mayHaveWritten && item.ready !== undefined && item.ready.on.mode !== 'check');
    const report = await reportFor(outcome);
    const hearer = outcome.inclusions.length === 0 ? batch.run.events : batch.run.details;
    if (!journal?.isQuiet) hearer?.emit({ type: 'item-result', task: info, host, label, ...report });
    return outcome;
  }

  /** The inventory changes only when the task ends, so an item cannot see that an earlier one has asked for the same. */
  private unlessRepeated(outcome: Outcome): Outcome {
    const edit = outcome.effects.find(editsInventory);
    if (!edit || this.hostTask.task.written.has('changed_when')) return outcome;
    const key = fingerprint(dictFromPlain(edit.effect as PlainObject));
    if (this.inventoryEdits.has(key)) return outcomeOf(outcome.result.set('changed', false), outcome);
    this.inventoryEdits.add(key);
    return outcome;
  }

  /** As in Ansible, it sees the item's own facts and register. */
  private async writtenLabel({ variables }: Item, outcome: Outcome): Promise<string | undefined> {
    const { control } = this.loop;
    if (!control.has('label')) return undefined;
    const gained = variablesFrom(outcome, this.hostTask, this.hostTask.batch.run.variables);
    return Keywords.own(control, variables.following(gained)).shown('label');
  }

  /** A label that cannot be rendered fails its item, which is not shown in its place: the label may be there to hide it. */
  private async labelled(item: Item, outcome: Outcome): Promise<{ outcome: Outcome; label: string }> {
    const [[, value] = ['item', null]] = traceEntries(item.loopVariables);
    const { secrets } = this.hostTask.batch.run.setup;
    const shown = (label: string): string => (outcome.noLog ? CENSORED_LABEL : label);
    try {
      return { outcome, label: shown((await this.writtenLabel(item, outcome)) ?? str(maskedPiece(value, secrets))) };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (outcome.status === 'failed') return { outcome, label: shown('?') };
      const { problem } = failureOf(error, this.loop.items.position);
      const result = outcome.result.set('failed', true).set('msg', `The loop's label: ${error.message}`);
      if (outcome.effects.some(editsInventory) && !this.hostTask.task.written.has('changed_when'))
        result.set('changed', false);
      const failure = outcomeOf(result, { ...outcome, problem });
      return { outcome: await conclude(failure, this.hostTask, item.variables), label: shown('?') };
    }
  }
}

export async function runLoop(hostTask: HostTask, loop: Loop, variables: Variables): Promise<Outcome> {
  const { batch, task } = hostTask;
  const { timeout } = await Timeout.of(Keywords.inherited(task.inherited, variables), batch.run.settings);
  let rounds: Dict[];
  try {
    rounds = await timeout.within(variables, (limited) => loopVariablesOf(loop, limited, task.action));
  } catch (error) {
    // A loop over something undefined is no mistake where `when` rules the task out anyway.
    const skip =
      error instanceof UndefinedError
        ? await timeout.within(variables, (limited) => skipOf(task, limited)).catch(() => undefined)
        : undefined;
    return conclude(
      skip ?? renderingFailure(error, loop.items.position, hostTask.batch.run.templates.classic),
      hostTask,
      variables,
    );
  }
  const journals = await hostTask.journal?.forItems?.(rounds.map(([[, item] = ['item', null]]) => item));
  return new LoopRun(hostTask, loop, variables, rounds, journals).run();
}
