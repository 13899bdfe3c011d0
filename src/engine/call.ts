import { locate } from '../errors.ts';
import { StaleObservation } from '../host/changes/apply.ts';
import type { Host } from '../host/contract.ts';
import { createHost } from '../host/host.ts';
import { ArgumentError, checkArguments, secretArguments } from '../modules/arguments.ts';
import { type ChangeRecord, carryOut } from '../modules/carry-out.ts';
import { type Module, type ModuleContext, ModuleFailure, type Plan, type Way } from '../modules/contract.ts';
import type { Task } from '../playbook/model.ts';
import { equal } from '../values/compare.ts';
import { positionOf } from '../values/data.ts';
import { str } from '../values/python.ts';
import { type Dict, isDict, UndefinedError } from '../values/value.ts';
import type { Batch } from './batch.ts';
import { ConnectionSettings } from './connection-settings.ts';
import type { TaskInfo } from './events.ts';
import { Keywords } from './keyword-values.ts';
import { followLines } from './latest-line.ts';
import type { TurnMemory } from './memory.ts';
import { failureOf, type Gain, type Outcome, outcomeOf } from './outcome.ts';
import { runsInPlan } from './probes.ts';
import { type RenderedArguments, renderArguments, renderDefaults, renderMapping } from './task-arguments.ts';
import { taskVariables, type Variables } from './variables.ts';

/** A longer timer would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** One task for one host. */
export interface Assignment {
  readonly batch: Batch;
  readonly task: Task;
  readonly info: TaskInfo;
  readonly host: string;
  readonly memory?: TurnMemory;
}

/** A module with its arguments rendered, for one item of a task on one host. It may be run more than once. */
export class Call {
  readonly delegate: string | undefined;
  private readonly variables: Variables;
  private readonly keywords: Keywords;
  private readonly args: RenderedArguments;
  private readonly timeout: number;
  private prepared: Promise<Plan> | undefined;
  /** The plan made ahead, if other changes to the host cannot make it do wrong. */
  private lasting: Plan | undefined;

  constructor(
    private readonly assignment: Assignment,
    private readonly module: Module,
    variables: Variables,
    private readonly loopVariables: Dict,
    private readonly noLog: boolean,
  ) {
    const { batch, task } = assignment;
    const { setup, settings } = batch.run;
    this.keywords = Keywords.inherited(task.inherited, variables);
    this.delegate = this.keywords.text('delegate_to') || undefined;
    this.variables = this.delegate ? variables.delegatedTo(() => this.reachedVariables()) : variables;
    this.timeout = this.keywords.number('timeout') ?? settings.taskTimeout;
    this.args = renderArguments(task, module, this.variables.templar, batch.run);
    for (const secret of secretArguments(module, this.args.given)) setup.secrets.add(secret);
  }

  /** Plans now, so that the observations share a request with those of other items. */
  planAhead(): void {
    if (this.timeout > 0 || this.prepared) return;
    this.prepared = this.plan(this.context(this.assignment.batch.run.setup.abort));
    this.prepared.then(
      (plan) => {
        if (plan.changes?.length === 1 && plan.changes[0]?.checksItself) this.lasting = plan;
      },
      // A failure is reported when the plan's turn comes, unless the plan is dropped first.
      () => {},
    );
  }

  /** Takes over the plan that was made for the same item before the host changed, where that is safe. */
  inherit(earlier: Call): void {
    if (!earlier.lasting || earlier.delegate !== this.delegate || !equal(earlier.args.given, this.args.given)) return;
    this.lasting = earlier.lasting;
    this.prepared = Promise.resolve(this.lasting);
  }

  async run(): Promise<Outcome> {
    const changes: ChangeRecord[] = [];
    const details = { changes, delegate: this.delegate };
    try {
      return await this.withinTimeout(async (signal) => {
        const context = this.context(signal);
        let plan = await (this.prepared ?? this.plan(context));
        const result = await this.apply(plan, context, changes).catch(async (error: unknown) => {
          if (!(error instanceof StaleObservation && plan.changes?.[0]?.checksItself)) throw error;
          changes.length = 0;
          plan = await this.plan(context);
          return this.apply(plan, context, changes);
        });
        // The interrupted run may have made the change, and its handlers are still owed.
        if (this.assignment.memory?.hadBegunChanging) result.set('changed', true);
        if (!result.has('failed'))
          result.set('failed', ![undefined, null, 0n, '0'].includes(result.get('rc') as bigint));
        return outcomeOf(result, { ...details, gains: this.gainsOf(plan, result), shown: plan.shown ?? false });
      });
    } catch (error) {
      const place = error instanceof ArgumentError ? positionOf(this.args.written, error.argument) : undefined;
      return failureOf(error, place ?? this.assignment.task.position, details);
    } finally {
      this.prepared = undefined;
    }
  }

  private apply(plan: Plan, context: ModuleContext, changes: ChangeRecord[]): Promise<Dict> {
    const { batch, memory, info } = this.assignment;
    return carryOut(plan, context, (change) => {
      changes.push(batch.run.setup.planning && !context.checkMode ? { ...change, isProbe: true } : change);
      if (!context.checkMode) memory?.changing(info);
    });
  }

  private async plan(context: ModuleContext): Promise<Plan> {
    const module = await this.assignment.batch.run.modules.forArguments(this.module, this.args.given);
    return module.plan(checkArguments(module, this.args.given), context);
  }

  private gainsOf(plan: Plan, result: Dict): Gain[] {
    const recipient = this.delegate && this.keywords.flag('delegate_facts') ? this.delegate : undefined;
    const facts = result.get('ansible_facts');
    const effects = plan.effects ?? (isDict(facts) ? [{ kind: 'facts' as const, values: facts }] : []);
    return effects.map((effect) => ({ effect, recipient }));
  }

  private async withinTimeout<T>(work: (signal: AbortSignal | undefined) => Promise<T>): Promise<T> {
    const { abort } = this.assignment.batch.run.setup;
    const period = this.timeout || this.pollLimit();
    if (period <= 0) return work(abort);
    const expiry = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const expired = new Promise<never>((_, reject) => {
      timer = setTimeout(
        () => {
          const failure = new ModuleFailure(`Timed out after ${period} second(s).`, { timedout: { period } });
          expiry.abort(failure);
          reject(failure);
        },
        Math.min(period * 1000, MAX_TIMER_MS),
      );
    });
    const signal = abort ? AbortSignal.any([abort, expiry.signal]) : expiry.signal;
    return Promise.race([work(signal), expired]).finally(() => clearTimeout(timer));
  }

  private asyncSettings(): ModuleContext['async'] {
    const { task, batch } = this.assignment;
    if (!task.written.has('async')) return undefined;
    const own = Keywords.own(task.written, this.variables);
    const limit = own.number('async') ?? 0;
    return limit > 0 ? { limit, poll: own.number('poll') ?? batch.run.settings.pollInterval } : undefined;
  }

  /** For a module that cannot run in the background, `async` with polling is a time limit. */
  private pollLimit(): number {
    const settings = this.module.supportsAsync ? undefined : this.asyncSettings();
    if (settings?.poll !== 0) return settings?.limit ?? 0;
    throw new ModuleFailure(`${this.module.name} cannot run in the background.`, {}, "Remove 'poll: 0'.");
  }

  private isCheck(): boolean {
    const { batch, task } = this.assignment;
    const { checkMode, planning } = batch.run.setup;
    if (this.keywords.flag('check_mode') ?? checkMode) return true;
    return planning === true && !runsInPlan(batch.run, task, this.module, this.args.given);
  }

  private context(signal: AbortSignal | undefined): ModuleContext {
    const { batch, task, info, host: hostName } = this.assignment;
    const { run } = batch;
    const { operator } = run.setup;
    const showsDiffs = !this.noLog && this.keywords.flag('diff');
    const progress = (message: string): void => {
      if (!this.noLog) run.emit({ type: 'progress', task: info, host: hostName, message });
    };
    let host: Host | undefined;
    const reach = (): Host => (host ??= this.reach(signal, progress));
    return {
      hostName,
      get host() {
        return reach();
      },
      delegator: this.delegate ? () => this.wayTo(hostName, this.variables) : undefined,
      templar: this.variables.templar,
      templates: this.variables.environment,
      files: run.setup.files,
      inventory: run.inventory,
      defaultsFor: (name) => renderDefaults(task, [name], this.variables.templar, run.setup.collections),
      writtenArguments: this.args.written,
      givenArguments: this.args.given,
      checkMode: this.isCheck(),
      diffMode: showsDiffs ?? run.settings.diffAlways,
      keepsDiffs: showsDiffs !== false && this.assignment.memory !== undefined,
      noLog: this.noLog,
      verbosity: run.settings.verbosity,
      playbookFolder: batch.play.folder,
      async: this.module.supportsAsync ? this.asyncSettings() : undefined,
      signal,
      defaultShell: run.settings.executable,
      reachedVariable: (name) => this.reachedVariables().templar.variable(name),
      warn: (message) => run.warn(this.noLog ? 'A warning was hidden by no_log.' : message, task.position),
      progress,
      prompt: async (question, { echo }) => operator?.ask(question, { echo, signal }),
    };
  }

  private reachedVariables(): Variables {
    const { batch, task } = this.assignment;
    return this.delegate
      ? taskVariables(batch, task.inherited, this.delegate).with(this.loopVariables)
      : this.variables;
  }

  private wayTo(host: string, variables: Variables): Way {
    const { run, play } = this.assignment.batch;
    const settings = new ConnectionSettings(run, host, variables, this.keywords);
    const target = settings.target(play.folder);
    return { target, become: settings.become(target) };
  }

  private reach(signal: AbortSignal | undefined, progress: (message: string) => void): Host {
    const { batch, task, host } = this.assignment;
    const { run } = batch;
    try {
      const { target, become } = this.wayTo(this.delegate ?? host, this.reachedVariables());
      return createHost({
        connection: run.connections.get(target),
        become,
        undo: this.assignment.memory?.reaching(this.delegate ?? host, target, become),
        environment: this.environment(),
        signal,
        onOutput: run.setup.followsOutput ? followLines(progress) : undefined,
      });
    } catch (error) {
      throw locate(error, task.position);
    }
  }

  private environment(): Record<string, string> {
    const { task, batch } = this.assignment;
    const entries = task.inherited.environment.flatMap((written) => {
      try {
        return [...renderMapping(written, this.variables.templar, "'environment'")];
      } catch (error) {
        // A play's environment is often made from the facts that its first task is about to gather.
        if (task === batch.play.gatherFacts && error instanceof UndefinedError) return [];
        throw error;
      }
    });
    return Object.fromEntries(entries.map(([name, value]) => [String(name), str(value)]));
  }
}
