import { expect, test } from 'vitest';
import { runCli } from '../project.ts';

const log = (name: string) => ({ name, shell: `echo ${name} >> log` });
const play = (...tasks) => ({ hosts: 'a', gather_facts: false, tasks });
const files = {
  'site.yml': JSON.stringify([play(log('first')), play(log('second'), log('third')), play(log('first'))]),
};

test.each(['third', 'th*'])(
  '--start-at-task %s skips what stands before that task, and nothing after it',
  async (name) => {
    const { project } = await runCli(files, ['run', 'site.yml', '-i', 'a,', '-c', 'local', '--start-at-task', name]);
    expect(project.read('log')).toBe('third\nfirst\n');
  },
);

test('each playbook of a command has a recap, and none begins after one in which a host failed', async () => {
  const book = (task: string): string => `- {hosts: all, gather_facts: false, tasks: [${task}]}`;
  const files = {
    'one.yml': book('debug: {}'),
    'two.yml': book("{fail: {}, when: inventory_hostname == 'a'}"),
    'three.yml': book('debug: {msg: third}'),
  };
  const { exitCode, stdout } = await runCli(files, ['run', ...Object.keys(files), '-i', 'a,b']);
  expect(exitCode).toBe(2);
  expect(stdout.match(/PLAY RECAP/g)).toHaveLength(2);
  expect(stdout).not.toContain('third');
});
