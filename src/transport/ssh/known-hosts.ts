import { createHash, createHmac, randomBytes } from 'node:crypto';
import { access, appendFile, mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { sharedInTurn } from '../../controller/same-turn.ts';
import { matchesList } from './patterns.ts';

export interface KnownKey {
  readonly marker: string | undefined;
  readonly hosts: string;
  readonly type: string;
  readonly key: Buffer;
  readonly file: string;
  readonly line: number;
}

export const ENTRY = /^\s*(?:(@\S+)\s+)?([^#@\s]\S*)\s+(\S+)\s+([A-Za-z0-9+/]+=*)(?:\s|$)/;

/** Reads and extends known_hosts files. A file is read for each connection, since a task may have changed it. */
export class KnownHosts {
  private readonly parsed = new Map<string, { text: string; entries: KnownKey[] }>();

  /** Keys are added one at a time, and before any later look-up. */
  private adding: Promise<unknown> = Promise.resolve();

  /** `name` is a host name, or `[name]:port`. */
  async find(files: readonly string[], name: string): Promise<KnownKey[]> {
    await this.adding;
    const entries = await Promise.all(files.map((file) => this.entriesOf(file)));
    return entries.flat().filter(({ hosts }) => namesHost(hosts, name));
  }

  add(file: string, name: string, key: Buffer, hashed: boolean): Promise<void> {
    const line = `${hashed ? hashName(name, randomBytes(20)) : name} ${keyType(key)} ${key.toString('base64')}\n`;
    const added = this.adding.then(async () => {
      const text = await readOrEmpty(file);
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await appendFile(file, text === '' || text.endsWith('\n') ? line : `\n${line}`);
    });
    this.adding = added.catch(() => {});
    return added;
  }

  private async entriesOf(file: string): Promise<KnownKey[]> {
    const text = await readOrEmpty(file);
    const cached = this.parsed.get(file);
    if (cached?.text === text) return cached.entries;
    const entries = text.split('\n').flatMap((line, index) => {
      const [, marker, hosts, type = '', key = ''] = ENTRY.exec(line) ?? [];
      return hosts ? [{ marker, hosts, type, key: Buffer.from(key, 'base64'), file, line: index + 1 }] : [];
    });
    this.parsed.set(file, { text, entries });
    return entries;
  }
}

/** As for ssh, a file that cannot be read holds nothing. */
export const readOrEmpty = sharedInTurn((file: string) => readFile(file, 'utf8').catch(() => ''));

export function exists(file: string): Promise<boolean> {
  return access(file).then(
    () => true,
    () => false,
  );
}

export function namesHost(hosts: string, name: string): boolean {
  if (!hosts.startsWith('|1|')) return matchesList(name, hosts.toLowerCase().split(','));
  return hashName(name, Buffer.from(hosts.split('|')[2] ?? '', 'base64')) === hosts;
}

export function hashName(name: string, salt: Buffer): string {
  return `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(name).digest('base64')}`;
}

/** The type that a key in SSH's wire format starts with. */
export function keyType(key: Buffer): string {
  return key.toString('latin1', 4, 4 + key.readUInt32BE(0));
}

export function fingerprint(key: Buffer): string {
  return `${keyType(key)} SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
}
