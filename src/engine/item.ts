import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../errors.ts';
import type { Module } from '../modules/contract.ts';
import { checkKeywords, entriesAt } from '../playbook/keywords.ts';
import { ROLE_INCLUDE_PARAMETERS } from '../playbook/role-loader.ts';
import { TASKS_INCLUDE_PARAMETERS } from '../playbook/task-loader.ts';
import { argumentsOf } from '../playbook/task-parser.ts';
import { type DataMap, writtenText } from '../values/data.ts';
import { dictFromPlain } from '../values/plain.ts';
import { str, truthy } from '../values/python.ts';
import type { Dict } from '../values/value.ts';
import { type Assignment, Call } from './call.ts';
import { flatMapInOrder } from './in-order.ts';
import { allHold, firstFalse, Keywords } from './keyword-values.ts';
import { failureOf, isFailure, type Outcome, outcomeOf } from './outcome.ts';
import { renderMapping } from './task-arguments.ts';
import type { Variables } from './variables.ts';

const DEFAULT_RETRIES = 3;
const DEFAULT_DELAY_SECONDS = 5;

/** A task once on one host: the whole task, or one item of its loop. Its conditions and arguments are rendered at once. */
export class Item {
  /** The module to run, unless the outcome is already settled. */
  call: Call | undefined;
  private settled: Outcome | undefined;
  private readonly keywords: Keywords;

  constructor(
    private readonly assignment: Assignment,
    private readonly module: Module | undefined,
    readonly variables: Variables,
    readonly loopVariables: Dict = new Map(),
  ) {
    this.keywords = Keywords.inherited(assignment.task.inherited, variables);
  }

  async render(): Promise<this> {
    const { assignment, module, variables, loopVariables } = this;
    const { task } = assignment;
    const noLog = await isSecret(assignment, this.keywords);
    try {
      this.settled = (await skipOf(assignment, variables)) ?? (module ? undefined : await this.inclusion());
      if (!module || this.settled) return this;
      // Rendered again so that a mistake in it fails the task.
      await this.keywords.flag('no_log');
      this.call = await new Call(assignment, module, variables, loopVariables, noLog).render();
    } catch (error) {
      this.settled = failureOf(error, task.position);
    }
    return this;
  }

  async run(): Promise<Outcome> {
    let outcome: Outcome;
    try {
      outcome = this.call ? await this.attempts(this.call) : (this.settled as Outcome);
      if (outcome.status === 'changed' || outcome.status === 'ok')
        outcome = { ...outcome, notifications: await this.notifications() };
    } catch (error) {
      outcome = failureOf(error, this.assignment.task.position);
    }
    return conclude(outcome, this.assignment, this.variables);
  }

  private async inclusion(): Promise<Outcome> {
    const { task } = this.assignment;
    const { templar } = this.variables;
    const isRole = task.control === 'include_role';
    const { named, computed } = argumentsOf(task, { freeForm: isRole ? undefined : 'file' });
    // `apply` holds keywords for the included tasks, which render them for themselves.
    const own = { data: new Map([...named].filter(([key]) => key !== 'apply')), position: task.position };
    const args: Dict = new Map(
      await flatMapInOrder([...computed, own], async (source) => [
        ...(await renderMapping(source, templar, task.action)),
      ]),
    );
    checkKeywords(args, isRole ? ROLE_INCLUDE_PARAMETERS : TASKS_INCLUDE_PARAMETERS, task.action);
    const inclusions = [{ args, loopVariables: this.loopVariables, label: undefined }];
    const others = new Map([...args].filter(([key]) => key !== 'file'));
    const result = dictFromPlain({ changed: false, include: args.get('file'), include_args: others });
    return outcomeOf(result, { inclusions });
  }

  private async notifications(): Promise<string[]> {
    return [(await this.keywords.value('notify')) ?? []].flat().map(str);
  }

  private async attempts(call: Call): Promise<Outcome> {
    const { batch, task, info, host } = this.assignment;
    if (!task.written.has('until') && !task.written.has('retries')) return this.judge(await call.run());
    const own = Keywords.own(task.written, this.variables);
    const retries =
      (await own.number('retries')) ?? (entriesAt(task.written, 'until').length > 0 ? DEFAULT_RETRIES : 0);
    const delay = (await own.number('delay', 'float')) ?? DEFAULT_DELAY_SECONDS;
    if (retries <= 0) return this.judge(await call.run());
    for (let attempt = 1; ; attempt++) {
      const tried = await call.run();
      tried.result.set('attempts', BigInt(attempt));
      const outcome = await this.judge(tried);
      if (outcome.status === 'unreachable') return outcome;
      if ((await allHold(task.written, 'until', this.seeing(outcome))) ?? outcome.status !== 'failed') return outcome;
      if (attempt > retries || batch.run.isStopping) {
        // Retries that were cut short must not pass for done.
        if (attempt <= retries) outcome.result.delete('failed_when_result');
        return outcomeOf(
          outcome.result.set('attempts', BigInt(Math.min(attempt, retries))).set('failed', true),
          outcome,
        );
      }
      batch.run.emit({ type: 'retry', task: info, host, retriesLeft: retries - attempt + 1 });
      await sleep((delay < 0 ? 1 : delay) * 1000, undefined, { signal: batch.run.setup.abort });
    }
  }

  /** What the outcome will add to the host's variables: the registered result, and the facts. */
  variablesFrom({ result, gains }: Outcome): DataMap {
    const { batch, task, host } = this.assignment;
    const entries = gains.flatMap(({ effect, recipient }) => {
      if (recipient || !('values' in effect)) return [];
      return [...(effect.kind === 'facts' ? batch.run.stateOf(host).previewFacts(effect.values) : effect.values)];
    });
    const values: DataMap = new Map(entries);
    const register = writtenText(task.written.get('register'));
    return register ? values.set(register, result) : values;
  }

  private seeing(outcome: Outcome): Variables {
    return this.variables.with(this.variablesFrom(outcome));
  }

  /** Applies `changed_when` and `failed_when`. */
  private async judge(outcome: Outcome): Promise<Outcome> {
    const { written, position } = this.assignment.task;
    const { result } = outcome;
    const isJudged = written.has('changed_when') || written.has('failed_when');
    const didNotRun =
      outcome.status === 'unreachable' || truthy(result.get('skipped') ?? false) || result.has('timedout');
    if (!isJudged || didNotRun) return outcome;
    let keyword = 'changed_when';
    try {
      const changed = await allHold(written, keyword, this.seeing(outcome));
      if (changed !== undefined) result.set('changed', changed);
      keyword = 'failed_when';
      const failed = await allHold(written, keyword, this.seeing(outcome));
      if (failed !== undefined) result.set('failed', failed).set('failed_when_result', failed);
      return outcomeOf(result, failed === false ? { ...outcome, problem: undefined } : outcome);
    } catch (error) {
      result.set('failed', true).set(`${keyword}_result`, messageOf(error));
      return outcomeOf(result, { ...outcome, problem: failureOf(error, position).problem });
    }
  }
}

/** When `no_log` itself cannot be rendered, the task counts as secret. */
async function isSecret({ batch }: Assignment, keywords: Keywords): Promise<boolean> {
  try {
    return (await keywords.flag('no_log')) ?? batch.run.settings.noLog;
  } catch {
    return true;
  }
}

export async function skipOf({ task }: Assignment, variables: Variables): Promise<Outcome | undefined> {
  const unmet = await firstFalse(task.inherited.when, variables);
  if (!unmet) return undefined;
  const condition = writtenText(unmet.data) ?? false;
  return outcomeOf(
    dictFromPlain({
      changed: false,
      skipped: true,
      skip_reason: 'Conditional result was False',
      false_condition: condition,
    }),
  );
}

/** Adds what the keywords `no_log`, `ignore_errors` and `ignore_unreachable` say of an outcome. */
export async function conclude(outcome: Outcome, assignment: Assignment, variables: Variables): Promise<Outcome> {
  const keywords = Keywords.inherited(assignment.task.inherited, variables);
  const noLog = await isSecret(assignment, keywords);
  if (!isFailure(outcome.status)) return { ...outcome, noLog };
  try {
    const ignored =
      (await keywords.flag(outcome.status === 'failed' ? 'ignore_errors' : 'ignore_unreachable')) ?? false;
    return { ...outcome, noLog, ignored };
  } catch (error) {
    return failureOf(error, assignment.task.position, { noLog });
  }
}
