// What becomes of a native module's job, which the run itself carries, when the run ends or is killed.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Project } from '../project.ts';
import { KILL_HERE, killedRun, log, plays, RUN, resumed, words } from './broken-runs.ts';

const onA = (tasks: object[]) => plays({ hosts: 'a', tasks });
const job = { async: 170, poll: 0 };
const collecting = (name: string) => ({
  async_status: { jid: `{{ ${name}.ansible_job_id }}` },
  register: 'status',
  until: 'status is finished',
  retries: 1700,
  delay: 0.1,
});

test('the run waits for its jobs, tells of a failure that nobody asked after, and can be rolled back', async () => {
  const project = new Project(
    onA([
      { name: 'slow', wait_for: { timeout: 1 }, ...job },
      { name: 'doomed', file: { path: 'none', state: 'file' }, ...job },
      { name: 'last', lineinfile: { path: 'made', line: 'x', create: true }, ...job },
    ]),
  );
  const { exitCode, output } = await project.deployctl(RUN);
  expect(exitCode, output).toBe(0);
  expect(output).toMatch(/The job of 'doomed' on a failed, and no task asked after it: .*none/);
  expect(project.read('made')).toBe('x\n');
  const rollback = await project.deployctl(['rollback', '--yes']);
  expect(existsSync(project.path('made')), rollback.output).toBe(false);
});

test('a resumed run starts again the job that went down with the run, and not the one that had ended', async () => {
  const project = await killedRun(
    onA([
      { name: 'quick', tempfile: { path: '.' }, ...job, register: 'quick' },
      collecting('quick'),
      { name: 'slow', wait_for: { path: 'resuming' }, ...job, register: 'slow' },
      log('once'),
      { shell: KILL_HERE, changed_when: false },
      collecting('slow'),
      collecting('quick'),
      { assert: { that: 'status.path is file' } },
    ]),
  );
  project.write({ resuming: '' });
  const { output } = await resumed(project);
  expect(output.match(/The job of '\w+' on a had not ended/g)).toEqual(["The job of 'slow' on a had not ended"]);
  expect(words(project, 'a')).toEqual(['once']);
});
