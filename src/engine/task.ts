import pLimit from 'p-limit';
import { UserError } from '../errors.ts';
import type { Module } from '../modules/contract.ts';
import { namePrefix, type Task } from '../playbook/model.ts';
import { authored, writtenText } from '../values/data.ts';
import { str } from '../values/python.ts';
import { resolveModule } from './actions.ts';
import type { Batch } from './batch.ts';
import type { Assignment } from './call.ts';
import type { TaskInfo } from './events.ts';
import { flatMapInOrder } from './in-order.ts';
import { conclude, Item } from './item.ts';
import { Keywords } from './keyword-values.ts';
import { runLoop } from './loop.ts';
import { failureOf, isFailure, type Outcome } from './outcome.ts';
import { settle } from './settle.ts';
import { taskVariables, type Variables } from './variables.ts';

/** The task's name as Ansible prints it, with its templates as written. */
export function taskName(task: Task): string {
  const data = task.written.get('name') ?? null;
  return `${namePrefix(task)}${(writtenText(data) ?? (data === null ? '' : String(data))) || task.action}`;
}

/** Where the variables do not suffice, the name stays as written. */
async function renderedName(batch: Batch, task: Task, host: string): Promise<string> {
  const data = task.written.get('name') ?? null;
  if (data === null || typeof data !== 'object') return taskName(task);
  try {
    const { templar } = await taskVariables(batch, task.inherited, host);
    return `${namePrefix(task)}${str(await templar.render(data)) || task.action}`;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return taskName(task);
  }
}

export async function describeTask(batch: Batch, task: Task, first: string, handler: boolean): Promise<TaskInfo> {
  batch.run.variablesVersion++;
  const name = await renderedName(batch, task, first);
  return { id: batch.run.nextTaskId(), name, action: task.action, position: task.position, handler };
}

export function hasComputedAction(task: Task): boolean {
  return task.action.includes('{{');
}

async function perform(assignment: Assignment, variables: Variables, known: Module | undefined): Promise<Outcome> {
  const { batch, task, info, host } = assignment;
  batch.run.emit({ type: 'host-start', task: info, host });
  try {
    const action = hasComputedAction(task)
      ? str(await variables.templar.render(authored(task.action, task.position)))
      : undefined;
    const module = action ? await resolveModule(action, { ...batch, task }) : known;
    return await (task.loop
      ? runLoop(assignment, module, task.loop, variables)
      : (await new Item(assignment, module, variables).render()).run());
  } catch (error) {
    return conclude(failureOf(error, task.position), assignment, variables);
  }
}

/** The keywords that concern all of a task's hosts. Like Ansible, they are rendered for the first. */
async function stepOptions(
  batch: Batch,
  task: Task,
  first: string,
): Promise<{ runOnce: boolean; isFatal: boolean; throttle: number }> {
  const { run } = batch;
  const keywords = Keywords.inherited(task.inherited, await taskVariables(batch, task.inherited, first));
  const isLinear = batch.options.strategy === 'linear';
  const runOnce = (await keywords.flag('run_once')) ?? false;
  const isFatal = (await keywords.flag('any_errors_fatal')) ?? run.settings.anyErrorsFatal;
  if (!isLinear && (runOnce || isFatal)) {
    run.warn(
      `${runOnce ? 'run_once' : 'any_errors_fatal'} has no effect under the ${batch.options.strategy} strategy.`,
      task.position,
    );
  }
  return {
    runOnce: runOnce && isLinear,
    isFatal: isFatal && isLinear,
    throttle: (await keywords.number('throttle')) ?? 0,
  };
}

const throttles = new WeakMap<Task['written'], ReturnType<typeof pLimit>>();

/** Kept with the task, since hosts that do not move in step reach it one by one. */
function throttleOf(task: Task, most: number): ReturnType<typeof pLimit> {
  const limit = throttles.get(task.written) ?? pLimit(most);
  limit.concurrency = most;
  throttles.set(task.written, limit);
  return limit;
}

export interface TaskPlace {
  /** A `rescue` will take up a failure. */
  readonly rescuable: boolean;
  /** Inside a `rescue`. */
  readonly rescuing: boolean;
  readonly inHandler: boolean;
}

/** Runs one task on its hosts at once, and returns when all have ended it. */
export async function runTask(
  batch: Batch,
  task: Task,
  hosts: readonly string[],
  place: TaskPlace,
): Promise<{ readonly info: TaskInfo; readonly outcomes: ReadonlyMap<string, Outcome> }> {
  const { run } = batch;
  const module =
    task.control || hasComputedAction(task) ? undefined : await resolveModule(task.action, { ...batch, task });
  const { runOnce, isFatal, throttle } = await stepOptions(batch, task, hosts[0] ?? '');
  const isSingle = runOnce || Boolean(module?.oncePerPlay);
  const chosen = isSingle ? hosts.slice(0, 1) : hosts;
  const info = await describeTask(batch, task, hosts[0] ?? '', place.inHandler);
  // Every host is checked against the resumed run before any starts the task.
  const turns = await flatMapInOrder(chosen, async (host) => {
    const variables = await taskVariables(batch, task.inherited, host);
    const turn = {
      ...place,
      run,
      task,
      host,
      isSingle,
      scope: variables.scope,
      controllerOnly: Boolean(module?.controllerOnly),
    };
    const memory = task.control ? undefined : await run.setup.memory?.begin(turn);
    return [{ batch, task, info, host, memory, variables: variables.watchedBy(memory) }];
  });
  const running = turns.filter(({ memory }) => !memory?.recalled).map(({ host }) => host);
  if (running.length > 0) run.emit({ type: 'task-start', task: info, hosts: running });
  const work = async (turn: (typeof turns)[number]): Promise<[string, Outcome][]> => {
    if (run.isStopping) return [];
    const { host, memory } = turn;
    const outcome = memory?.recalled ?? (await perform(turn, turn.variables, module));
    const sharedWith = runOnce ? batch.hosts.filter((name) => name === host || batch.isInPlay(name)) : [host];
    if (!memory?.recalled) memory?.finish(info, outcome);
    await settle(turn, outcome, { rescuable: place.rescuable, sharedWith, recalled: memory?.recalled !== undefined });
    return [[host, outcome]];
  };
  const most = Math.min(throttle > 0 ? throttle : run.forks, run.forks);
  const isLimited = chosen.length > most || batch.options.strategy !== 'linear';
  const limited: typeof work = (turn) => throttleOf(task, most)(work, turn);
  const outcomes = new Map((await allEnded(turns.map(isLimited ? limited : work))).flat());
  const anyFailed = [...outcomes.values()].some(({ status, ignored }) => isFailure(status) && !ignored);
  if (anyFailed && (isFatal || isSingle)) haltAll(batch, place.rescuable);
  checkFailureLimit(batch);
  return { info, outcomes };
}

/** Like `Promise.all`, but one error does not leave the other hosts' work running unwatched. */
export async function allEnded<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

function haltAll(batch: Batch, rescuable: boolean): void {
  batch.wasFatal ||= !rescuable;
  for (const host of batch.hosts.filter((name) => batch.isActive(name))) {
    batch.halted.add(host);
    if (!rescuable) batch.run.failed.add(host);
  }
}

function checkFailureLimit(batch: Batch): void {
  const limit = batch.options.maxFailPercentage;
  if (limit === undefined) return;
  const failures = batch.hosts.filter((host) => batch.run.failed.has(host)).length;
  if (failures * 100 <= limit * batch.hosts.length) return;
  haltAll(batch, false);
  batch.endsRun = true;
}
