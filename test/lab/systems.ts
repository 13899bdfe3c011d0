// The systems that a host can have.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DEBIAN_13_PACKAGES } from '../setup/requirements.ts';
import { toolsFolder, versionedName } from './tools.ts';

export const SYSTEMS = ['machine', 'debian13', 'debian13-uutils'] as const;
export type SystemName = (typeof SYSTEMS)[number];

export const debian13Folder: string = join(toolsFolder, versionedName('debian13', DEBIAN_13_PACKAGES));

/** The system of hosts that ask for none. */
export function defaultSystem(): SystemName {
  const name = process.env.LAB_SYSTEM || 'machine';
  const system = SYSTEMS.find((candidate) => candidate === name);
  if (!system) throw new Error(`LAB_SYSTEM is "${name}", but must be one of ${SYSTEMS.join(', ')}`);
  return system;
}

/** The system's root folder, and the folders that lie over it. */
export function systemFolders(system: SystemName): { root: string; overlays: string[] } {
  if (system === 'machine') return { root: '/', overlays: [] };
  if (!existsSync(debian13Folder)) throw new Error('Debian 13 is not installed. Run "npm run setup" to install it.');
  const overlays = system === 'debian13-uutils' ? [join(debian13Folder, 'uutils')] : [];
  return { root: join(debian13Folder, 'root'), overlays };
}
