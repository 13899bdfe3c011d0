import { expect, test } from 'vitest';
import { commandLine } from '../../src/transport/quote.ts';
import { requireProgram } from '../lab/tools.ts';
import { waitFor } from '../lab/wait.ts';
import { cliFile, Project } from '../project.ts';

const SITE = `- hosts: localhost
  gather_facts: false
  tasks:
  - name: Pull
    shell: echo layer $((6 * 7)); until [ -e seen ]; do sleep 0.1; done; echo no route >&2; exit 1
`;

test("a terminal shows a running command's output, and ends with the failure and the ways on", async () => {
  const project = new Project({ 'site.yml': SITE });
  const command = `stty rows 24 cols 100; ${commandLine([process.execPath, cliFile, 'run', 'site.yml'])}`;
  const env = { TERM: 'xterm', NO_COLOR: '1', SHELL: '/bin/sh' };
  const running = project.start(requireProgram('script'), ['-qec', command, '/dev/null'], { env });
  try {
    await waitFor('the live view', () => running.output().includes('layer 42'));
  } finally {
    project.write({ seen: '' });
  }
  const { output, exitCode } = await running.result;
  expect(output).toMatch(
    /PLAY RECAP.*failed: localhost {2}Pull.*no route.*deployctl run --resume.*deployctl rollback \d/s,
  );
  expect(output).not.toMatch(/\[\d;3\dm/);
  expect(exitCode).toBe(2);
});
