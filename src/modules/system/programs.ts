import { type CommandChange, runCommand } from '../../host/changes/command.ts';
import type { CommandOutput, Host, RunOptions } from '../../host/contract.ts';
import { textOutput } from '../../host/shell.ts';
import { commandLine } from '../../transport/quote.ts';
import { ModuleFailure } from '../contract.ts';

/** We read these programs' output, so it must not be translated. */
export const UNTRANSLATED = { LC_ALL: 'C', LANGUAGE: 'C' };

/** Runs a program that only reads. */
export async function ask(host: Host, argv: readonly string[]): Promise<CommandOutput> {
  return textOutput(await host.query(`exec ${commandLine(argv)}`));
}

/** Fails the task with `failure` and the program's own words, unless it succeeded. */
export function succeeded(output: CommandOutput, failure: string): CommandOutput {
  if (output.status === 0) return output;
  const { status, stdout, stderr } = output;
  throw new ModuleFailure(`${failure}: ${stderr.trim() || stdout.trim()}`, { rc: status, stdout, stderr });
}

export interface ProgramStep extends RunOptions {
  /** Reads on from "Unable to": `start service kubelet`. */
  readonly summary: string;
  /** A program and its arguments, or shell code. */
  readonly argv: readonly string[] | string;
  /** The state that the program changes, for `--diff`. */
  readonly states?: { readonly subject: string; readonly before: string; readonly after: string };
}

/** A change that one administration program makes. */
export function programChange({ summary, argv, states, ...options }: ProgramStep): CommandChange {
  return runCommand(summary, argv, {
    ...options,
    kind: 'system',
    diff: () => states && { subject: states.subject, before: `${states.before}\n`, after: `${states.after}\n` },
    judge: (output) => succeeded(output, `Unable to ${summary}`),
  });
}

/** Command-line flags: `true` gives the flag alone, text and numbers follow it, and the rest are left out. */
export function flags(values: Readonly<Record<string, string | number | boolean | undefined>>): string[] {
  return Object.entries(values).flatMap(([flag, value]) => {
    if (value === undefined || value === false) return [];
    return value === true ? [flag] : [flag, String(value)];
  });
}
