import { splitWords } from '../../formats/words.ts';
import { expanded } from '../../host/shell.ts';
import { defineModule, ModuleFailure } from '../contract.ts';
import { execScript, executionParameters, executionReturns, planExecution } from './execute.ts';

const USAGE_STATUS = 256;

export default defineModule({
  name: 'ansible.builtin.command',
  summary: 'Runs a program, without a shell.',
  notes: ['`<`, `>`, `|`, `;`, `&` and wildcards are ordinary characters. Use `shell` for them.'],
  parameters: {
    cmd: { type: 'str', description: 'The command, split into words as a shell would split it.' },
    argv: { type: 'list', elements: 'str', description: 'The command as a list of words.' },
    expand_argument_vars: { type: 'bool', default: true, description: 'Expand `~` and `$NAME` in the words.' },
    executable: { type: 'str', description: 'Has no effect, as in Ansible; `shell` takes it.' },
    ...executionParameters,
  },
  freeForm: 'cmd',
  supportsAsync: true,
  returns: executionReturns,
  plan(args, context) {
    if (args.executable)
      context.warn("The parameter 'executable' is no longer supported with the 'command' module. Use 'shell'.");
    if (args.cmd && args.argv?.length) {
      throw new ModuleFailure('only command or argv can be given, not both', { rc: USAGE_STATUS });
    }
    const words = args.cmd ? splitWords(args.cmd) : (args.argv ?? []);
    if (words.length === 0) throw new ModuleFailure('no command given', { rc: USAGE_STATUS });
    const script = execScript(args.expand_argument_vars ? words.map(expanded) : words);
    return planExecution(words, script, args, context);
  },
});
