import { posix } from 'node:path';
import { runCommand } from '../../host/changes/command.ts';
import { quote } from '../../transport/quote.ts';
import { splitWords } from '../../values/words.ts';
import { defineModule, ModuleFailure } from '../contract.ts';
import { openSource } from '../files/local-source.ts';
import { enterFolder } from './execute.ts';
import { findGuard, guardParameters } from './guards.ts';
import { bareResult } from './outcome.ts';

const FIRST_WORD = /^\s*(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\])+/;

// The home folder comes first because /tmp is often mounted noexec.
const MAKE_FOLDER = `_folder=$([ -O "$HOME" ] && mktemp -d "$HOME/.deployctl.XXXXXX" 2>/dev/null || mktemp -d) || exit
trap 'rm -rf "$_folder"' EXIT; trap 'exit 1' HUP INT TERM PIPE`;

export default defineModule({
  name: 'ansible.builtin.script',
  summary: 'Sends a script from the controller to the host, and runs it.',
  parameters: {
    cmd: { type: 'str', required: true, description: 'The script, looked for in `files`, and its arguments.' },
    executable: { type: 'str', description: 'A program to run the script with.' },
    decrypt: { type: 'bool', default: true, description: 'Decrypt the script if it is a vault file.' },
    ...guardParameters,
  },
  freeForm: 'cmd',
  returns: { rc: 'The exit status.', stdout: 'What it printed.', stderr: 'What it printed as errors.' },
  async plan(args, context) {
    const guard = await findGuard(context.host, { ...args, chdir: undefined });
    if (guard) {
      const reason = guard.exists ? 'exists, matching creates' : 'does not exist, matching removes';
      return { result: { skipped: true, msg: `${guard.path} ${reason} option` } };
    }
    if (args.chdir && !args.chdir.startsWith('/')) {
      throw new ModuleFailure(`chdir ${args.chdir} must be an absolute path for a Unix-aware remote node`);
    }
    const [name = ''] = splitWords(args.cmd);
    const stdin = await openSource(await context.templar.requireFile('files', name), args.decrypt, context);
    // As in Ansible, the shell reads the arguments.
    const line = `${args.executable ?? ''} "$0"${args.cmd.replace(FIRST_WORD, '')}`;
    const script = `${MAKE_FOLDER}
_script=$_folder/${quote(posix.basename(name))}; cat > "$_script" && chmod u+x "$_script" || exit
${enterFolder(args.chdir)}/bin/sh -c ${quote(line)} "$_script" </dev/null`;
    const command = runCommand(`run the script ${name}`, script, { stdin, keepPath: true, judge() {} });
    const unrun =
      args.creates || args.removes
        ? {}
        : { changed: false, skipped: true, msg: 'Check mode is not supported for this task.' };
    return { changes: [command], result: () => (command.output ? bareResult(command.output) : unrun) };
  },
});
