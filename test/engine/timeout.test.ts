import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LOCAL_HOSTS } from '../cli/local-hosts.ts';
import { waitFor } from '../lab/wait.ts';
import { Project } from '../project.ts';

const RUN = ['run', 'site.yml', '-i', 'hosts', '--output', 'jsonl'];
const REGEX = "('a' * 60 ~ '!') is match('(a+)+$')";
const LOOPS = '{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}';

function projectWith(tasks: object[], hosts = 'db1'): Project {
  return new Project({ hosts: LOCAL_HOSTS, 'site.yml': JSON.stringify([{ hosts, gather_facts: false, tasks }]) });
}

function resultsIn(stdout: string) {
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return events.filter(({ type }) => type === 'task-result');
}

test("a task's timeout ends whatever part of it runs away", async () => {
  const runaways = {
    arguments: { debug: { msg: `{{ ${REGEX} }}` } },
    'a template of loops': { debug: { msg: LOOPS } },
    when: { debug: {}, when: REGEX },
    loop: { debug: {}, loop: "{{ query('pipe', 'sleep 600') }}" },
    environment: { command: 'true', environment: { SLOW: "{{ lookup('pipe', 'sleep 600') }}" } },
    failed_when: { debug: {}, failed_when: REGEX },
  };
  const tasks = Object.entries(runaways).map(([name, task]) => ({ name, ...task, timeout: 1, ignore_errors: true }));
  const { stdout } = await projectWith(tasks).deployctl(RUN);
  expect(resultsIn(stdout).map(({ task, status, problem }) => [task.name, status, problem?.message])).toEqual(
    Object.keys(runaways).map((name) => [name, 'failed', 'Timed out after 1 second(s).']),
  );
});

test('as in Ansible, a task that timed out is not retried, and a skipped one needs no valid timeout', async () => {
  const project = projectWith([
    { debug: {}, when: false, timeout: '{{ nope }}' },
    { command: 'sleep 600', timeout: 1, retries: 2, delay: 0, until: false },
  ]);
  const { stdout } = await project.deployctl(RUN);
  expect(resultsIn(stdout)).toMatchObject([{ status: 'skipped' }, { result: { timedout: { period: 1 } } }]);
  expect(stdout).not.toContain('"type": "retry"');
});

test("one host's lookup holds up no other", async () => {
  // Each lookup ends only once all three have begun.
  const meet = 'echo >> arrived; timeout 100 sh -c "until [ \\$(wc -l < arrived) = 3 ]; do sleep 0.05; done"';
  const project = projectWith([{ debug: { msg: "{{ lookup('pipe', meet) }}" }, vars: { meet } }], 'all');
  const { exitCode, output } = await project.deployctl(RUN);
  expect(exitCode, output).toBe(0);
});

test.each(['msg', 'name'])('SIGTERM ends a run whose %s runs away, with its last event', async (where) => {
  const runaway = `{{ lookup('pipe', 'touch begun') }}{{ ${REGEX} }}`;
  const project = projectWith([where === 'name' ? { name: runaway, debug: {} } : { debug: { msg: runaway } }]);
  const running = project.startDeployctl(RUN);
  await waitFor('the template to begin', () => existsSync(project.path('begun')));
  running.child.kill('SIGTERM');
  const { exitCode, stdout } = await running.result;
  expect(exitCode).toBe(99);
  expect(JSON.parse(stdout.trim().split('\n').at(-1) ?? '')).toMatchObject({ type: 'run-end', interrupted: true });
});
