import { expanded } from '../../host/shell.ts';
import type { Script } from '../../transport/script.ts';
import { str } from '../../values/python.ts';
import { defineModule, ModuleFailure } from '../contract.ts';
import { execScript, executionParameters, executionReturns, planExecution, withHiddenCode } from './execute.ts';

const POSIX_SHELL = /(^|\/)(a|ba|da|k|z)?sh$/;

function shellScript(executable: string, cmd: string, secret: boolean): Script {
  const start = (code: string): Script => execScript([expanded(executable), '-c', code]);
  return secret && POSIX_SHELL.test(executable) ? withHiddenCode(cmd, start) : start(cmd);
}

export default defineModule({
  name: 'ansible.builtin.shell',
  summary: 'Runs a command through a shell.',
  notes: ["With `no_log` or a secret in it, the command's text is kept out of the host's process list."],
  parameters: {
    cmd: { type: 'str', description: 'The shell code.' },
    executable: { type: 'path', description: 'The shell; by default `ansible_shell_executable`, else /bin/sh.' },
    ...executionParameters,
  },
  freeForm: 'cmd',
  supportsAsync: true,
  returns: executionReturns,
  async plan(args, context) {
    if (!args.cmd?.trim()) throw new ModuleFailure('no command given', { rc: 256 });
    const executable =
      args.executable ||
      str((await context.templar.variable('ansible_shell_executable')) ?? context.defaultShell ?? '/bin/sh');
    return planExecution(args.cmd, shellScript(executable, args.cmd, context.handlesSecret()), args, context);
  },
});
