import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { $ } from 'zx';
import { toolsFolder, versionedName } from '../lab/tools.ts';
import { withSetUpLock } from './lock.ts';

/** Installs packages in an environment that is never on PATH, and gives the folder of its programs. */
export async function installFromPypi(name: string, requirements: string[], python: string): Promise<string> {
  const environment = join(toolsFolder, versionedName(name, requirements));
  const complete = join(environment, 'complete');
  await withSetUpLock(async () => {
    if (existsSync(complete)) return;
    console.log(`Installing from PyPI into ${environment}: ${requirements.join(' ')}`);
    rmSync(environment, { recursive: true, force: true });
    await $({ quiet: true })`${python} -m venv ${environment}
      ${environment}/bin/pip install --quiet --no-compile ${requirements} </dev/null
      touch ${complete}`;
  });
  return join(environment, 'bin');
}
