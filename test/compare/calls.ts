// The tasks that make the calls of some cases.
import { loadNative } from '../../src/modules/registry.ts';
import { type Case, filledIn, idOf, type Json } from './case.ts';
import { hintsFor } from './hints/index.ts';
import type { Runner } from './runners.ts';

export const LOOP_VARIABLE = 'case_arguments';
/** Only a call that hangs should reach it. */
const TASK_SECONDS = 120;

export interface Calls {
  readonly calls: object[];
  /** An expression that gives each case's result. */
  readonly results: string;
}

/** What is no plain text or number goes under `args`. */
function inOneLine(name: string, { cmd, ...others }: Case['args']): object {
  const fits = ([, value]: [string, Json]): boolean => typeof value !== 'object' && !/["\\\r\n]/.test(String(value));
  const entries = Object.entries(others);
  const words = entries
    .filter(fits)
    .map(([key, value]) => `${key}=${/^[\w/.-]+$/.test(String(value)) ? value : `"${value}"`}`);
  const args = Object.fromEntries(entries.filter((entry) => !fits(entry)));
  return { [name]: [cmd ?? [], words].flat().join(' '), args };
}

/** The task that waits for a job which was left running, and the expression for what became of the call. */
function collecting(register: string, { vars, become }: Record<string, unknown>): [task: object, result: string] {
  const [isJob, ended] = [`${register}.ansible_job_id is defined`, `${register}_ended`];
  const asking = { async_status: { jid: `{{ ${register}.ansible_job_id }}` }, when: isJob, register: ended };
  const waiting = { until: `${ended} is finished`, retries: TASK_SECONDS, delay: 1, ignore_errors: true };
  // deployctl gives some warnings as it starts a job, and Ansible all when it has ended.
  const joined = `${ended} | combine({'warnings': ${register}.warnings | default([]) + ${ended}.warnings | default([])})`;
  return [{ ...asking, ...waiting, vars, become }, `(${joined} if ${isJob} else ${register})`];
}

/** Ansible forks for each task but not for each item, so on the warm connection calls that are alike share a loop. */
export async function callsOf(cases: Case[], playbookFolder: string, runner: Runner, prefix: string): Promise<Calls> {
  const calls: object[] = [];
  const loops = new Map<string, { register: string; loop: object[] }>();
  const results: string[] = [];
  for (const given of cases) {
    const { module, args, user, keywords } = filledIn(given, playbookFolder);
    const name = (await loadNative(module))?.name ?? module;
    const connection = hintsFor(module).overSsh || keywords?.become ? 'ssh' : runner.connection;
    const vars = { ansible_user: user, ansible_connection: connection, ...(keywords?.vars as object) };
    const task = {
      timeout: TASK_SECONDS,
      ...keywords,
      vars,
      register: `${prefix}_${calls.length}`,
      ignore_errors: true,
      ignore_unreachable: true,
    };
    const isLine = given.inOneLine || hintsFor(module).onlyInOneLine;
    if (connection !== 'warm' || keywords || isLine || cases.length === 1) {
      const [waiting, result] = keywords?.poll === 0 ? collecting(task.register, task) : [[], task.register];
      calls.push(
        ...[{ name: idOf(given), ...(isLine ? inOneLine(name, args) : { [name]: args }), ...task }, waiting].flat(),
      );
      results.push(result);
      continue;
    }
    const shared = loops.get(`${name} ${user}`) ?? { register: task.register, loop: [] };
    if (shared.loop.length === 0) {
      const looping = { args: `{{ ${LOOP_VARIABLE} }}`, loop: shared.loop, loop_control: { loop_var: LOOP_VARIABLE } };
      calls.push({ [name]: null, ...task, ...looping });
      loops.set(`${name} ${user}`, shared);
    }
    results.push(`${shared.register}.results[${shared.loop.push(args) - 1}]`);
  }
  return { calls, results: `[${results}]` };
}
