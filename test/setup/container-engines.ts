import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { $ } from 'zx';
import { toolsFolder } from '../lab/tools.ts';
import { CONTAINER_ENGINE_PACKAGES } from './requirements.ts';

/** What a lab host must have laid over its root to run Docker and Podman. */
export const containerEnginesFolder: string = join(toolsFolder, 'container-engines');

/** Unpacked and not installed, so that the machine gets no daemon and keeps a Docker of its own. */
export async function unpackContainerEngines(): Promise<void> {
  if (existsSync(containerEnginesFolder)) return;
  console.log(`Unpacking into ${containerEnginesFolder}: ${CONTAINER_ENGINE_PACKAGES.join(' ')}`);
  const draft = `${containerEnginesFolder}.draft`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(join(draft, 'partial'), { recursive: true });
  const run = $({ quiet: true, cwd: draft });
  const apt = ['apt-get', '--quiet', '--yes', '--option=Debug::NoLocking=1', `--option=Dir::Cache::archives=${draft}`];
  await run`apt-get --quiet update`.nothrow();
  await run`${apt} install --download-only --no-install-recommends ${CONTAINER_ENGINE_PACKAGES} </dev/null`;
  mkdirSync(join(draft, 'root'));
  for (const file of readdirSync(draft)) if (file.endsWith('.deb')) await run`dpkg-deb --extract ${file} root`;
  renameSync(join(draft, 'root'), containerEnginesFolder);
  rmSync(draft, { recursive: true });
}
