import { UserError } from '../errors.ts';
import { namePrefix, type Task } from '../playbook/model.ts';
import { parseBoolean } from '../values/boolean.ts';
import { authored, writtenText } from '../values/data.ts';
import { str } from '../values/python.ts';
import { audited } from './audit.ts';
import { warnOfIgnoredHost } from './differences.ts';
import type { TaskInfo } from './events.ts';
import { conclude, type HostTask, renderItem, runItem } from './item.ts';
import { Keywords } from './keyword-values.ts';
import { runLoop } from './loop.ts';
import { failureOf, isFailure, type Outcome } from './outcome.ts';
import type { PlayBatch } from './play-batch.ts';
import { allEnded } from './promises.ts';
import { recordResult, reportResult } from './results.ts';
import { checkFailureLimit, spreadFailure } from './shared-failure.ts';
import { type Action, actionOf } from './task-arguments.ts';
import type { BlockPlace, HandlerTurn, TaskJournal } from './task-journal.ts';
import type { Variables } from './variables.ts';

export interface TaskPlace {
  /** A `rescue` will take up a failure. */
  readonly rescuable: boolean;
  /** Inside a `rescue`. */
  readonly rescuing: boolean;
  /** A host that fails here has an `always` yet to run. */
  readonly precedesAlways: boolean;
  readonly inHandler: boolean;
  /** Among handlers that were flushed inside a block with `rescue`. */
  readonly inRescuableFlush?: boolean;
  readonly turn?: HandlerTurn;
  readonly blocks: readonly BlockPlace[];
}

/** The keywords that concern all of a task's hosts. Like Ansible, they are rendered for the first. */
interface SharedKeywords {
  readonly runOnce: boolean;
  readonly anyErrorsFatal: boolean;
  readonly throttle: number;
}

export interface EndedTask {
  readonly info: TaskInfo;
  readonly outcomes: ReadonlyMap<string, Outcome>;
  /** Applies `any_errors_fatal` and its like to a failure that comes afterwards, as when an include cannot be read. */
  spreadFailure(): void;
}

/** Runs one task on its hosts at once, and returns when all have ended it. */
export async function runTask(
  batch: PlayBatch,
  task: Task,
  hosts: readonly string[],
  place: TaskPlace,
): Promise<EndedTask> {
  const { run, roster } = batch;
  const action = task.control || hasComputedAction(task) ? undefined : await findAction(batch, task, task.action);
  const { info, variables: first } = await startTask(batch, task, hosts[0] ?? '', place);
  const { runOnce, anyErrorsFatal, throttle } = await sharedKeywords(batch, task, first);
  const isSingle = runOnce || Boolean(action?.module.oncePerPlay);
  const chosen = (isSingle ? hosts.slice(0, 1) : hosts).map((host) => ({ batch, task, info, host, action }));
  // As in Ansible, this also holds for what `ignore_errors` does not cover, such as an unreachable host.
  const failsAll = (anyErrorsFatal || isSingle) && !parseBoolean(task.inherited.keywords.get('ignore_errors')?.data);
  const started = await startOnHosts(chosen, place, isSingle, failsAll);
  const running = started.filter(({ journal }) => !journal?.recalled).map(({ host }) => host);
  await run.details?.describeTask({ batch, task, info, action }, first);
  if (running.length > 0) run.events.emit({ type: 'task-start', task: info, hosts: running });
  const most = Math.min(throttle > 0 ? throttle : run.forks, run.forks);
  // Hosts that run side by side all see the variables as they were when the task began, as Ansible's forks do.
  const isSideBySide = most > 1 && batch.options.strategy === 'linear';
  const unrecorded = new Map<string, () => Promise<void>>();
  const work = async (hostTask: StartedTask): Promise<[string, Outcome][]> => {
    if (run.isStopping) return [];
    const { host, journal } = hostTask;
    const recalled = journal?.recalled;
    const outcome = recalled ?? (await audited(hostTask, runOnHost));
    if (recalled) run.setup.audit?.recalled?.(hostTask, outcome);
    else await journal?.finish(info, outcome);
    const sharedWith = runOnce ? batch.hosts.filter((each) => !roster.unreachableHosts.has(each)) : [host];
    const circumstances = { rescuable: place.rescuable, sharedWith, recalled: recalled !== undefined };
    await reportResult(hostTask, outcome, circumstances);
    const record = (): Promise<void> => recordResult(hostTask, outcome, circumstances);
    if (isSideBySide) unrecorded.set(host, record);
    else await record();
    return [[host, outcome]];
  };
  const isLimited = started.length > most || batch.options.strategy !== 'linear';
  const limited: typeof work = (hostTask) => batch.throttle(task, most)(work, hostTask);
  const ended = await allEnded(started.map(isLimited ? limited : work)).finally(async () => {
    for (const { host } of started) await unrecorded.get(host)?.();
  });
  const outcomes = new Map(ended.flat());
  const anyFailed = [...outcomes.values()].some(({ status, ignored }) => isFailure(status) && !ignored);
  const spread = (): void => spreadFailure(batch, { task, place, hosts, outcomes, runOnce, failsAll });
  if (!anyFailed && failsAll && [...outcomes.values()].some(({ status }) => status === 'unreachable'))
    warnOfIgnoredHost(batch, task);
  if (anyFailed) spread();
  else checkFailureLimit(batch);
  return { info, outcomes, spreadFailure: spread };
}

/** The task's name as Ansible prints it, with its templates as written. */
export function taskName(task: Task): string {
  const data = task.written.get('name') ?? null;
  return `${namePrefix(task)}${(writtenText(data) ?? (data === null ? '' : String(data))) || task.action}`;
}

export function hasComputedAction(task: Task): boolean {
  return task.action.includes('{{');
}

/** Numbers and names the task, with the variables of its first host. */
export async function startTask(
  batch: PlayBatch,
  task: Task,
  first: string,
  { inHandler }: TaskPlace,
): Promise<{ readonly info: TaskInfo; readonly variables: Variables }> {
  const { run } = batch;
  run.variables.startTask();
  const variables = await run.variables.forTask(batch, task.inherited, first);
  const name = await renderedName(task, variables);
  const { action, position } = task;
  return { info: { id: run.events.nextTaskId(), name, action, position, handler: inHandler }, variables };
}

/** Where the variables do not suffice, the name stays as written. */
async function renderedName(task: Task, variables: Variables): Promise<string> {
  const data = task.written.get('name') ?? null;
  if (data === null || typeof data !== 'object') return taskName(task);
  try {
    return `${namePrefix(task)}${str(await variables.templar.render(data)) || task.action}`;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return taskName(task);
  }
}

async function findAction({ run, play }: PlayBatch, task: Task, name: string): Promise<Action> {
  return actionOf(task, await run.plugins.findModule(name, play, task));
}

async function sharedKeywords(
  { run, options: { strategy } }: PlayBatch,
  task: Task,
  variables: Variables,
): Promise<SharedKeywords> {
  const keywords = Keywords.inherited(task.inherited, variables);
  const runOnce = (await keywords.flag('run_once')) ?? false;
  const anyErrorsFatal = (await keywords.flag('any_errors_fatal')) ?? run.settings.anyErrorsFatal;
  const throttle = (await keywords.number('throttle')) ?? 0;
  if (strategy === 'linear') return { runOnce, anyErrorsFatal, throttle };
  if (runOnce || anyErrorsFatal)
    run.events.warn(
      `${runOnce ? 'run_once' : 'any_errors_fatal'} has no effect under the ${strategy} strategy.`,
      task.position,
    );
  return { runOnce: false, anyErrorsFatal: false, throttle };
}

interface StartedTask extends HostTask {
  readonly variables: Variables;
}

/** Every host is checked against the resumed run before any starts the task. */
function startOnHosts(
  hostTasks: readonly HostTask[],
  { rescuable, rescuing, blocks, turn }: TaskPlace,
  isSingle: boolean,
  failsAll: boolean,
): Promise<StartedTask[]> {
  return allEnded(
    hostTasks.map(async (hostTask) => {
      const { batch, task, info, host, action } = hostTask;
      const variables = await batch.run.variables.forTask(batch, task.inherited, host);
      const runUnder = (journal: TaskJournal): Promise<Outcome> =>
        batch.throttle(
          task,
          batch.run.forks,
        )(() => audited({ ...hostTask, journal, variables: variables.watchedBy(journal) }, outcomeOn));
      const journal = task.control
        ? undefined
        : await batch.run.setup.journal?.begin({
            task,
            info,
            action,
            host,
            variables,
            folder: batch.play.folder,
            batchHosts: batch.hosts,
            playHosts: batch.playHosts,
            controllerOnly: Boolean(action?.module.controllerOnly),
            hasFailed: batch.roster.hasFailed(host),
            isSingle,
            failsAll,
            rescuable,
            rescuing,
            blocks,
            turn,
            runUnder,
          });
      const watched = journal ? variables.watchedBy(journal) : variables;
      return { batch, task, info, host, action, journal, variables: watched };
    }),
  );
}

function runOnHost(started: StartedTask): Promise<Outcome> {
  started.batch.run.events.emit({ type: 'host-start', task: started.info, host: started.host });
  return outcomeOn(started);
}

async function outcomeOn(started: StartedTask): Promise<Outcome> {
  const { batch, task, variables } = started;
  try {
    const name = hasComputedAction(task) && str(await variables.templar.render(authored(task.action, task.position)));
    const hostTask = name === false ? started : { ...started, action: await findAction(batch, task, name) };
    if (task.loop) return await runLoop(hostTask, task.loop, variables);
    return await runItem(hostTask, await renderItem(hostTask, variables));
  } catch (error) {
    return conclude(failureOf(error, task.position), started, variables);
  }
}
