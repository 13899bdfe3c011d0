import { withoutBuiltinPrefix } from '../playbook/task-parser.ts';
import { writtenText } from '../values/data.ts';
import { warnOfUnreachableLoop } from './differences.ts';
import type { Counts } from './events.ts';
import { failedTaskVariable } from './failed-task.ts';
import type { HostTask } from './item.ts';
import { reportFor } from './masking.ts';
import { isFailure, type Outcome } from './outcome.ts';

export interface Circumstances {
  /** A `rescue` will take up a failure. */
  readonly rescuable: boolean;
  /** The hosts that get the result and the facts: the task's own or, under `run_once`, the whole batch. */
  readonly sharedWith: readonly string[];
  /** The outcome is from the run that this one resumes, which has reported and counted it. */
  readonly recalled?: boolean;
  /** Ansible counts an include that cannot be loaded as failed even where it is rescued. */
  readonly countsAsFailed?: boolean;
}

async function noteRescue(hostTask: HostTask, outcome: Outcome): Promise<void> {
  const { variables } = hostTask.batch.run;
  await variables.set([hostTask.host], 'ansible_failed_task', await failedTaskVariable(hostTask, outcome));
  await variables.set([hostTask.host], 'ansible_failed_result', outcome.result);
}

function countsOf({ status, ignored, result, inclusions }: Outcome, rescued: boolean): (keyof Counts)[] {
  const changed = result.get('changed') === true ? (['changed'] as const) : [];
  if (ignored) return ['ok', 'ignored', ...changed];
  if (status === 'ok' || status === 'changed') {
    // An include counts once for each file that it then loads.
    return inclusions.length > 0 ? [] : ['ok', ...changed];
  }
  return [rescued ? 'rescued' : status];
}

async function report({ batch: { run }, info, host }: HostTask, outcome: Outcome, rescued: boolean): Promise<void> {
  const counts = countsOf(outcome, rescued);
  if (counts.length === 0) return run.details?.tellInclusion(info, host, outcome);
  run.events.count(host, ...counts);
  const forgiven = (['ignored', 'rescued'] as const).find((kind) => counts.includes(kind));
  const told = await reportFor(outcome);
  run.events.emit({ type: 'task-result', task: info, host, looped: outcome.looped, forgiven, ...told });
}

function isRescued({ status, ignored, isFinal }: Outcome, { rescuable }: Circumstances): boolean {
  return status === 'failed' && !ignored && !isFinal && rescuable;
}

export async function reportResult(hostTask: HostTask, outcome: Outcome, circumstances: Circumstances): Promise<void> {
  if (circumstances.recalled) return;
  await report(hostTask, outcome, isRescued(outcome, circumstances) && !circumstances.countsAsFailed);
}

/** Makes an outcome part of the run: variables, notifications, and whether the host goes on. */
export async function recordResult(hostTask: HostTask, outcome: Outcome, circumstances: Circumstances): Promise<void> {
  const { batch, task, host } = hostTask;
  const { variables } = batch.run;
  const { sharedWith } = circumstances;
  const { status, ignored } = outcome;
  const register = writtenText(task.written.get('register'));
  if (register) await variables.set(sharedWith, register, outcome.result);
  if (register && outcome.looped && outcome.result.has('unreachable')) warnOfUnreachableLoop(batch, task);
  const { role } = task.inherited;
  if (role && status !== 'skipped' && status !== 'unreachable') batch.ranTaskOf(role, host);
  if (isFailure(status) && !circumstances.recalled) batch.run.setup.journal?.failed(host);
  if (ignored) return;
  if (status === 'unreachable') batch.roster.markUnreachable(host);
  else if (status === 'failed') {
    batch.roster.fail(host, { rescuable: isRescued(outcome, circumstances) });
    if (isRescued(outcome, circumstances)) await noteRescue(hostTask, outcome);
  } else {
    const isGathering = withoutBuiltinPrefix(task.action) === 'gather_facts';
    for (const effect of outcome.effects) await variables.apply(host, effect, sharedWith, isGathering);
    for (const { effect } of status === 'changed' ? outcome.effects : [])
      if (effect.kind === 'add-host') batch.noteAddedHost(effect.name);
    // As in Ansible, one changed item sends the notifications of them all.
    if (status === 'changed') for (const name of outcome.notifications) await batch.handlers.notify(host, name, task);
  }
}
