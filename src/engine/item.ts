import { checkKeywords, ROLE_INCLUDE_PARAMETERS, TASKS_INCLUDE_PARAMETERS } from '../playbook/keywords.ts';
import type { Task } from '../playbook/model.ts';
import { argumentsOf } from '../playbook/task-parser.ts';
import { writtenText } from '../values/data.ts';
import { joinMaps } from '../values/origin.ts';
import { dictFromPlain } from '../values/plain.ts';
import { str } from '../values/python.ts';
import type { Dict } from '../values/value.ts';
import { type ReadyCall, runAttempts } from './attempts.ts';
import { delegateOf } from './delegation.ts';
import { warnOfUnusedDelegate, warnOfUnusedKeywords } from './differences.ts';
import type { TaskInfo } from './events.ts';
import { refuseOtherFactModules } from './fact-modules.ts';
import { requireAsyncSupport } from './jobs.ts';
import { firstFalse, Keywords } from './keyword-values.ts';
import { taskMode } from './mode.ts';
import type { TaskOnHost } from './module-context.ts';
import { editsInventory, failureOf, isFailure, type Outcome, outcomeOf, renderingFailure } from './outcome.ts';
import type { PlayBatch } from './play-batch.ts';
import { flatMapInOrder } from './promises.ts';
import type { PlannedCall } from './run-module.ts';
import { followSecrets, mayTouchSecrets } from './secrecy/outcomes.ts';
import { TaskSecrets } from './secrecy/task-secrets.ts';
import { type Action, renderArguments, renderMapping } from './task-arguments.ts';
import type { TaskJournal } from './task-journal.ts';
import { Timeout } from './timeout.ts';
import type { Variables } from './variables.ts';

/** One task for one host. */
export interface HostTask {
  readonly batch: PlayBatch;
  readonly task: Task;
  readonly info: TaskInfo;
  readonly host: string;
  readonly journal?: TaskJournal;
  /** Absent for includes and `meta`. */
  readonly action?: Action;
}

/** A task without a loop, or one item of a loop, with its conditions and arguments rendered. Nothing has run yet. */
export type Item = { readonly variables: Variables; readonly loopVariables: Dict } & (
  | { readonly ready: ReadyCall }
  | { readonly ready?: undefined; readonly outcome: Outcome }
);

export async function renderItem(
  hostTask: HostTask,
  unwatched: Variables,
  loopVariables: Dict = new Map(),
): Promise<Item> {
  const { batch, task, action } = hostTask;
  const variables = unwatched.watchedBy(new TaskSecrets());
  try {
    const { timeout, check } = await Timeout.of(Keywords.inherited(task.inherited, variables), batch.run.settings);
    // Ansible's timeout does not count `when`, so that has a period of its own.
    const isConditional = task.inherited.when.length > 0;
    const skip = isConditional && (await timeout.renewed().within(variables, (limited) => skipOf(task, limited)));
    if (skip) {
      await warnOfUnusedDelegate(batch, task, variables);
      return { variables, loopVariables, outcome: skip };
    }
    if (!action)
      return {
        variables,
        loopVariables,
        outcome: await timeout.within(variables, (limited) => inclusionOf(task, limited, loopVariables)),
      };
    check();
    const ready = await timeout.within(variables, (limited) =>
      renderCall(hostTask, action, limited, loopVariables, timeout),
    );
    return { variables, loopVariables, ready };
  } catch (error) {
    return { variables, loopVariables, outcome: renderingFailure(error, task.position, batch.run.templates.classic) };
  }
}

/** Ansible finds out that the inventory has changed only after it has sent a task's notifications. */
function mayNotify({ status, effects }: Outcome, { written }: Task): boolean {
  return (status === 'changed' || status === 'ok') && (!effects.some(editsInventory) || written.has('changed_when'));
}

/** `planned` is the plan of the item's module, if that was made ahead. */
export async function runItem(hostTask: HostTask, item: Item, planned?: Promise<PlannedCall>): Promise<Outcome> {
  const { batch, task } = hostTask;
  let outcome: Outcome;
  try {
    outcome = item.ready ? await runAttempts(item.ready, item.variables, batch.run, planned) : item.outcome;
    if (mayNotify(outcome, task)) {
      const notify = await Keywords.inherited(task.inherited, item.variables).value('notify');
      outcome = { ...outcome, notifications: [notify ?? []].flat().map(str) };
    }
  } catch (error) {
    outcome = renderingFailure(error, task.position, batch.run.templates.classic);
  }
  outcome = await conclude(outcome, hostTask, item.variables);
  const { secrets } = batch.run.setup;
  if (mayTouchSecrets(outcome, item.ready?.call, secrets))
    outcome = await followSecrets(outcome, item.ready, item.variables, secrets);
  if (item.ready) batch.run.details?.describeCall(hostTask, item.ready.call, outcome);
  return outcome;
}

async function renderCall(
  hostTask: HostTask,
  action: Action,
  own: Variables,
  loopVariables: Dict,
  timeout: Timeout,
): Promise<ReadyCall> {
  const { batch, task, info, host, journal } = hostTask;
  const { run, play } = batch;
  const { module } = action;
  const keywords = Keywords.inherited(task.inherited, own);
  const noLog = (await keywords.flag('no_log')) ?? run.settings.noLog;
  // Not every module asks for these, and a misspelt boolean must not pass for that.
  for (const flag of ['diff', 'become', 'delegate_facts'])
    if (typeof task.inherited.keywords.get(flag)?.data === 'string') await keywords.flag(flag);
  const delegate = await delegateOf(hostTask, await keywords.text('delegate_to'), own, loopVariables);
  const variables = delegate ? own.delegatedTo(delegate.name, delegate.variables) : own;
  const background = await asyncSettings(hostTask, variables);
  if (background) requireAsyncSupport(module, task.action);
  if (module.controllerOnly) await warnOfUnusedKeywords(batch, task, variables);
  await refuseOtherFactModules(task, variables);
  const args = await renderArguments(task, action, variables, run.setup.collections);
  const mode = await taskMode(run.setup.mode, task, module, args, own);
  return {
    call: { module, args, written: action.written.named },
    on: { services: run, play, task, info, host, variables, delegate, mode, noLog, async: background, journal },
    timeout,
  };
}

async function asyncSettings({ batch, task }: HostTask, variables: Variables): Promise<TaskOnHost['async']> {
  if (!task.written.has('async')) return undefined;
  const own = Keywords.own(task.written, variables);
  const limit = (await own.number('async')) ?? 0;
  return limit > 0 ? { limit, poll: (await own.number('poll')) ?? batch.run.settings.pollInterval } : undefined;
}

async function inclusionOf(task: Task, { templar }: Variables, loopVariables: Dict): Promise<Outcome> {
  const isRole = task.control === 'include_role';
  const { named, computed } = argumentsOf(task, { freeForm: isRole ? undefined : 'file' });
  // `apply` holds keywords for the included tasks, which render them for themselves.
  const own = { data: new Map([...named].filter(([key]) => key !== 'apply')), position: task.position };
  const args = joinMaps(
    ...(await flatMapInOrder([...computed, own], async (source) => [
      await renderMapping(source, templar, task.action),
    ])),
  );
  checkKeywords(args, isRole ? ROLE_INCLUDE_PARAMETERS : TASKS_INCLUDE_PARAMETERS, task.action);
  const others = new Map([...args].filter(([key]) => key !== 'file'));
  const result = dictFromPlain({ changed: false, include: args.get('file'), include_args: others });
  return outcomeOf(result, { inclusions: [{ args, loopVariables, label: undefined }] });
}

export async function skipOf(task: Task, variables: Variables): Promise<Outcome | undefined> {
  const unmet = await firstFalse(task.inherited.when, variables);
  if (!unmet) return undefined;
  const condition = writtenText(unmet.data) ?? false;
  return outcomeOf(
    dictFromPlain({
      changed: false,
      skipped: true,
      skip_reason: 'Conditional result was False',
      false_condition: condition,
    }),
  );
}

/** Adds what the keywords `no_log`, `ignore_errors` and `ignore_unreachable` say of an outcome. */
export async function conclude(outcome: Outcome, { batch, task }: HostTask, variables: Variables): Promise<Outcome> {
  const keywords = Keywords.inherited(task.inherited, variables);
  // When `no_log` itself cannot be rendered, the task counts as secret.
  const noLog = outcome.noLog || ((await keywords.flag('no_log').catch(() => true)) ?? batch.run.settings.noLog);
  if (!isFailure(outcome.status)) return { ...outcome, noLog };
  try {
    const ignored =
      (await keywords.flag(outcome.status === 'failed' ? 'ignore_errors' : 'ignore_unreachable')) ?? false;
    return { ...outcome, noLog, ignored };
  } catch (error) {
    return failureOf(error, task.position, { noLog });
  }
}
