import type { Host } from '../host/contract.ts';
import { addOutputLines } from '../modules/carry-out.ts';
import type { Job } from '../modules/commands/jobs.ts';
import { type Module, ModuleFailure } from '../modules/contract.ts';
import { copyOrigins } from '../values/origin.ts';
import { dictFromPlain, type PlainObject } from '../values/plain.ts';
import { str } from '../values/python.ts';
import type { Dict } from '../values/value.ts';
import { lazyHost, type TaskOnHost } from './module-context.ts';
import { failureOf, type Outcome, outcomeOf } from './outcome.ts';
import { type ModuleCall, runModule } from './run-module.ts';
import { followSecrets } from './secrecy/outcomes.ts';
import { Timeout } from './timeout.ts';

type Timing = NonNullable<TaskOnHost['async']>;

const hostJobs = () => import('../modules/commands/jobs.ts');

export function requireAsyncSupport(module: Module, writtenName: string): void {
  if (module.supportsAsync || !(module.controllerOnly || module.action || module.refusesAsync)) return;
  throw new ModuleFailure(
    `This action (${writtenName}) does not support async.`,
    {},
    "To limit its time, use 'timeout'.",
  );
}

/** A copy of a result, with these values where it has none. */
function filledIn(result: Dict, values: PlainObject): Dict {
  const filled = copyOrigins(result, new Map(result));
  for (const [name, value] of dictFromPlain(values)) if (!filled.has(name)) filled.set(name, value);
  addOutputLines(filled);
  return filled;
}

/** Runs the module under the limit that `async` sets, or under the task's own if that is shorter. */
async function runLimited(call: ModuleCall, on: TaskOnHost, job: Job, limit: number, own?: Timeout): Promise<Outcome> {
  const { endedJob, lateResult } = await hostJobs();
  const timeout = own && own.seconds > 0 && own.seconds < limit ? own : new Timeout(limit);
  const outcome = await runModule(call, { ...on, async: undefined }, { timeout });
  if (!outcome.result.has('timedout')) return { ...outcome, result: filledIn(outcome.result, endedJob(job)) };
  return timeout === own
    ? outcome
    : { ...outcome, result: filledIn(new Map(), lateResult(job, limit)), problem: undefined };
}

/** Never rejects. The result is left on the host too, where a later run finds it. */
async function carry(call: ModuleCall, task: TaskOnHost, job: Job, limit: number): Promise<Outcome> {
  const { services, info, variables } = task;
  const { secrets, abort } = services.setup;
  const journal = task.journal?.forJob?.(job.id);
  const on = { ...task, journal, isJob: true };
  try {
    const ran = await runLimited(call, on, job, limit);
    const outcome = await followSecrets(ran, { call, on, timeout: new Timeout(0) }, variables, secrets);
    if (outcome.status === 'unreachable' || abort?.aborted) throw new ModuleFailure(cutShort(outcome));
    const host = await lazyHost(call, { ...on, journal: undefined });
    await (await hostJobs()).endCarriedJob(host.get(), job, outcome.result);
    await journal?.finish(info, outcome);
    return outcome;
  } catch (error) {
    const failure = failureOf(error, task.task.position);
    return { ...failure, result: filledIn(failure.result, (await hostJobs()).endedJob(job)) };
  }
}

const cutShort = ({ result }: Outcome): string =>
  `The job was cut short: ${str(result.get('msg') ?? 'the run was aborted')}`;

async function startJob(call: ModuleCall, on: TaskOnHost, job: Job, limit: number, host: Host): Promise<Outcome> {
  const { beginCarriedJob, startedJob } = await hostJobs();
  const { jobs, setup } = on.services;
  const isReal = on.mode === 'run';
  if (isReal) await beginCarriedJob(host, job, limit);
  const work = isReal ? carry(call, on, job, limit) : runLimited(call, on, job, limit);
  // A check tells of the changes at once, and so not again in `async_status`.
  const ending = jobs.add(job.id, on, isReal ? work : work.then((outcome) => ({ ...outcome, changes: [] })));
  // A plan foresees and approves changes only while their task lasts.
  const isAudited = setup.audit !== undefined && call.module.name !== 'ansible.builtin.wait_for';
  if (!isReal || isAudited) await ending;
  const changes = isReal ? [] : (await work).changes;
  return outcomeOf(dictFromPlain({ ...startedJob(job), failed: false }), { changes, delegate: on.delegate?.name });
}

/** Whether the engine sees to a task's `async`. Commands and programs become jobs on the host, except in a check. */
export function isCarried({ module }: ModuleCall, on: TaskOnHost): boolean {
  if (!on.async || module.action) return false;
  return !module.supportsAsync || (on.mode === 'check' && on.services.setup.mode !== 'plan');
}

/** In place of `runModule`, for a task with `async`. */
export async function runAsJob(call: ModuleCall, on: TaskOnHost, { timeout }: { timeout: Timeout }): Promise<Outcome> {
  const { limit, poll } = on.async as Timing;
  try {
    const host = (await lazyHost(call, { ...on, journal: undefined })).get();
    const job = await (await hostJobs()).newJob(host, on.variables.templar);
    return await (poll > 0 ? runLimited(call, on, job, limit, timeout) : startJob(call, on, job, limit, host));
  } catch (error) {
    return failureOf(error, on.task.position, { delegate: on.delegate?.name });
  }
}
