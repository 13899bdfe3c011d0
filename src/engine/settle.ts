import { namePrefix } from '../playbook/model.ts';
import { withoutBuiltinPrefix } from '../playbook/task-parser.ts';
import { writtenText } from '../values/data.ts';
import { dictFromPlain } from '../values/plain.ts';
import { addTo } from './batch.ts';
import type { Assignment } from './call.ts';
import type { Counts } from './events.ts';
import { notify } from './handlers.ts';
import { censored } from './masking.ts';
import { type Gain, type Outcome, reportOf } from './outcome.ts';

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

function applyGain(
  { batch: { run }, task, host }: Assignment,
  { effect, recipient }: Gain,
  sharedWith: readonly string[],
): void {
  if (effect.kind === 'add-host') run.inventory.addHost(effect.name, effect.groups, effect.variables);
  else if (effect.kind === 'group-by') run.inventory.addToGroup(host, effect.group, effect.parents);
  else {
    for (const state of (recipient ? [recipient] : sharedWith).map((name) => run.stateOf(name))) {
      if (withoutBuiltinPrefix(task.action) === 'gather_facts') state.noteFactsGathered();
      if (effect.kind === 'include-variables') state.include(effect.values);
      else if (effect.kind === 'facts' || effect.cacheable) state.addFacts(effect.values);
      if (effect.kind === 'set-facts') for (const [name, value] of effect.values) state.setVariable(name, value);
    }
  }
}

function noteRescue({ batch, task, info, host }: Assignment, outcome: Outcome): void {
  const { tags } = task.inherited;
  const name = task.written.has('name') ? info.name.slice(namePrefix(task).length) : '';
  const state = batch.run.stateOf(host);
  state.setVariable('ansible_failed_task', dictFromPlain({ name, action: task.action, tags }));
  state.setVariable('ansible_failed_result', outcome.result);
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

function report({ batch: { run }, info, host }: Assignment, outcome: Outcome, rescued: boolean): void {
  const counts = countsOf(outcome, rescued);
  if (counts.length === 0) return;
  run.recap.add(host, ...counts);
  const forgiven = (['ignored', 'rescued'] as const).find((kind) => counts.includes(kind));
  const told = outcome.noLog ? censored(outcome) : reportOf(outcome);
  run.emit({ type: 'task-result', task: info, host, looped: outcome.looped, forgiven, ...told });
}

/** Reports an outcome and makes it part of the run: variables, counts, notifications, and whether the host goes on. */
export async function settle(assignment: Assignment, outcome: Outcome, circumstances: Circumstances): Promise<void> {
  const { batch, task, host } = assignment;
  const { run } = batch;
  const { status, ignored } = outcome;
  const rescued = status === 'failed' && !ignored && circumstances.rescuable;
  if (!circumstances.recalled) report(assignment, outcome, rescued && !circumstances.countsAsFailed);
  const register = writtenText(task.written.get('register'));
  if (register) for (const name of circumstances.sharedWith) run.stateOf(name).setVariable(register, outcome.result);
  if (register || outcome.gains.length > 0 || rescued) run.variablesVersion++;
  const { role } = task.inherited;
  if (role && status !== 'skipped') addTo(batch.rolesBegun, role.identity, host);
  if (ignored) return;
  if (status === 'unreachable') run.unreachable.add(host);
  else if (status === 'failed') {
    batch.halted.add(host);
    if (rescued) noteRescue(assignment, outcome);
    else run.failed.add(host);
  } else {
    for (const gain of outcome.gains) applyGain(assignment, gain, circumstances.sharedWith);
    // As in Ansible, one changed item sends the notifications of them all.
    if (status === 'changed') for (const name of outcome.notifications) await notify(batch, host, name, task);
  }
}
