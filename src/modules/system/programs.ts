import type { Command, CommandOutput, Observer } from '../../host/contract.ts';
import { scriptOf, textOutput } from '../../host/shell.ts';
import { sh } from '../../transport/script.ts';
import { type CommandChange, type CommandOptions, runCommand } from '../changes/command.ts';

/** We read these programs' output, so it must not be translated. */
export const UNTRANSLATED = { LC_ALL: 'C', LANGUAGE: 'C' };

/** Runs a quick program or script that only reads. */
export async function ask(host: Observer, command: Command): Promise<CommandOutput> {
  return textOutput(await host.query(scriptOf(command)));
}

export async function hasProgram(host: Observer, name: string): Promise<boolean> {
  return (await host.query(sh`command -v ${name}`)).status === 0;
}

export interface ProgramStep extends Pick<CommandOptions, 'stdin'> {
  /** Reads on from "Unable to": `start service kubelet`. */
  readonly summary: string;
  readonly argv: Command;
  /** The state that the program changes, for `--diff`. */
  readonly states?: { readonly subject: string; readonly before: string; readonly after: string };
}

/** A change that one administration program makes. */
export function programChange({ summary, argv, states, ...options }: ProgramStep): CommandChange {
  return runCommand(summary, argv, {
    ...options,
    kind: 'system',
    diff: states && { subject: states.subject, before: `${states.before}\n`, after: `${states.after}\n` },
    failure: `Unable to ${summary}`,
  });
}

/** Command-line flags: `true` gives the flag alone, text and numbers follow it, and the rest are left out. */
export function flags(values: Readonly<Record<string, string | number | boolean | undefined>>): string[] {
  return Object.entries(values).flatMap(([flag, value]) => {
    if (value === undefined || value === false) return [];
    return value === true ? [flag] : [flag, String(value)];
  });
}
