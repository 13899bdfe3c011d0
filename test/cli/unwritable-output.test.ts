import { expect, test } from 'vitest';
import { cliFile, Project } from '../project.ts';
import { LOCAL_HOSTS } from './local-hosts.ts';

const SITE = `
- hosts: db1
  gather_facts: false
  tasks:
    - {debug: {msg: "{{ 'x' * 3000 }}"}, register: long}
    - shell: echo done > finished
`;
const RUN = 'run site.yml -i hosts';

/** `ctl` is the command. */
async function inShell(script: string) {
  const project = new Project({ hosts: LOCAL_HOSTS, 'site.yml': SITE, 'text.j2': "{{ 'x' * 3000 }}" });
  const code = `set -o pipefail; ctl() { "$0" "$CLI" "$@"; }; ${script}`;
  const result = await project.start('bash', ['-c', code, process.execPath], { env: { CLI: cliFile } }).result;
  return { ...result, project };
}

test.each(['--version', 'inventory -i hosts --list', 'plan site.yml -i hosts --json', RUN])(
  '%s does not report success when its output is lost',
  async (command) => {
    const { exitCode, stderr } = await inShell(`ctl ${command} > /dev/full`);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('The output could not be written: ENOSPC')]);
  },
);

test('output that is cut short in its last write counts as lost', async () => {
  const { exitCode, stderr } = await inShell('ulimit -f 1; ctl render text.j2 -i hosts --host db1 > text');
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('The output could not be written: EFBIG')]);
});

test('a closed pipe is quiet, and does not end the run', async () => {
  const { exitCode, stderr, project } = await inShell(`ctl ${RUN} | true`);
  expect([exitCode, stderr, project.read('finished')]).toEqual([0, '', 'done\n']);
});

test.each([
  ['opened', 'export XDG_STATE_HOME=$PWD/hosts'],
  ['written to its end', 'ulimit -f 2'],
])('a run whose journal cannot be %s does its work and warns, with the exit code of its hosts', async (_, obstacle) => {
  const { exitCode, stdout, project } = await inShell(`${obstacle}; ctl ${RUN} --output jsonl`);
  expect([exitCode, project.read('finished')]).toEqual([0, 'done\n']);
  expect(stdout).toMatch(/"type": "warning".*journal can/);
  expect(stdout).toMatch(/"type": "run-end".*"exitCode": 0/);
});

test('a report that cannot be written is an error', async () => {
  const { exitCode, stderr } = await inShell(`ctl ${RUN} && ctl report -o /dev/full`);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('The page cannot be written')]);
});
