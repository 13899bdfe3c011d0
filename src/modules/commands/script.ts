import { posix } from 'node:path';
import { splitWords } from '../../formats/words.ts';
import type { Observer } from '../../host/contract.ts';
import { expanded, requireVariableName } from '../../host/shell.ts';
import { quote } from '../../transport/quote.ts';
import { type Script, sh } from '../../transport/script.ts';
import { runCommand } from '../changes/command.ts';
import { type Arguments, defineModule, type ModuleContext, ModuleFailure } from '../contract.ts';
import { openSource } from '../files/local-source.ts';
import { withHiddenCode } from './execute.ts';
import { commandsLibrary, findGuard, guardParameters } from './guards.ts';
import { bareResult } from './outcome.ts';

const FIRST_WORD = /^\s*(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\])+/;
const EXPANDS = /^~|[*?[$]/;

async function reasonToSkip(
  { host, warn }: ModuleContext,
  { creates, removes }: Arguments<typeof guardParameters>,
): Promise<string | undefined> {
  const [isMade, isThere] = await Promise.all(
    [creates, removes].map(async (path) => path && (await host.query(sh`[ -e ${path} ]`)).status === 0),
  );
  // A script that is meant to run once may do harm the second time.
  const isMeant =
    !isMade &&
    EXPANDS.test(creates ?? '') &&
    (await findGuard(host, { creates, removes: undefined, chdir: undefined }));
  if (isMeant) warn(`${creates} is expanded, and exists. Ansible takes it literally, and would run the script.`);
  if (isMade || isMeant) return `${creates} exists, matching creates option`;
  if (EXPANDS.test(removes ?? ''))
    warn(`As in Ansible, script takes ${removes} literally: it expands no ~, variable or wildcard.`);
  return isThere === false ? `${removes} does not exist, matching removes option` : undefined;
}

function assignmentsOf(environment: Observer['environment']): string {
  return Object.entries(environment)
    .map(([name, value]) => `${requireVariableName(name)}=${quote(value)}`)
    .join(' ');
}

export default defineModule({
  name: 'ansible.builtin.script',
  refusesAsync: true,
  summary: 'Sends a script from the controller to the host, and runs it.',
  parameters: {
    cmd: { type: 'str', description: 'The script, looked for in `files`, and its arguments.' },
    executable: { type: 'str', description: 'A program to run the script with.' },
    decrypt: { type: 'bool', default: true, description: 'Decrypt the script if it is a vault file.' },
    ...guardParameters,
    removes: { type: 'path', description: 'A path, taken literally. Unless it exists, nothing is run.' },
  },
  freeForm: 'cmd',
  requiredOneOf: [['cmd']],
  returns: { rc: 'The exit status.', stdout: 'What it printed.', stderr: 'What it printed as errors.' },
  async plan(args, context) {
    const named = [...(args.cmd ?? '').matchAll(/\$\{?(\w+)/g)].map(([, name = '']) => name);
    for (const name of named.filter((each) => Object.hasOwn(context.host.environment, each)))
      context.warn(`As in Ansible, the script's arguments do not see the task's $${name}. Only the script does.`);
    if (context.givenArguments.has('decrypt')) context.warn("Ansible 2.20's script refuses 'decrypt'.");
    const msg = await reasonToSkip(context, args);
    if (msg) return { result: { skipped: true, msg } };
    if (args.chdir && !args.chdir.startsWith('/')) {
      throw new ModuleFailure(`chdir ${args.chdir} must be an absolute path for a Unix-aware remote node`);
    }
    const { cmd = '' } = args;
    const [name = ''] = splitWords(cmd);
    const stdin = await openSource(await context.templar.requireFile('files', name), args.decrypt, context);
    if (/[\s'"]/.test(args.chdir ?? ''))
      context.warn(`Ansible's script cannot enter ${args.chdir}, which needs quotes.`);
    // As in Ansible, the shell reads the arguments, and the task's environment is the script's alone.
    const variables = assignmentsOf(context.host.environment);
    const line = `${variables} ${args.executable ?? ''} "$0"${cmd.replace(FIRST_WORD, '')}`;
    const start = (code: string): Script =>
      commandsLibrary.call('dc_run_script', posix.basename(name), code, args.chdir ? expanded(args.chdir) : []);
    const script = context.handlesSecret() || variables ? withHiddenCode(line, start) : start(line);
    const command = runCommand(`run the script ${name}`, script, {
      stdin,
      keepPath: true,
      ignoresEnvironment: true,
      failure: false,
    });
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
