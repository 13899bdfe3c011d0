import type { ChangeOf, Command, CommandOutput, Diff, Host, RunOptions } from '../../host/contract.ts';
import { type ControllerContent, inputOf } from '../../host/files/content.ts';
import { HostError } from '../../host/shell.ts';
import { ModuleFailure } from '../contract.ts';

export interface CommandOptions extends Pick<RunOptions, 'cwd' | 'environment' | 'keepPath'> {
  /** `command` by default; `system` for a step whose effect is known, such as starting a service. */
  readonly kind?: 'command' | 'system';
  readonly stdin?: Buffer | ControllerContent;
  readonly diff?: Diff;
  /** The task's `environment` does not apply. */
  readonly ignoresEnvironment?: boolean;
  /** What the task fails with, before the program's own words, at any status but 0. With `false` the module judges. */
  readonly failure?: string | false;
}

/** A command's output, and when it started and ended in seconds since the epoch. */
export interface CommandOutcome extends CommandOutput {
  readonly start: number;
  readonly end: number;
}

export interface CommandChange extends ChangeOf<'command', CommandOutcome>, Omit<CommandOptions, 'kind'> {
  readonly command: Command;
}

/** A step that runs a program or a script. A rollback cannot undo it. */
export function runCommand(
  summary: string,
  command: Command,
  { kind = 'command', ...options }: CommandOptions = {},
): CommandChange {
  return { type: 'command', kind, summary, command, ...options };
}

/** Fails the task with `failure` and the program's own words, unless it succeeded. */
export function succeeded(output: CommandOutput, failure: string): CommandOutput {
  if (output.status === 0) return output;
  const { status, stdout, stderr } = output;
  throw new ModuleFailure(`${failure}: ${stderr.trim() || stdout.trim()}`, { rc: status, stdout, stderr });
}

export async function applyCommand(change: CommandChange, host: Host): Promise<CommandOutcome> {
  const { command, cwd, environment, keepPath, stdin, failure } = change;
  const now = (): number => (performance.timeOrigin + performance.now()) / 1000;
  const start = now();
  const runner = change.ignoresEnvironment ? host.with({ environment: {} }) : host;
  const output = await runner.run(command, { cwd, environment, keepPath, stdin: stdin && inputOf(stdin) });
  if (failure) succeeded(output, failure);
  else if (failure !== false && output.status !== 0) throw new HostError(change.summary, output);
  return { ...output, start, end: now() };
}
