import type { Command } from 'commander';
import { perform } from '../perform.ts';
import { addPreviewOptions } from '../preview-options.ts';
import type { RenderFlags } from '../render.ts';

const EXAMPLES = `
Examples:
  deployctl render templates/motd.j2 --host node1 -i inventory
  deployctl render roles/proxy/templates/haproxy.cfg.j2 --host node1 -i inventory --playbook site.yml`;

export function registerRender(program: Command): void {
  const command = program
    .command('render')
    .summary('print a template as a host would get it')
    .description('Print the bytes that the template module would write, without connecting. Cached facts are used.')
    .argument('<template>', 'a path, or a name in a templates folder')
    .requiredOption('--host <name>', 'the host whose variables are used')
    .option('--show-secrets', 'do not mask vaulted values');
  addPreviewOptions(command)
    .addHelpText('after', EXAMPLES)
    .action((name: string, flags: RenderFlags) =>
      perform(async (secrets) => (await import('../render.ts')).renderCommand(name, flags, secrets), flags),
    );
}
