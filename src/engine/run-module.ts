import { ArgumentError, secretArguments } from '../modules/arguments.ts';
import { applyPlan, type ChangeRecord, planModule } from '../modules/carry-out.ts';
import type { Change } from '../modules/changes/executors.ts';
import type { Module, ModuleContext, Plan } from '../modules/contract.ts';
import { type DataMap, positionOf } from '../values/data.ts';
import { type Dict, isDict, UndefinedError } from '../values/value.ts';
import type { CallAudit } from './audit.ts';
import { Keywords } from './keyword-values.ts';
import { type LazyHost, lazyHost, moduleContext, type TaskOnHost } from './module-context.ts';
import { failureOf, type Outcome, outcomeOf, renderingFailure, type TaskEffect } from './outcome.ts';
import { Timeout } from './timeout.ts';

/** A module with its arguments, which are values and are not rendered again. */
export interface ModuleCall {
  readonly module: Module;
  readonly args: Dict;
  /** The arguments as the user wrote them, if a user did. */
  readonly written?: DataMap;
}

/** A call with its plan. Whoever does not pass it to `runModule` releases its host. */
export interface PlannedCall {
  readonly module: Module;
  readonly context: ModuleContext;
  readonly host: LazyHost;
  readonly plan: Plan;
  /** Those that the module has given so far, unmasked. */
  readonly warnings: ReadonlySet<string>;
}

function seenBy(audit: CallAudit | undefined, host: LazyHost): LazyHost {
  const watch = audit?.observer?.bind(audit);
  return watch ? { ...host, get: () => ({ ...host.get(), observer: watch(host.get().observer) }) } : host;
}

/** Asks the module what it would change. Nothing is changed. */
export async function planCall(call: ModuleCall, on: TaskOnHost): Promise<PlannedCall> {
  const { setup, plugins } = on.services;
  for (const secret of secretArguments(call.module, call.args)) setup.secrets.add(secret);
  const module = await plugins.modules.forArguments(call.module, call.args);
  const audit = setup.audit?.call(call, on);
  const host = seenBy(audit, await lazyHost(call, on));
  const warnings = new Set<string>();
  const context = await moduleContext(call, on, host, warnings);
  audit?.began?.(context);
  try {
    return { module, context, host, warnings, plan: await planModule(module, context) };
  } catch (error) {
    await host.release();
    throw error;
  }
}

/**
 * Runs a module on a host as part of a task, whose check mode, diffs, journal and undo records apply. A failure is an
 * outcome too. `planned` is what `planCall` gave for the same call, if it was asked beforehand.
 */
export async function runModule(
  call: ModuleCall,
  on: TaskOnHost,
  { timeout = new Timeout(0), planned }: { readonly timeout?: Timeout; readonly planned?: Promise<PlannedCall> } = {},
): Promise<Outcome> {
  const changes: ChangeRecord[] = [];
  const details = (): Partial<Outcome> => ({
    changes: on.mode === 'probe' ? changes.map((change) => ({ ...change, isProbe: true })) : changes,
    delegate: on.delegate?.name,
  });
  const audit = on.services.setup.audit?.call(call, on);
  let made: PlannedCall | undefined;
  try {
    const outcome = await timeout.within(on.variables, async (variables) => {
      const limited = { ...on, variables };
      made = await (planned ?? planCall(call, limited));
      const { plan, result } = await apply(made, on, changes, audit);
      // The interrupted run may have made the change, and its handlers are still owed.
      if (on.journal?.hadBegunChanging) result.set('changed', true);
      if (!result.has('failed')) result.set('failed', ![undefined, null, 0n, '0'].includes(result.get('rc') as bigint));
      if (made.warnings.size > 0 && isRegistered(on) && !result.has('warnings'))
        result.set('warnings', [...made.warnings]);
      const effects = await effectsOf(plan, result, limited);
      return outcomeOf(result, { effects, shown: plan.shown ?? false, ...details() });
    });
    return audit?.conclude ? await audit.conclude(outcome) : outcome;
  } catch (error) {
    const place = error instanceof ArgumentError && call.written ? positionOf(call.written, error.argument) : undefined;
    // What `assert` and the connection's keywords render is rendered only here.
    const failure =
      error instanceof UndefinedError && call.module.name !== 'ansible.builtin.template' && !on.byAction
        ? { ...renderingFailure(error, on.task.position, on.variables.environment.classic), ...details() }
        : failureOf(error, place ?? on.task.position, details());
    return audit?.conclude ? await audit.conclude(failure, error) : failure;
  } finally {
    await made?.host.release();
  }
}

function isRegistered({ task, byAction }: TaskOnHost): boolean {
  return byAction !== undefined || task.written.has('register');
}

function apply(
  planned: PlannedCall,
  on: TaskOnHost,
  records: ChangeRecord[],
  audit: CallAudit | undefined,
): ReturnType<typeof applyPlan> {
  const { module, context, host, plan } = planned;
  const { journal, info, byAction } = on;
  const beforeChange = async ({ kind }: Change): Promise<void> => {
    await journal?.filesDigested();
    // The journal knows only the task's own module, and a pattern may match its own replacement.
    const substitutes =
      byAction && (module.name === 'ansible.builtin.replace' || context.givenArguments.has('backrefs'));
    journal?.changing(info, substitutes ? 'command' : kind);
  };
  const admit = audit && ((change: Change): Promise<void> => audit.admit(change, planned));
  return applyPlan(plan, {
    module,
    context,
    host: host.get,
    records,
    beforeChange,
    admit,
    isRegistered: isRegistered(on),
  });
}

async function effectsOf(plan: Plan, result: Dict, { task, delegate, variables }: TaskOnHost): Promise<TaskEffect[]> {
  const isForDelegate = delegate && (await Keywords.inherited(task.inherited, variables).flag('delegate_facts'));
  const facts = result.get('ansible_facts');
  const effects = plan.effects ?? (isDict(facts) ? [{ kind: 'facts' as const, values: facts }] : []);
  return effects.map((effect) => ({ effect, recipient: isForDelegate ? delegate.name : undefined }));
}
