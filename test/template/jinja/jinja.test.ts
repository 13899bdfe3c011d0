import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { wait } from '../../../src/controller/suspension.ts';
import { Deferred } from '../../../src/template/lazy.ts';
import { generate } from './generate.ts';
import { given, RECORDED_COUNT, RECORDED_FILE, RECORDED_SEED, render } from './render.ts';

async function differences(variables = given) {
  const recorded = JSON.parse(readFileSync(RECORDED_FILE, 'utf8'));
  const results = [];
  for (const [index, each] of generate(RECORDED_SEED, RECORDED_COUNT).entries())
    results.push({ ...each, ours: await render(each, variables), jinja: recorded[index] });
  return results.filter(({ ours, jinja }) => ours !== jinja);
}

test('generated templates give what Jinja gave', async () => {
  expect(await differences()).toEqual([]);
});

test('they give the same when every variable is waited for, and the clock keeps interrupting them', async () => {
  let clock = 0;
  const hurried = vi.spyOn(performance, 'now').mockImplementation(() => (clock += 1000));
  onTestFinished(() => hurried.mockRestore());
  const slow = Object.entries(given).map(([name, value]) => [name, new Deferred(() => wait(async () => value))]);
  expect(await differences(Object.fromEntries(slow))).toEqual([]);
});
