import type { Command } from 'commander';
import { EXIT } from '../engine/exit-codes.ts';
import type { Secrets } from '../engine/secrets.ts';
import { nativeNames, shortName } from '../modules/registry.ts';
import { COMPLETION_SCRIPTS, type CommandOutline } from '../report/completion.ts';
import { jsonDocument } from '../report/json.ts';
import { standardScreen } from '../report/screen.ts';
import { jsonIndent, type OutputFlags, wantsJson } from './output-options.ts';

export type Shell = keyof typeof COMPLETION_SCRIPTS;

/** The command and all below it, as `--help` shows them. */
function outlines(command: Command, path: readonly string[]): CommandOutline[] {
  const help = command.createHelp();
  const modules = (placeholder: string): string[] =>
    /^module$|<module>/.test(placeholder) ? [...new Set(nativeNames().map(shortName))] : [];
  const own: CommandOutline = {
    path,
    subcommands: help
      .visibleCommands(command)
      .map((child) => ({ name: child.name(), summary: help.subcommandDescription(child) })),
    words: command.registeredArguments.flatMap((argument) => argument.argChoices ?? modules(argument.name())),
    flags: help.visibleOptions(command).map((option) => ({
      names: [option.short, option.long].filter((name) => name !== undefined),
      summary: option.description,
      choices: option.required ? (option.argChoices ?? modules(option.flags)) : undefined,
    })),
  };
  return [own, ...command.commands.flatMap((child) => outlines(child, [...path, child.name()]))];
}

export function completionCommand(program: Command, shell: Shell, flags: OutputFlags, secrets: Secrets): number {
  const script = COMPLETION_SCRIPTS[shell](outlines(program, []));
  standardScreen(secrets).print(
    wantsJson(flags) ? jsonDocument({ type: 'completion', shell, script }, jsonIndent(flags)) : script,
  );
  return EXIT.ok;
}
