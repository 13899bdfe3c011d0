import { readFile } from 'node:fs/promises';
import { delimiter } from 'node:path';
import { runProgram } from '../controller/program.ts';
import { UserError } from '../errors.ts';
import { findProgram, handingTo } from './programs.ts';

/** Where plugins are looked for. Left to itself, `ansible-inventory` would not look beside the playbook. */
interface PluginPlaces {
  readonly collections: readonly string[];
  readonly plugins: readonly string[];
}

/** Has the user's `ansible-inventory` read a source. Earlier ones are given too, for `constructed` and the like. */
export async function exportWithAnsible(
  source: string,
  earlier: readonly string[],
  found: PluginPlaces,
): Promise<string> {
  const program = await findProgram('ansible-inventory');
  if (!program) {
    throw new UserError(`The inventory ${source} needs a plugin, and ansible-inventory is not on PATH.`, {
      hint: "Install Ansible, or save the plugin's hosts with 'ansible-inventory --list --export --yaml' elsewhere.",
    });
  }
  const environment: Record<string, string> = {
    ...handingTo(program),
    // By default, a source that its plugin fails on is only a warning, and leaves its hosts out.
    ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED: '1',
    ANSIBLE_VERBOSITY: '0',
    ...(found.collections.length > 0 && { ANSIBLE_COLLECTIONS_PATH: found.collections.join(delimiter) }),
    ANSIBLE_INVENTORY_PLUGINS: found.plugins.join(delimiter),
  };
  // group_vars and host_vars are read here, where they keep their precedence and the run's vault passwords apply.
  if (!(await readFile(source, 'utf8')).includes('use_vars_plugins')) environment.ANSIBLE_VARS_ENABLED = '';
  const argv = [program, '--list', '--export', ...[...earlier, source].map((path) => `--inventory=${path}`)];
  return (await runProgram(argv, { role: 'The program', environment })).stdout.toString();
}
