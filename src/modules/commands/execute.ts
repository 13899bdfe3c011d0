import type { Change, Host } from '../../host/contract.ts';
import { expandingWord } from '../../host/shell.ts';
import { quote } from '../../transport/quote.ts';
import { encodeText } from '../../values/bytes.ts';
import type { PlainObject } from '../../values/plain.ts';
import type { Arguments, ModuleContext, Parameters, Plan } from '../contract.ts';
import { findGuard, guardParameters } from './guards.ts';
import { commandResult, guardedResult, type Invocation, idleResult, notStarted } from './outcome.ts';

export const executionParameters = {
  ...guardParameters,
  stdin: { type: 'str', description: "The command's standard input." },
  stdin_add_newline: { type: 'bool', default: true, description: 'End the input with a line break.' },
  strip_empty_ends: { type: 'bool', default: true, description: 'Take line breaks off the end of the output.' },
} as const satisfies Parameters;

export const executionReturns = {
  cmd: 'The command.',
  rc: 'Its exit status.',
  stdout: 'What it printed; also as stdout_lines.',
  stderr: 'What it printed as errors; also as stderr_lines.',
  start: "When it started, by the controller's clock.",
  end: 'When it ended.',
  delta: 'How long it took.',
};

const ENOENT = 2;
const EACCES = 13;
const MAX_SUMMARY_LENGTH = 80;

/** Shell code that runs a program from `PATH`, never one of the shell's own commands. The words are shell words. */
export function execScript(words: readonly string[]): string {
  return `set -- ${words.join(' ')}
_found() { case $1 in */*) [ -e "$1" ]; return;; esac
  _rest=$PATH:; while [ -n "$_rest" ]; do [ ! -f "\${_rest%%:*}/$1" ] || return 0; _rest=\${_rest#*:}; done; [ -f "$1" ]; }
_found "$1" || ${notStarted(ENOENT, `"Error executing command: there is no program '$1'."`)}
case $1 in */*) [ -x "$1" ] && [ ! -d "$1" ] || ${notStarted(EACCES, `"Error executing command: '$1' is not executable."`)};; esac
exec "$@"`;
}

export function enterFolder(folder: string | undefined): string {
  if (!folder) return '';
  const message = quote(`Unable to change directory before execution: cannot enter ${folder}.`);
  return `CDPATH= cd -- ${expandingWord(folder)} 2>/dev/null || ${notStarted(ENOENT, message)}\n`;
}

/** Names only the program, since the arguments may hold secrets. */
export function summaryOf(cmd: Invocation['cmd']): string {
  const program =
    typeof cmd === 'string' ? /^\s*(?!(?:for|if|while|until|case|set|cd)\s)([\w./-]+)(?:\s|$)/.exec(cmd)?.[1] : cmd[0];
  return `run ${program?.slice(0, MAX_SUMMARY_LENGTH) ?? 'a shell command'}`;
}

/** What `command` and `shell` share: `creates` and `removes`, check mode, input and `async`. */
export async function planExecution(
  cmd: Invocation['cmd'],
  code: string,
  args: Arguments<typeof executionParameters>,
  context: ModuleContext,
): Promise<Plan> {
  const guard = await findGuard(context.host, args);
  // A task that does not wait for its job must get a job's id even when there is nothing to run.
  const needsJob = context.async?.poll === 0 && !context.checkMode;
  if (guard && !needsJob) return { result: guardedResult(cmd, guard, context.checkMode) };

  const invocation: Invocation = { cmd, keepEnds: !args.strip_empty_ends, guard };
  const script = guard ? ':' : enterFolder(args.chdir) + code;
  const stdin = args.stdin ? encodeText(args.stdin + (args.stdin_add_newline ? '\n' : '')) : undefined;
  const predictable = Boolean(args.creates || args.removes);
  let result: PlainObject = {
    ...idleResult(cmd),
    changed: predictable,
    skipped: predictable ? undefined : true,
    msg: 'Command would have run if not in check mode',
  };
  const change: Change = {
    kind: 'command',
    summary: summaryOf(cmd),
    async apply(host) {
      if (!context.async) result = await runNow(host, invocation, script, stdin);
      else result = await (await import('./jobs.ts')).runAsJob({ invocation, script, stdin }, context.async, context);
    },
  };
  return { changes: [change], result: () => result };
}

async function runNow(host: Host, invocation: Invocation, script: string, stdin?: Buffer): Promise<PlainObject> {
  const now = (): number => (performance.timeOrigin + performance.now()) / 1000;
  const start = now();
  const output = await host.runScript(script, { stdin, keepPath: true });
  return commandResult(invocation, output, { start, end: now() });
}
