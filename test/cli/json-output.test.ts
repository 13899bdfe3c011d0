import { expect, test } from 'vitest';
import { runCli } from '../project.ts';

const SITE = `- hosts: localhost
  gather_facts: false
  tasks:
  - debug: {msg: ["{{ 2 ** 64 + 1 }}", .nan, "\\e[2J"]}
  - {debug: msg=hush, no_log: true}
  - fail:
`;
const run = (site, ...flags) => runCli({ 'site.yml': site }, ['run', 'site.yml', ...flags]);

test('--output jsonl prints one versioned event a line, with exact integers', async () => {
  const { stdout, exitCode } = await run(SITE, '--output', 'jsonl');
  const events = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.slice(0, 4).map(({ type }) => type)).toEqual(['play-start', 'task-start', 'host-start', 'task-result']);
  expect(events.at(-1)).toMatchObject({
    version: 1,
    type: 'run-end',
    exitCode,
    recap: { localhost: { ok: 2, failed: 1 } },
  });
  expect(stdout).toContain('[18446744073709551617, "NaN", "\\u001b[2J"]');
  expect(stdout).not.toContain('hush');
});

test('an error before the run is an event too', async () => {
  const { stdout } = await run('- hosts: all\n  tasks:\n  - pign:\n  - cpoy:\n', '--output', 'jsonl');
  const errors = [{ position: { line: 3 }, hint: "Did you mean 'ping'?" }, { position: { line: 4 } }];
  expect(JSON.parse(stdout)).toMatchObject({ version: 1, type: 'error', exitCode: 4, errors });
});

test('--json prints one document, for a listing too', async () => {
  expect(JSON.parse((await run(SITE, '--json')).stdout).events.at(-1).type).toBe('run-end');
  const { playbooks } = JSON.parse((await run(SITE, '--json', '--list-hosts')).stdout);
  expect(playbooks).toEqual([{ name: 'site.yml', plays: [{ name: 'localhost', hosts: ['localhost'] }] }]);
});
