import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { EXIT } from '../engine/exit-codes.ts';
import { checkArguments } from './arguments.ts';
import { registerCollection } from './commands/collection.ts';
import { registerCompat } from './commands/compat.ts';
import { registerCompletion } from './commands/completion.ts';
import { registerDoc } from './commands/doc.ts';
import { registerDoctor } from './commands/doctor.ts';
import { registerExec } from './commands/exec.ts';
import { registerExplain } from './commands/explain.ts';
import { registerInit } from './commands/init.ts';
import { registerInventory } from './commands/inventory.ts';
import { registerPlan } from './commands/plan.ts';
import { registerRender } from './commands/render.ts';
import { registerRepair } from './commands/repair.ts';
import { registerReport } from './commands/report.ts';
import { registerRole } from './commands/role.ts';
import { registerRollback } from './commands/rollback.ts';
import { registerRun } from './commands/run.ts';
import { registerRuns } from './commands/runs.ts';
import { registerShims } from './commands/shims.ts';
import { registerVault } from './commands/vault.ts';
import { SHIM_FLAG } from './shims/names.ts';
import { watchStandardStreams } from './standard-streams.ts';

watchStandardStreams();

const program = new Command('deployctl')
  .description('Play Ansible content over SSH, with no Python on the hosts.')
  .version(manifest.version, '--version')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.ok : EXIT.usage));

registerRun(program);
registerPlan(program);
registerExec(program);
registerExplain(program);
registerRender(program);
registerDoctor(program);
registerRepair(program);
registerRuns(program);
registerReport(program);
registerRollback(program);
registerCompat(program);
registerInventory(program);
registerVault(program);
registerCollection(program);
registerRole(program);
registerShims(program);
registerInit(program);
registerDoc(program);
registerCompletion(program);

async function main(args: readonly string[]): Promise<unknown> {
  if (args[0] === SHIM_FLAG) return (await import('./shims/main.ts')).runShim(args.slice(1));
  checkArguments(args, program);
  return program.parseAsync();
}

export const finished: Promise<unknown> = main(process.argv.slice(2));
