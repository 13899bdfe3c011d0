import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { $ } from 'zx';
import { findProgram, linkIntoTools, toolsFolder } from '../lab/tools.ts';

/** Makes an environment from conda-forge, and links only `programs` into the tools folder, so it shadows no others. */
export async function installFromConda(environment: string, packages: string[], programs: string[]): Promise<void> {
  const conda = ['micromamba', 'mamba', 'conda'].map(findProgram).find(Boolean);
  if (!conda) throw new Error(`there is no micromamba, mamba or conda to install ${packages.join(' ')}`);

  const prefix = join(toolsFolder, environment);
  console.log(`Installing from conda-forge into ${prefix}: ${packages.join(' ')}`);
  rmSync(prefix, { recursive: true, force: true });
  const flags = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  const { ok, stderr } = await $({ quiet: true, nothrow: true })`${conda} create ${flags} ${packages} </dev/null`;
  if (!ok) throw new Error(`${conda} could not install ${packages.join(' ')}\n${stderr}`.trim());
  linkIntoTools(join(prefix, 'bin'), programs);
}
