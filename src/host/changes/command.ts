import type { Change, CommandOutput, RunOptions } from '../contract.ts';
import { HostError } from '../shell.ts';

export interface CommandOptions extends RunOptions {
  /** `command` by default; `system` for a step whose effect is known, such as starting a service. */
  readonly kind?: Change['kind'];
  readonly diff?: Change['diff'];
  /** Throws if the command failed. By default any status but 0 is a failure. */
  judge?(output: CommandOutput): void;
}

export interface CommandChange extends Change {
  /** Set once the command has run. */
  output?: CommandOutput;
}

/** A step that runs a program, or shell code built with transport/quote.ts. A rollback cannot undo it. */
export function runCommand(
  summary: string,
  command: readonly string[] | string,
  { kind = 'command', diff, judge, ...options }: CommandOptions = {},
): CommandChange {
  const change: CommandChange = {
    kind,
    summary,
    diff,
    async apply(host) {
      const output = await (typeof command === 'string'
        ? host.runScript(command, options)
        : host.run(command, options));
      change.output = output;
      if (judge) judge(output);
      else if (output.status !== 0) throw new HostError(summary, output);
    },
  };
  return change;
}
