import { expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { waitFor } from '../lab/wait.ts';
import { Project } from '../project.ts';

const lab = await useLab({ hosts: 1 });

test('a task that SIGTERM ends leaves no sudo behind', async () => {
  const host = lab.host('h1');
  const isRunning = async (pattern: string) => (await host.tryRun(`pgrep -f '${pattern}'`)).exitCode === 0;
  const play = [{ hosts: 'all', gather_facts: false, become: true, tasks: [{ command: 'sleep 600' }] }];
  const project = new Project({ 'site.yml': JSON.stringify(play) });
  const { child, result } = project.startDeployctl(['run', 'site.yml', '-i', lab.inventoryFile]);
  await waitFor('the command', () => isRunning('^sleep 600'));
  child.kill('SIGTERM');
  expect((await result).exitCode).toBe(99);
  await waitFor('sudo to end', async () => !(await isRunning('^sudo ')));
});
