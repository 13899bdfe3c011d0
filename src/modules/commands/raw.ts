import { runCommand } from '../../host/changes/command.ts';
import { createHost } from '../../host/host.ts';
import { quote } from '../../transport/quote.ts';
import { defineModule } from '../contract.ts';
import { summaryOf } from './execute.ts';
import { bareResult } from './outcome.ts';

export default defineModule({
  name: 'ansible.builtin.raw',
  summary: "Runs a command through the user's login shell, and returns its output as it is.",
  notes: ["As in Ansible, the task's `environment` does not apply.", 'No terminal is used, so lines end in `\\n`.'],
  parameters: {
    cmd: { type: 'str', required: true, description: 'The shell code.' },
    executable: { type: 'str', description: 'The shell to run it with.' },
  },
  freeForm: 'cmd',
  returns: { rc: 'The exit status.', stdout: 'What it printed.', stderr: 'What it printed as errors.' },
  plan({ cmd, executable }, { host: { access }, warn }) {
    if (Object.keys(access.environment).length > 0) warn('raw module does not support the environment keyword');
    const usual = access.become || access.connection.target.kind === 'local' ? '/bin/sh' : '"${SHELL:-/bin/sh}"';
    const script = `exec ${executable ? quote(executable) : usual} -c ${quote(cmd)}`;
    const command = runCommand(summaryOf(cmd), script, { keepPath: true, judge() {} });
    return {
      changes: [{ ...command, apply: () => command.apply(createHost({ ...access, environment: {} })) }],
      result: () => (command.output ? bareResult(command.output) : { changed: false, skipped: true }),
    };
  },
});
