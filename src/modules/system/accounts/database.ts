import type { Observer } from '../../../host/contract.ts';
import { ShellLibrary } from '../../../transport/script.ts';
import { ModuleFailure } from '../../contract.ts';
import { ask, hasProgram } from '../programs.ts';

export const accountsLibrary = new ShellLibrary('modules/system/accounts/accounts.sh');

export interface Account {
  readonly name: string;
  readonly uid: number;
  readonly gid: number;
  readonly comment: string;
  readonly home: string;
  readonly shell: string;
}

export interface Group {
  readonly name: string;
  readonly gid: number;
  readonly members: readonly string[];
}

/** By name or number; empty if there is none. */
export async function findEntry(host: Observer, database: 'passwd' | 'group' | 'shadow', key: string): Promise<string> {
  return (await ask(host, accountsLibrary.call('dc_account_entry', database, key))).stdout;
}

export function fieldsOf(entry: string): string[] {
  return entry.split('\n')[0]?.split(':') ?? [];
}

export function parseAccount(entry: string): Account | undefined {
  const [name, , uid, gid, comment = '', home = '', shell = ''] = fieldsOf(entry);
  return name ? { name, uid: Number(uid), gid: Number(gid), comment, home, shell } : undefined;
}

export function parseGroup(entry: string): Group | undefined {
  const [name, , gid, members] = fieldsOf(entry);
  return name ? { name, gid: Number(gid), members: members ? members.split(',') : [] } : undefined;
}

export async function findAccount(host: Observer, name: string): Promise<Account | undefined> {
  return parseAccount(await findEntry(host, 'passwd', name));
}

export async function findGroup(host: Observer, name: string): Promise<Group | undefined> {
  return parseGroup(await findEntry(host, 'group', name));
}

/** Without the shadow suite, BusyBox's smaller programs manage accounts. */
export function hasShadowSuite(host: Observer): Promise<boolean> {
  return hasProgram(host, 'useradd');
}

/** Refuses what BusyBox's account programs have no way to do. */
export function refuseOnBusyBox(wanted: Readonly<Record<string, unknown>>): void {
  const names = Object.keys(wanted).filter((name) => wanted[name] !== undefined && wanted[name] !== false);
  if (names.length === 0) return;
  throw new ModuleFailure(`BusyBox cannot set ${names.join(', ')}.`, {}, 'Install the shadow package on the host.');
}
