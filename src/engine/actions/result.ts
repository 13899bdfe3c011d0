import type { Diff } from '../../host/contract.ts';
import { addOutputLines, type ChangeRecord } from '../../modules/carry-out.ts';
import { statisticsEffect } from '../../modules/control/set-stats.ts';
import { shortName } from '../../modules/registry.ts';
import { diffsOf } from '../../python/module-result.ts';
import { str, truthy } from '../../values/python.ts';
import { type Dict, isDict, type Value } from '../../values/value.ts';
import { Keywords } from '../keyword-values.ts';
import { type Outcome, outcomeOf, type TaskEffect } from '../outcome.ts';
import type { ActionSteps } from './steps.ts';

const textsIn = (value: Value | undefined): string[] => (value ? [value].flat().map(str) : []);

/** As in Ansible, it is the result that asks for facts, hosts and groups. */
async function effectsOf(result: Dict, { call, on, effects: taken }: ActionSteps): Promise<TaskEffect[]> {
  const [facts, host, group] = ['ansible_facts', 'add_host', 'add_group'].map((key) => result.get(key));
  const effects: TaskEffect['effect'][] = [];
  if (['set_fact', 'include_vars'].includes(shortName(call.module.name)) && taken.length > 0) return taken;
  if (isDict(facts)) effects.push({ kind: 'facts', values: facts });
  if (isDict(host)) {
    const variables = host.get('host_vars');
    const [name, groups] = [str(host.get('host_name') ?? ''), textsIn(host.get('groups'))];
    if (!on.services.setup.inventory.hasHost(name)) result.set('changed', true);
    effects.push({ kind: 'add-host', name, groups, variables: isDict(variables) ? variables : new Map() });
  }
  if (group)
    effects.push({ kind: 'group-by', group: str(group), parents: textsIn(result.get('parent_groups') ?? 'all') });
  const statistics = result.get('ansible_stats');
  if (isDict(statistics)) effects.push(statisticsEffect(statistics));
  const isForDelegate = await Keywords.inherited(on.task.inherited, on.variables).flag('delegate_facts');
  return effects.map((effect) => ({ effect, recipient: isForDelegate ? on.delegate?.name : undefined }));
}

/** The plugin's own, where its steps show none. */
function reportedChanges(result: Dict, steps: ActionSteps): ChangeRecord[] {
  if (!result.get('changed') || steps.changes.some(({ diff }) => diff)) return [];
  const { exposure } = steps;
  const masked = (diff: Diff): Diff =>
    exposure
      ? {
          subject: exposure.maskQuoted(diff.subject),
          before: exposure.maskComputed(diff.before),
          after: exposure.maskComputed(diff.after),
          note: diff.note && exposure.maskComputed(diff.note),
        }
      : diff;
  return diffsOf(result, steps.call.module.name)
    .map(masked)
    .map((diff) => ({ kind: 'system', summary: `change ${diff.subject}`, diff }));
}

/** What an action plugin's return values make of its task. */
export async function outcomeOfResult(result: Dict, steps: ActionSteps, showsDiffs: boolean): Promise<Outcome> {
  const is = (key: string): boolean => truthy(result.get(key) ?? false);
  const [shown, noLog] = [is('_ansible_verbose_always'), is('_ansible_no_log')];
  // `invocation` repeats the arguments, secrets included.
  for (const key of result.keys()) if (/^(invocation$|deprecations$|_ansible_)/.test(String(key))) result.delete(key);
  if (steps.isHalted) {
    const changed = steps.changes.some(({ kind }) => kind !== 'command');
    result.set(changed ? 'changed' : 'skipped', true);
    const { services, variables, task } = steps.on;
    const isPlan = services.setup.mode === 'plan';
    const cause = isPlan ? 'is part of a plan' : 'knows of no check mode';
    const message = `The action plugin ${cause}, so it was ended before a step that may change something.`;
    result.set('msg', message);
    if (!isPlan) variables.environment.warn(message, task.position);
  }
  // The interrupted run may have made the change, and its handlers are still owed.
  result.set('changed', is('changed') || Boolean(steps.on.journal?.hadBegunChanging));
  if (!result.has('failed')) result.set('failed', ![undefined, null, 0n, '0'].includes(result.get('rc') as bigint));
  addOutputLines(result);
  const isUnseen = is('skipped') || (is('changed') && steps.changes.length === 0);
  if (isUnseen && steps.on.mode === 'check') steps.doubt('does not show its steps in a dry run');
  const changes = [...steps.changes, ...(showsDiffs ? reportedChanges(result, steps) : [])];
  return outcomeOf(result, { changes, shown, noLog, effects: await effectsOf(result, steps) });
}

export function warningsIn(result: Value): string[] {
  return isDict(result) ? textsIn(result.get('warnings')) : [];
}
