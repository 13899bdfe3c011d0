import type { Command } from 'commander';
import { addOutputOptions, type OutputFlags } from '../output-options.ts';
import { perform } from '../perform.ts';
import { tolerateHostOptions } from '../run-options.ts';

const EXAMPLES = `
Examples:
  deployctl doc
  deployctl doc mount
  deployctl doc kubernetes.core.k8s --json`;

export function registerDoc(program: Command): void {
  const command = program
    .command('doc')
    .summary('describe the built-in modules')
    .description("List the built-in modules, or show one module's parameters and return values.")
    .argument('[module]', 'a short or full name');
  addOutputOptions(tolerateHostOptions(command))
    .addHelpText('after', EXAMPLES)
    .action((name: string | undefined, flags: OutputFlags) =>
      perform(async (secrets) => (await import('../doc.ts')).docCommand(name, flags, secrets), flags),
    );
}
