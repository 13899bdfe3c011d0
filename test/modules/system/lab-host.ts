import { afterAll, expect } from 'vitest';
import { createHost } from '../../../src/host/host.ts';
import { openPool, targetOf } from '../../transport/connect.ts';
import { runModule } from '../run-module.ts';

/** A lab host as modules see it, through SSH and sudo. Call it at the top level of a test file. */
export function reach(lab, machine, access = {}) {
  const connection = openPool({}, afterAll).get(targetOf(lab, machine));
  const scripts = [];
  const request = connection.request.bind(connection);
  connection.request = (sent, become) => {
    scripts.push(sent.script.code);
    return request(sent, become);
  };
  const hostWith = (more = {}) =>
    createHost({ connection, become: { method: 'sudo', user: 'root' }, environment: {}, ...access, ...more });
  const run = (name, args = {}, overrides = {}) =>
    runModule(hostWith(), name, args, { async reachedVariable() {}, ...overrides });

  /** Asserts that the task succeeds, and gives its result. */
  async function ok(name, args = {}, overrides = {}) {
    const result = await run(name, args, overrides);
    expect(result.failed, [result.msg, result.stdout].join('\n')).toBe(false);
    return result;
  }

  /** Asserts that check mode foresees a change, a run makes it, and a second run finds nothing in so many requests. */
  async function converges(name, args, { requests = 1, ...overrides } = {}) {
    expect((await ok(name, args, { ...overrides, checkMode: true })).changed, 'check mode').toBe(true);
    const first = await ok(name, args, { ...overrides, diffMode: true });
    expect(first.changed, 'the first run').toBe(true);
    const sent = scripts.length;
    expect((await ok(name, args, overrides)).changed, 'the second run').toBe(false);
    expect(scripts.length - sent, 'requests of the second run').toBeLessThanOrEqual(requests);
    return first;
  }

  /** Asserts that the task fails, and gives its message. */
  async function refuses(name, args = {}, overrides = {}) {
    const result = await run(name, args, overrides);
    expect(result.failed).toBe(true);
    return result.msg;
  }

  return { hostWith, scripts, run, ok, converges, refuses };
}
