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
import { flatMapInOrder } from './in-order.ts';
import { Keywords } from './keyword-values.ts';
import { followLines } from './latest-line.ts';
import type { TurnMemory } from './memory.ts';
import { failureOf, type Gain, type Outcome, outcomeOf } from './outcome.ts';
import { runsInPlan } from './probes.ts';
import { type RenderedArguments, renderArguments, renderDefaults, renderMapping } from './task-arguments.ts';
import { taskVariables, type Variables } from './variables.ts';

/** A longer timer would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Waits for work that may not be needed. Its error is thrown only to whoever asks for its result. */
function deferred<T>(work: Promise<T>): Promise<() => T> {
  return work.then(
    (value) => () => value,
    (error: unknown) => () => {
      throw error;
    },
  );
}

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
  delegate: string | undefined;
  private readonly keywords: Keywords;
  private args!: RenderedArguments;
  private timeout = 0;
  private reached!: () => Variables;
  private prepared: Promise<Plan> | undefined;
  /** The plan made ahead, if other changes to the host cannot make it do wrong. */
  private lasting: Plan | undefined;

  constructor(
    private readonly assignment: Assignment,
    private readonly module: Module,
    private variables: Variables,
    private readonly loopVariables: Dict,
    private readonly noLog: boolean,
  ) {
    this.keywords = Keywords.inherited(assignment.task.inherited, variables);
  }

  async render(): Promise<this> {
    const { batch, task } = this.assignment;
    const { setup, settings } = batch.run;
    const delegate = (await this.keywords.text('delegate_to')) || undefined;
    this.delegate = delegate;
    this.reached = delegate
      ? await deferred(taskVariables(batch, task.inherited, delegate).then((own) => own.with(this.loopVariables)))
      : () => this.variables;
    if (delegate) this.variables = this.variables.delegatedTo(this.reached);
    this.timeout = (await this.keywords.number('timeout')) ?? settings.taskTimeout;
    this.args = await renderArguments(task, this.module, this.variables.templar, batch.run);
    for (const secret of secretArguments(this.module, this.args.given)) setup.secrets.add(secret);
    return this;
  }

  /** Plans now, so that the observations share a request with those of other items. */
  planAhead(): void {
    if (this.timeout > 0 || this.prepared) return;
    this.prepared = this.context(this.assignment.batch.run.setup.abort).then((context) => this.plan(context));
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
        const context = await this.context(signal);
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
        return outcomeOf(result, { ...details, gains: await this.gainsOf(plan, result), shown: plan.shown ?? false });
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

  private async gainsOf(plan: Plan, result: Dict): Promise<Gain[]> {
    const recipient = this.delegate && (await this.keywords.flag('delegate_facts')) ? this.delegate : undefined;
    const facts = result.get('ansible_facts');
    const effects = plan.effects ?? (isDict(facts) ? [{ kind: 'facts' as const, values: facts }] : []);
    return effects.map((effect) => ({ effect, recipient }));
  }

  private async withinTimeout<T>(work: (signal: AbortSignal | undefined) => Promise<T>): Promise<T> {
    const { abort } = this.assignment.batch.run.setup;
    const period = this.timeout || (await this.pollLimit());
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

  private async asyncSettings(): Promise<ModuleContext['async']> {
    const { task, batch } = this.assignment;
    if (!task.written.has('async')) return undefined;
    const own = Keywords.own(task.written, this.variables);
    const limit = (await own.number('async')) ?? 0;
    return limit > 0 ? { limit, poll: (await own.number('poll')) ?? batch.run.settings.pollInterval } : undefined;
  }

  /** For a module that cannot run in the background, `async` with polling is a time limit. */
  private async pollLimit(): Promise<number> {
    const settings = this.module.supportsAsync ? undefined : await this.asyncSettings();
    if (settings?.poll !== 0) return settings?.limit ?? 0;
    throw new ModuleFailure(`${this.module.name} cannot run in the background.`, {}, "Remove 'poll: 0'.");
  }

  private async isCheck(): Promise<boolean> {
    const { batch, task } = this.assignment;
    const { checkMode, planning } = batch.run.setup;
    if ((await this.keywords.flag('check_mode')) ?? checkMode) return true;
    return planning === true && !runsInPlan(batch.run, task, this.module, this.args.given);
  }

  private async context(signal: AbortSignal | undefined): Promise<ModuleContext> {
    const { batch, task, info, host: hostName } = this.assignment;
    const { run } = batch;
    const { operator } = run.setup;
    const showsDiffs = !this.noLog && (await this.keywords.flag('diff'));
    const progress = (message: string): void => {
      if (!this.noLog) run.emit({ type: 'progress', task: info, host: hostName, message });
    };
    let host: Host | undefined;
    const connect = this.module.controllerOnly ? undefined : await deferred(this.access());
    const reach = (): Host => (host ??= this.reach(connect, signal, progress));
    return {
      hostName,
      get host() {
        return reach();
      },
      delegator: this.delegate ? ((() => this.wayTo(hostName, this.variables)) as never) : undefined,
      templar: this.variables.templar,
      templates: this.variables.environment,
      files: run.setup.files,
      inventory: run.inventory,
      defaultsFor: (name) => renderDefaults(task, [name], this.variables.templar, run.setup.collections) as never,
      writtenArguments: this.args.written,
      givenArguments: this.args.given,
      checkMode: await this.isCheck(),
      diffMode: showsDiffs ?? run.settings.diffAlways,
      keepsDiffs: showsDiffs !== false && this.assignment.memory !== undefined,
      noLog: this.noLog,
      verbosity: run.settings.verbosity,
      playbookFolder: batch.play.folder,
      async: this.module.supportsAsync ? await this.asyncSettings() : undefined,
      signal,
      defaultShell: run.settings.executable,
      reachedVariable: (name) => this.reached().templar.variable(name) as never,
      warn: (message) => run.warn(this.noLog ? 'A warning was hidden by no_log.' : message, task.position),
      progress,
      prompt: async (question, { echo }) => operator?.ask(question, { echo, signal }),
    };
  }

  private async access(): Promise<Way & { environment: Record<string, string> }> {
    const way = await this.wayTo(this.delegate ?? this.assignment.host, this.reached());
    return { ...way, environment: await this.environment() };
  }

  private async wayTo(host: string, variables: Variables): Promise<Way> {
    const { run, play } = this.assignment.batch;
    const settings = new ConnectionSettings(run, host, variables, this.keywords);
    const target = await settings.target(play.folder);
    return { target, become: await settings.become(target) };
  }

  private reach(
    connect: (() => Way & { environment: Record<string, string> }) | undefined,
    signal: AbortSignal | undefined,
    progress: (message: string) => void,
  ): Host {
    const { batch, task, host } = this.assignment;
    const { run } = batch;
    try {
      if (!connect) throw new Error(`${this.module.name} is declared never to reach the host.`);
      const { target, become, environment } = connect();
      return createHost({
        connection: run.connections.get(target),
        become,
        undo: this.assignment.memory?.reaching(this.delegate ?? host, target, become),
        environment,
        signal,
        onOutput: run.setup.followsOutput ? followLines(progress) : undefined,
      });
    } catch (error) {
      throw locate(error, task.position);
    }
  }

  private async environment(): Promise<Record<string, string>> {
    const { task, batch } = this.assignment;
    const entries = await flatMapInOrder(task.inherited.environment, async (written) => {
      try {
        return [...(await renderMapping(written, this.variables.templar, "'environment'"))];
      } catch (error) {
        // A play's environment is often made from the facts that its first task is about to gather.
        if (task === batch.play.gatherFacts && error instanceof UndefinedError) return [];
        throw error;
      }
    });
    return Object.fromEntries(entries.map(([name, value]) => [String(name), str(value)]));
  }
}
