import { expanded } from '../../host/shell.ts';
import { lines, type Script, sh, type Word } from '../../transport/script.ts';
import { encodeText } from '../../values/bytes.ts';
import type { PlainObject } from '../../values/plain.ts';
import { runCommand } from '../changes/command.ts';
import type { Arguments, ModuleContext, Parameters, Plan } from '../contract.ts';
import { commandsLibrary, findGuard, guardParameters } from './guards.ts';
import { commandResult, guardedResult, type Invocation, idleResult } from './outcome.ts';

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

const MAX_SUMMARY_LENGTH = 80;

/** Runs a program from `PATH`, never one of the shell's own commands. */
export function execScript(words: readonly Word[]): Script {
  return commandsLibrary.call('dc_exec', words);
}

/** Has `start` run the code from the environment, which other users cannot list as they can a command line. */
export function withHiddenCode(code: string, start: (code: string) => Script): Script {
  return sh`export DEPLOYCTL_CODE=${`unset DEPLOYCTL_CODE; ${code}`}; ${start('eval "$DEPLOYCTL_CODE"')}`;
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
  code: Script,
  args: Arguments<typeof executionParameters>,
  context: ModuleContext,
): Promise<Plan> {
  const guard = await findGuard(context.host, args);
  // A task with `async` returns a job's id even when there is nothing to run.
  const needsJob = context.async && !context.checkMode;
  if (guard && !needsJob) return { result: guardedResult(cmd, guard, context.checkMode) };

  const invocation: Invocation = { cmd, keepEnds: !args.strip_empty_ends, guard };
  const script = lines(
    guard ? [] : [!!args.chdir && commandsLibrary.call('dc_enter', expanded(args.chdir), args.chdir), code],
  );
  const stdin = args.stdin ? encodeText(args.stdin + (args.stdin_add_newline ? '\n' : '')) : undefined;
  const predictable = Boolean(args.creates || args.removes);
  const unrun: PlainObject = {
    ...idleResult(cmd),
    changed: predictable,
    skipped: predictable ? undefined : true,
    msg: 'Command would have run if not in check mode',
  };
  const summary = summaryOf(cmd);
  if (context.async) {
    const job = (await import('./jobs.ts')).commandJob(
      { summary },
      { invocation, script, stdin, timing: context.async },
    );
    return { changes: [job], result: (outcomes) => outcomes.of(job) ?? unrun };
  }
  const change = runCommand(summary, script, { stdin, keepPath: true, failure: false });
  return {
    changes: [change],
    result(outcomes) {
      const outcome = outcomes.of(change);
      return outcome ? commandResult(invocation, outcome, outcome) : unrun;
    },
  };
}
