import { kindOf } from '../../transport/kinds.ts';
import { runCommand } from '../changes/command.ts';
import { defineModule } from '../contract.ts';
import { summaryOf } from './execute.ts';
import { commandsLibrary } from './guards.ts';
import { bareResult } from './outcome.ts';

/** Ansible takes these out of a command line for `raw` too, and then does nothing with them. */
const IGNORED = ['creates', 'removes', 'chdir', 'stdin', 'stdin_add_newline', 'strip_empty_ends', 'warn'];

export default defineModule({
  name: 'ansible.builtin.raw',
  refusesAsync: true,
  summary: "Runs a command through the user's login shell, and returns its output as it is.",
  notes: ["As in Ansible, the task's `environment` does not apply.", 'No terminal is used, so lines end in `\\n`.'],
  parameters: {
    cmd: { type: 'str', required: true, description: 'The shell code.' },
    executable: { type: 'str', description: 'The shell to run it with.' },
    ...Object.fromEntries(
      IGNORED.map((name) => [name, { type: 'raw', description: 'Has no effect, as in Ansible.' } as const]),
    ),
  },
  freeForm: 'cmd',
  returns: { rc: 'The exit status.', stdout: 'What it printed.', stderr: 'What it printed as errors.' },
  plan({ cmd, executable }, { host, warn, givenArguments }) {
    for (const name of IGNORED.filter((each) => givenArguments.has(each)))
      warn(`'${name}' has no effect on the raw module. Use the shell module.`);
    if (Object.keys(host.environment).length > 0) warn('raw module does not support the environment keyword');
    const throughLoginShell = !executable && !host.become && kindOf(host.target).hasLoginShell;
    const script = throughLoginShell
      ? commandsLibrary.call('dc_exec_login_shell', cmd)
      : [executable || '/bin/sh', '-c', cmd];
    const options = { keepPath: true, ignoresEnvironment: true, failure: false } as const;
    const command = runCommand(summaryOf(cmd), script, options);
    return {
      changes: [command],
      result(outcomes) {
        const output = outcomes.of(command);
        return output ? bareResult(output) : { changed: false, skipped: true };
      },
    };
  },
});
