import { posix } from 'node:path';
import { splitWords } from '../../formats/words.ts';
import { expanded } from '../../host/shell.ts';
import type { Script } from '../../transport/script.ts';
import { runCommand } from '../changes/command.ts';
import { defineModule, ModuleFailure } from '../contract.ts';
import { openSource } from '../files/local-source.ts';
import { withHiddenCode } from './execute.ts';
import { commandsLibrary, findGuard, guardParameters } from './guards.ts';
import { bareResult } from './outcome.ts';

const FIRST_WORD = /^\s*(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\])+/;

export default defineModule({
  name: 'ansible.builtin.script',
  refusesAsync: true,
  summary: 'Sends a script from the controller to the host, and runs it.',
  parameters: {
    cmd: { type: 'str', description: 'The script, looked for in `files`, and its arguments.' },
    executable: { type: 'str', description: 'A program to run the script with.' },
    decrypt: { type: 'bool', default: true, description: 'Decrypt the script if it is a vault file.' },
    ...guardParameters,
  },
  freeForm: 'cmd',
  requiredOneOf: [['cmd']],
  returns: { rc: 'The exit status.', stdout: 'What it printed.', stderr: 'What it printed as errors.' },
  async plan(args, context) {
    for (const path of [args.creates, args.removes].filter((each) => /^~|[*?[$]/.test(each ?? '')))
      context.warn(`${path} is expanded as it is for a command. Ansible's script takes it literally.`);
    const named = [...(args.cmd ?? '').matchAll(/\$\{?(\w+)/g)].map(([, name = '']) => name);
    for (const name of named.filter((each) => Object.hasOwn(context.host.environment, each)))
      context.warn(`The script's arguments see the task's $${name}. Under Ansible only the script itself does.`);
    const guard = await findGuard(context.host, { ...args, chdir: undefined });
    if (guard) {
      const reason = guard.exists ? 'exists, matching creates' : 'does not exist, matching removes';
      return { result: { skipped: true, msg: `${guard.exists ? args.creates : args.removes} ${reason} option` } };
    }
    if (args.chdir && !args.chdir.startsWith('/')) {
      throw new ModuleFailure(`chdir ${args.chdir} must be an absolute path for a Unix-aware remote node`);
    }
    const { cmd = '' } = args;
    const [name = ''] = splitWords(cmd);
    const stdin = await openSource(await context.templar.requireFile('files', name), args.decrypt, context);
    // As in Ansible, the shell reads the arguments.
    const line = `${args.executable ?? ''} "$0"${cmd.replace(FIRST_WORD, '')}`;
    const start = (code: string): Script =>
      commandsLibrary.call('dc_run_script', posix.basename(name), code, args.chdir ? expanded(args.chdir) : []);
    const script = context.handlesSecret() ? withHiddenCode(line, start) : start(line);
    const command = runCommand(`run the script ${name}`, script, { stdin, keepPath: true, failure: false });
    const unrun =
      args.creates || args.removes
        ? {}
        : { changed: false, skipped: true, msg: 'Check mode is not supported for this task.' };
    return {
      changes: [command],
      result(outcomes) {
        const output = outcomes.of(command);
        return output ? bareResult(output) : unrun;
      },
    };
  },
});
