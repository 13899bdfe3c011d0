import { StaleObservation } from '../host/changes/apply.ts';
import { ArgumentError, checkArguments, secretArguments } from '../modules/arguments.ts';
import { type ChangeRecord, carryOut } from '../modules/carry-out.ts';
import type { Module, ModuleContext, Plan } from '../modules/contract.ts';
import { type DataMap, positionOf } from '../values/data.ts';
import { type Dict, isDict } from '../values/value.ts';
import { Keywords } from './keyword-values.ts';
import { moduleContext, type TaskOnHost } from './module-context.ts';
import { failureOf, type Outcome, outcomeOf, type TaskEffect } from './outcome.ts';
import { Timeout } from './timeout.ts';

/** A module with its arguments, which are values and are not rendered again. */
export interface ModuleCall {
  readonly module: Module;
  readonly args: Dict;
  /** The arguments as the user wrote them, if a user did. */
  readonly written?: DataMap;
}

export interface PlannedCall {
  readonly plan: Plan;
  readonly context: ModuleContext;
}

/** Asks the module what it would change. Nothing is changed. */
export async function planModule(call: ModuleCall, on: TaskOnHost): Promise<PlannedCall> {
  const { setup, plugins } = on.services;
  for (const secret of secretArguments(call.module, call.args)) setup.secrets.add(secret);
  const module = await plugins.modules.forArguments(call.module, call.args);
  const args = checkArguments(module, call.args);
  const context = await moduleContext(call, on);
  return { plan: await module.plan(args, context), context };
}

/** Whether the plan makes sure on the host that it is still due, so that other changes cannot make it do wrong. */
export function checksItself({ changes }: Plan): boolean {
  return changes?.length === 1 && changes[0]?.checksItself === true;
}

/**
 * Runs a module on a host as part of a task, whose check mode, diffs, journal and undo records apply. A failure is an
 * outcome too. `planned` is what `planModule` gave for the same call, if it was asked beforehand.
 */
export async function runModule(
  call: ModuleCall,
  on: TaskOnHost,
  { timeout = new Timeout(0), planned }: { readonly timeout?: Timeout; readonly planned?: Promise<PlannedCall> } = {},
): Promise<Outcome> {
  const changes: ChangeRecord[] = [];
  const details = { changes, delegate: on.delegate?.name };
  try {
    return await timeout.within(on.variables, async (variables) => {
      const limited = { ...on, variables };
      let made = await (planned ?? planModule(call, limited));
      const result = await applyPlan(made, on, changes).catch(async (error: unknown) => {
        if (!(error instanceof StaleObservation && checksItself(made.plan))) throw error;
        changes.length = 0;
        made = await planModule(call, limited);
        return applyPlan(made, on, changes);
      });
      // The interrupted run may have made the change, and its handlers are still owed.
      if (on.journal?.hadBegunChanging) result.set('changed', true);
      if (!result.has('failed')) result.set('failed', ![undefined, null, 0n, '0'].includes(result.get('rc') as bigint));
      const effects = await effectsOf(made.plan, result, limited);
      return outcomeOf(result, { ...details, effects, shown: made.plan.shown ?? false });
    });
  } catch (error) {
    const place = error instanceof ArgumentError && call.written ? positionOf(call.written, error.argument) : undefined;
    return failureOf(error, place ?? on.task.position, details);
  }
}

async function applyPlan(
  { plan, context }: PlannedCall,
  { mode, journal, info }: TaskOnHost,
  changes: ChangeRecord[],
): Promise<Dict> {
  if (plan.changes?.length) await journal?.filesDigested();
  return carryOut(plan, context, (change) => {
    changes.push(mode === 'probe' ? { ...change, isProbe: true } : change);
    if (mode !== 'check') journal?.changing(info);
  });
}

async function effectsOf(plan: Plan, result: Dict, { task, delegate, variables }: TaskOnHost): Promise<TaskEffect[]> {
  const isForDelegate = delegate && (await Keywords.inherited(task.inherited, variables).flag('delegate_facts'));
  const facts = result.get('ansible_facts');
  const effects = plan.effects ?? (isDict(facts) ? [{ kind: 'facts' as const, values: facts }] : []);
  return effects.map((effect) => ({ effect, recipient: isForDelegate ? delegate.name : undefined }));
}
