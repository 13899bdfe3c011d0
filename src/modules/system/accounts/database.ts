import type { Host } from '../../../host/contract.ts';
import { sh } from '../../../transport/quote.ts';
import { ModuleFailure } from '../../contract.ts';
import { querySections } from '../sections.ts';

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

/** Shell code that prints an entry by name or number. A BusyBox host may have no `getent`, and musl's knows no shadow. */
export function entryScript(database: 'passwd' | 'group' | 'shadow', key: string): string {
  const match = database === 'shadow' ? '$1 == ENVIRON["key"]' : '$1 == ENVIRON["key"] || $3 == ENVIRON["key"]';
  return sh`getent ${database} -- ${key} || key=${key} awk -F: ${match} /etc/${database}`;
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

export async function findAccount(host: Host, name: string): Promise<Account | undefined> {
  return parseAccount((await querySections(host, { entry: entryScript('passwd', name) })).entry);
}

export async function findGroup(host: Host, name: string): Promise<Group | undefined> {
  return parseGroup((await querySections(host, { entry: entryScript('group', name) })).entry);
}

/** Without the shadow suite, BusyBox's smaller programs manage accounts. */
export async function hasShadowSuite(host: Host): Promise<boolean> {
  return (await querySections(host, { path: 'command -v useradd' })).path !== '';
}

/** Refuses what BusyBox's account programs have no way to do. */
export function refuseOnBusyBox(wanted: Readonly<Record<string, unknown>>): void {
  const names = Object.keys(wanted).filter((name) => wanted[name] !== undefined && wanted[name] !== false);
  if (names.length === 0) return;
  throw new ModuleFailure(`BusyBox cannot set ${names.join(', ')}.`, {}, 'Install the shadow package on the host.');
}
