import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { pathExists } from '../../../controller/files.ts';
import { UserError } from '../../../errors.ts';
import { refuseCheckout } from '../placing.ts';
import { checkRoleName } from './requirements.ts';

const INSTALL_INFO = 'meta/.galaxy_install_info';

export interface InstalledRole {
  readonly name: string;
  readonly path: string;
  /** Empty if none was asked for. Absent if the role was not put there by an installer. */
  readonly version?: string;
}

/** The role's `meta/NAME.yml`, if it has one. */
export async function metaFile(role: string, name: 'main' | 'requirements'): Promise<string | undefined> {
  for (const suffix of ['yml', 'yaml']) {
    const path = join(role, 'meta', `${name}.${suffix}`);
    if (await pathExists(path)) return path;
  }
  return undefined;
}

export async function installedVersion(role: string): Promise<string | undefined> {
  try {
    // Read as text, so that 1.10 stays what it is.
    const { version = '' } = parse(await readFile(join(role, INSTALL_INFO), 'utf8'), { schema: 'failsafe' });
    return version === 'null' ? '' : String(version);
  } catch {
    return undefined;
  }
}

export async function writeInstallInfo(role: string, version: string): Promise<void> {
  const [weekday, day, month, year, time] = new Date().toUTCString().split(/,? /);
  const date = `${weekday} ${month} ${day?.replace(/^0/, ' ')} ${time} ${year}`;
  // The archive may have brought a link of this name.
  await rm(join(role, INSTALL_INFO), { force: true, recursive: true });
  await writeFile(join(role, INSTALL_INFO), stringify({ install_date: date, version }, { version: '1.1' }));
}

export async function installedRoles(folder: string): Promise<InstalledRole[]> {
  const roles: InstalledRole[] = [];
  for (const name of (await readdir(folder).catch(() => [])).sort()) {
    const path = join(folder, name);
    if (await metaFile(path, 'main')) roles.push({ name, path, version: await installedVersion(path) });
  }
  return roles;
}

/** What no flag replaces or removes: a folder that is no role, and a checkout that no installer made. */
export async function refuseOwnWork(path: string): Promise<void> {
  if ((await installedVersion(path)) !== undefined) return;
  refuseCheckout(path);
  const isEmpty = (await readdir(path).catch(() => undefined))?.length === 0;
  if (isEmpty || (await metaFile(path, 'main'))) return;
  throw new UserError(`${path} was not installed from a requirement, and has no meta/main.yml.`, {
    hint: 'Move or delete it yourself, or give the role another name.',
  });
}

/** False if there is no such role. A folder without a meta/main.yml is none, and of a link only the link goes. */
export async function removeRole(folder: string, name: string): Promise<boolean> {
  checkRoleName(name);
  if (!(await metaFile(join(folder, name), 'main'))) return false;
  await refuseOwnWork(join(folder, name));
  await rm(join(folder, name), { recursive: true });
  return true;
}
