import { qualifiedName } from '../playbook/model.ts';
import { writtenText } from '../values/data.ts';
import { dictFromPlain } from '../values/plain.ts';
import { addTo, type Batch } from './batch.ts';
import type { Assignment } from './call.ts';
import { notify } from './handlers.ts';
import { censored } from './masking.ts';
import { type Gain, isFailure, type Outcome, reportOf } from './outcome.ts';

export interface Circumstances {
  /** A `rescue` will take up a failure. */
  readonly rescuable: boolean;
  /** The hosts that get the result and the facts: the task's own or, under `run_once`, the whole batch. */
  readonly sharedWith: readonly string[];
}

function applyGain({ run }: Batch, { effect, recipient }: Gain, host: string, sharedWith: readonly string[]): void {
  if (effect.kind === 'add-host') run.inventory.addHost(effect.name, effect.groups, effect.variables);
  else if (effect.kind === 'group-by') run.inventory.addToGroup(host, effect.group, effect.parents);
  else {
    for (const state of (recipient ? [recipient] : sharedWith).map((name) => run.stateOf(name))) {
      if (effect.kind === 'include-variables') state.include(effect.values);
      else if (effect.kind === 'facts' || effect.cacheable) state.addFacts(effect.values);
      if (effect.kind === 'set-facts') for (const [name, value] of effect.values) state.setVariable(name, value);
    }
  }
}

function settleFailure({ batch, task, info, host }: Assignment, outcome: Outcome, { rescuable }: Circumstances): void {
  const { run } = batch;
  if (outcome.status === 'unreachable') {
    run.unreachable.add(host);
    run.recap.add(host, 'unreachable');
    return;
  }
  batch.halted.add(host);
  run.recap.add(host, rescuable ? 'rescued' : 'failed');
  if (!rescuable) {
    run.failed.add(host);
    return;
  }
  const { role, tags } = task.inherited;
  const prefix = role ? `${qualifiedName(role)} : ` : '';
  const name = task.written.has('name') ? info.name.slice(prefix.length) : '';
  const state = run.stateOf(host);
  state.setVariable('ansible_failed_task', dictFromPlain({ name, action: task.action, tags }));
  state.setVariable('ansible_failed_result', outcome.result);
}

/** Reports an outcome and makes it part of the run: variables, counts, notifications, and whether the host goes on. */
export function settle(assignment: Assignment, outcome: Outcome, circumstances: Circumstances): void {
  const { batch, task, info, host } = assignment;
  const { run } = batch;
  const { status, ignored } = outcome;
  const rescued = status === 'failed' && circumstances.rescuable ? 'rescued' : undefined;
  if (outcome.inclusions.length === 0 || isFailure(status)) {
    const report = outcome.noLog ? censored(outcome) : reportOf(outcome);
    run.emit({
      type: 'task-result',
      task: info,
      host,
      looped: outcome.looped,
      forgiven: ignored ? 'ignored' : rescued,
      ...report,
    });
  }
  const register = writtenText(task.written.get('register'));
  if (register) for (const name of circumstances.sharedWith) run.stateOf(name).setVariable(register, outcome.result);
  if (register || outcome.gains.length > 0 || rescued) run.variablesVersion++;
  const { role } = task.inherited;
  if (role && status !== 'skipped') addTo(batch.rolesBegun, role.identity, host);
  const changed = outcome.result.get('changed') === true ? (['changed'] as const) : [];
  if (status === 'skipped') run.recap.add(host, 'skipped');
  else if (ignored) run.recap.add(host, 'ok', 'ignored', ...changed);
  else if (isFailure(status)) settleFailure(assignment, outcome, circumstances);
  else {
    // An include counts once for each file that it then loads.
    if (outcome.inclusions.length === 0) run.recap.add(host, 'ok', ...changed);
    for (const gain of outcome.gains) applyGain(batch, gain, host, circumstances.sharedWith);
    // As in Ansible, one changed item sends the notifications of them all.
    if (status === 'changed') for (const notification of outcome.notifications) notify(batch, host, notification, task);
  }
}
