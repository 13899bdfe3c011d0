import type { Host } from '../../../host/contract.ts';
import type { Connection } from '../../../transport/contract.ts';
import { packageManager, packageManagerOf } from './distribution.ts';
import { querySurvey } from './survey.ts';

/** By connection rather than from the task's variables, which describe another host when the task is delegated. */
const known = new WeakMap<Connection, string>();

export function notePackageManager(host: Host, name: string): void {
  known.set(host.access.connection, name);
}

/** The host's `pkg_mgr` fact. It costs a request only if this run has not gathered it. */
export async function findPackageManager(host: Host): Promise<string> {
  const name = known.get(host.access.connection) ?? packageManagerOf(await querySurvey(host, packageManager.needs));
  notePackageManager(host, name);
  return name;
}
