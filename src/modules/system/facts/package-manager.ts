import type { Observer } from '../../../host/contract.ts';
import { packageManager, packageManagerOf } from './distribution.ts';
import { querySurvey } from './survey.ts';

/** By connection rather than from the task's variables, which describe another host when the task is delegated. */
const known = new WeakMap<object, string>();

export function notePackageManager(host: Observer, name: string): void {
  known.set(host.connectionKey, name);
}

/** The host's `pkg_mgr` fact. It costs a request only if this run has not gathered it. */
export async function findPackageManager(host: Observer): Promise<string> {
  const name = known.get(host.connectionKey) ?? packageManagerOf(await querySurvey(host, packageManager.needs));
  notePackageManager(host, name);
  return name;
}
