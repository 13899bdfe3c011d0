import { Command, CommanderError } from 'commander';
import { EXIT } from '../../engine/exit-codes.ts';
import { UserError } from '../../errors.ts';
import { asksForSignatures } from '../../playbook/galaxy/signatures.ts';
import { readSettings } from '../../playbook/settings.ts';
import { checkArguments } from '../arguments.ts';
import { addVaultCommands } from '../commands/vault.ts';
import { perform } from '../perform.ts';
import { declareConfig } from './config.ts';
import { declareGalaxy } from './galaxy.ts';
import { type HandedName, handOver } from './hand-over.ts';
import { declareInventory } from './inventory.ts';
import type { ShimName } from './names.ts';
import { declareAdHoc, declarePlaybook } from './playing.ts';
import { printVersion } from './version.ts';

const DECLARATIONS: Readonly<Record<ShimName, (program: Command) => void>> = {
  ansible: declareAdHoc,
  'ansible-config': declareConfig,
  'ansible-galaxy': declareGalaxy,
  'ansible-inventory': declareInventory,
  'ansible-playbook': declarePlaybook,
  'ansible-vault': addVaultCommands,
};
const UNKNOWN = /^commander\.(unknownOption|unknownCommand)$/;

/** Each of Ansible's commands takes `-v`, which tools add freely. Where nothing is played, it has nothing more to show. */
function addVerbosity(command: Command): void {
  if (!command.options.some(({ short }) => short === '-v')) command.option('-v, --verbose', 'shows nothing more');
  for (const sub of command.commands) addVerbosity(sub);
}

function programFor(name: ShimName): Command {
  const program = new Command(name)
    .description(`Stands in for Ansible's ${name}. This is deployctl.`)
    .enablePositionalOptions()
    .configureOutput({ outputError: () => {} })
    .exitOverride()
    .option('--version', "print the version, in Ansible's form")
    .on('option:version', () => {
      throw new CommanderError(EXIT.ok, 'version', '');
    });
  DECLARATIONS[name](program);
  addVerbosity(program);
  return program;
}

/** What becomes of a command line that no action has taken. */
async function conclude(name: ShimName, args: readonly string[], ending: CommanderError): Promise<number | undefined> {
  if (ending.code === 'version') return printVersion(name);
  if (ending.exitCode === EXIT.ok) return EXIT.ok;
  const mayHandOver = name !== 'ansible' && name !== 'ansible-playbook' && UNKNOWN.test(ending.code);
  const exitCode = mayHandOver ? await handOver(name, args) : undefined;
  if (exitCode !== undefined) return exitCode;
  const hint = mayHandOver ? `\nThis is deployctl, and there is no ${name} of Ansible's on PATH to hand that to.` : '';
  if (ending.code !== 'commander.help') process.stderr.write(`${name}: ${ending.message}${hint}\n`);
  return EXIT.usage;
}

/** Only Ansible knows all of its settings and those of its plugins, and only it checks signatures. */
function isAnsiblesWork(name: ShimName, args: readonly string[]): name is HandedName {
  if (args.includes('--version')) return false;
  if (name === 'ansible-galaxy') return args.includes('install') && asksForSignatures(readSettings());
  return name === 'ansible-config';
}

export async function runShim([given = '', ...args]: readonly string[]): Promise<void> {
  if (!Object.hasOwn(DECLARATIONS, given))
    return perform(() => Promise.reject(new UserError(`deployctl does not stand in for '${given}'.`)));
  const name = given as ShimName;
  const program = programFor(name);
  try {
    if (isAnsiblesWork(name, args)) process.exitCode = await handOver(name, args);
    if (process.exitCode === undefined) await program.parseAsync(checkArguments(args, program), { from: 'user' });
    // Ansible's have no exit code of their own for a file that they cannot read.
    if (/-(vault|galaxy)$/.test(name) && process.exitCode === EXIT.unparsable) process.exitCode = EXIT.error;
  } catch (error) {
    await perform(() => (error instanceof CommanderError ? conclude(name, args, error) : Promise.reject(error)));
  }
}
