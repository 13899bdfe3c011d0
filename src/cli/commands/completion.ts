import { Argument, type Command } from 'commander';
import type { Shell } from '../completion.ts';
import { addOutputOptions, type OutputFlags } from '../output-options.ts';
import { perform } from '../perform.ts';
import { tolerateHostOptions } from '../run-options.ts';

const EXAMPLES = `
Examples:
  source <(deployctl completion bash)     # in ~/.bashrc
  source <(deployctl completion zsh)      # in ~/.zshrc, after compinit
  deployctl completion fish > ~/.config/fish/completions/deployctl.fish`;

export function registerCompletion(program: Command): void {
  const command = program
    .command('completion')
    .summary('print a script that completes commands and flags')
    .description("Print a script with which a shell completes deployctl's commands, flags and their choices.")
    .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']));
  addOutputOptions(tolerateHostOptions(command))
    .addHelpText('after', EXAMPLES)
    .action((shell: Shell, flags: OutputFlags) =>
      perform(
        async (secrets) => (await import('../completion.ts')).completionCommand(program, shell, flags, secrets),
        flags,
      ),
    );
}
