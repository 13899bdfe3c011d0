// The tasks that make the calls of some cases.
import { loadNative } from '../../src/modules/registry.ts';
import { type Case, filledIn, idOf } from './case.ts';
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
    };
    if (connection !== 'warm' || keywords || cases.length === 1) {
      calls.push({ name: idOf(given), [name]: args, ...task });
      results.push(task.register);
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
