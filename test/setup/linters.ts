import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { $ } from 'zx';
import { linkIntoTools, toolsFolder, versionedName } from '../lab/tools.ts';
import { installDebianPackages } from './debian.ts';
import { LINTERS } from './requirements.ts';

/** Installs what `.ci/lint` runs. Those from PyPI share a virtual environment. */
export async function installLinters(): Promise<void> {
  await installDebianPackages(LINTERS.debian);
  const environment = join(toolsFolder, versionedName('linters', LINTERS.pypi));
  const complete = join(environment, 'complete');
  if (!existsSync(complete)) {
    console.log(`Installing from PyPI into ${environment}: ${LINTERS.pypi.join(' ')}`);
    rmSync(environment, { recursive: true, force: true });
    await $({ quiet: true })`/usr/bin/python3 -m venv ${environment}
      ${environment}/bin/pip install --quiet --no-compile ${LINTERS.pypi} </dev/null
      touch ${complete}`;
  }
  linkIntoTools(join(environment, 'bin'), ['ansible-lint', 'mypy', 'ruff']);
}
