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
