import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../errors.ts';
import { entriesAt } from '../playbook/keywords.ts';
import type { Task } from '../playbook/model.ts';
import { type DataMap, writtenText } from '../values/data.ts';
import { joinMaps } from '../values/origin.ts';
import { truthy } from '../values/python.ts';
import type { Details } from './details.ts';
import { warnOfFreshFacts } from './differences.ts';
import { isCarried, runAsJob } from './jobs.ts';
import { allHold, Keywords } from './keyword-values.ts';
import { reportFor } from './masking.ts';
import type { TaskOnHost } from './module-context.ts';
import { failureOf, type Outcome, outcomeOf } from './outcome.ts';
import { type ModuleCall, type PlannedCall, runModule } from './run-module.ts';
import { handlesSecret } from './secrecy/outcomes.ts';
import type { Timeout } from './timeout.ts';
import type { VariableManager } from './variable-manager.ts';
import type { Variables } from './variables.ts';

const DEFAULT_RETRIES = 3;
const DEFAULT_DELAY_SECONDS = 5;

/** A task's module, ready to run. Rendering its arguments has used up part of the timeout. */
export interface ReadyCall {
  readonly call: ModuleCall;
  readonly on: TaskOnHost;
  readonly timeout: Timeout;
}

/** What an outcome will add to the host's variables: the registered result, and the facts. */
export function variablesFrom(
  { result, effects }: Outcome,
  { task, host }: { readonly task: Task; readonly host: string },
  manager: VariableManager,
): DataMap {
  const values: DataMap = joinMaps(...effects.map((effect) => manager.preview(host, effect)));
  const register = writtenText(task.written.get('register'));
  return register ? values.set(register, result) : values;
}

/** Whether all the conditions under a keyword hold of an outcome; `undefined` if there are none. */
type Decide = (keyword: string, outcome: Outcome) => Promise<boolean | undefined>;

/** Runs the module once, or as often as `until` and `retries` say. */
export async function runAttempts(
  { call, on, timeout }: ReadyCall,
  variables: Variables,
  run: { readonly variables: VariableManager; readonly isStopping: boolean; readonly details?: Details },
  planned?: Promise<PlannedCall>,
): Promise<Outcome> {
  const { task, info, host } = on;
  const decide: Decide = (keyword, outcome) => {
    const gained = variablesFrom(outcome, on, run.variables);
    return timeout.renewed().within(variables.with(gained), async (seeing) => {
      const verdict = await allHold(task.written, keyword, seeing);
      if (verdict !== undefined && gained.delete('ansible_facts'))
        await warnOfFreshFacts(on, keyword, verdict, variables.with(gained));
      return verdict;
    });
  };
  const { retries, delay } = await retrySettings(task, variables);
  const runNative = isCarried(call, on) ? runAsJob : runModule;
  const perform = call.module.action ? (await import('./actions/run-action.ts')).runAction : runNative;
  if (retries <= 0) return judge(await perform(call, on, { timeout, planned }), task, decide);
  for (let attempt = 1; ; attempt++) {
    const tried = await perform(call, on, { timeout: attempt === 1 ? timeout : timeout.renewed() });
    // As in Ansible, a task whose timeout has passed is not tried again.
    if (timeout.seconds > 0 && tried.result.has('timedout')) return tried;
    tried.result.set('attempts', BigInt(attempt));
    const outcome = await judge(tried, task, decide);
    if (outcome.status === 'unreachable' || on.services.setup.audit?.forbidsRetry(on)) return outcome;
    if ((await decide('until', outcome)) ?? outcome.status !== 'failed') return outcome;
    if (attempt > retries || run.isStopping) {
      // Retries that were cut short must not pass for done.
      if (attempt <= retries) outcome.result.delete('failed_when_result');
      return outcomeOf(outcome.result.set('attempts', BigInt(Math.min(attempt, retries))).set('failed', true), outcome);
    }
    // Secrets are followed into a result only once the task has ended.
    const isTold = run.details && !outcome.noLog && !handlesSecret(call, on);
    const report = isTold ? await reportFor({ ...outcome, changes: [], problem: undefined }) : undefined;
    on.services.events.emit({ type: 'retry', task: info, host, attempt, retriesLeft: retries - attempt + 1, report });
    await sleep((delay < 0 ? 1 : delay) * 1000, undefined, { signal: variables.oversight.signal });
  }
}

export function mayRetry({ written }: Task): boolean {
  return written.has('until') || written.has('retries');
}

async function retrySettings(task: Task, variables: Variables): Promise<{ retries: number; delay: number }> {
  if (!mayRetry(task)) return { retries: 0, delay: 0 };
  const own = Keywords.own(task.written, variables);
  return {
    retries: (await own.number('retries')) ?? (entriesAt(task.written, 'until').length > 0 ? DEFAULT_RETRIES : 0),
    delay: (await own.number('delay', 'float')) ?? DEFAULT_DELAY_SECONDS,
  };
}

/** Applies `changed_when` and `failed_when`. */
async function judge(outcome: Outcome, { written, position }: Task, decide: Decide): Promise<Outcome> {
  const { result } = outcome;
  const isJudged = written.has('changed_when') || written.has('failed_when');
  const didNotRun =
    outcome.status === 'unreachable' || truthy(result.get('skipped') ?? false) || result.has('timedout');
  if (!isJudged || didNotRun) return outcome;
  let keyword = 'changed_when';
  try {
    const changed = await decide(keyword, outcome);
    if (changed !== undefined) result.set('changed', changed);
    keyword = 'failed_when';
    const failed = await decide(keyword, outcome);
    if (failed !== undefined) result.set('failed', failed).set('failed_when_result', failed);
    return outcomeOf(result, failed === false ? { ...outcome, problem: undefined } : outcome);
  } catch (error) {
    result.set('failed', true).set(`${keyword}_result`, messageOf(error));
    return outcomeOf(result, { ...outcome, problem: failureOf(error, position).problem });
  }
}
