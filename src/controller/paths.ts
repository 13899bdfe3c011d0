import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { posix } from 'node:path';
import { wait } from './suspension.ts';

// Python's `os.path` on the controller, where it differs from Node's `path`.

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function dirName(path: string): string {
  return path.slice(0, path.lastIndexOf('/') + 1).replace(/(?<=[^/])\/+$/, '');
}

/** An absolute part starts the path afresh, and nothing is normalised. */
export function joinPaths(parts: readonly string[]): string {
  return parts.reduce((path, part) => {
    if (part.startsWith('/')) return part;
    return path === '' || path.endsWith('/') ? path + part : `${path}/${part}`;
  }, '');
}

export function normalizePath(path: string): string {
  return (/^\/\/(?!\/)/.test(path) ? '/' : '') + posix.normalize(path).replace(/(?<=.)\/$/, '');
}

/** Whether `path` is `folder` or lies under it. Both must be normal. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

export const ACCOUNTS_FILE = '/etc/passwd';

/** Whether the path starts at the home of a named user, which only `ACCOUNTS_FILE` tells. */
export function namesUser(path: string): boolean {
  return /^~[^/]/.test(path);
}

/** `accounts` is the text of `ACCOUNTS_FILE`. */
export function withHome(path: string, accounts: string, environment: NodeJS.ProcessEnv = process.env): string {
  const homeOf = (user: string): string | undefined =>
    accounts
      .split('\n')
      .map((line) => line.split(':'))
      .find(([name]) => name === user)?.[5];
  const expanded = path.replace(/^~([^/]*)/, (written, user: string) => {
    const home = user === '' ? (environment.HOME ?? homedir()) : homeOf(user);
    return home?.replace(/\/+$/, '') ?? written;
  });
  return expanded === '' && path !== '' ? '/' : expanded;
}

export async function expandUser(path: string): Promise<string> {
  return withHome(path, namesUser(path) ? await readFile(ACCOUNTS_FILE, 'utf8').catch(() => '') : '');
}

/** The same for a template, which is suspended only if it must be. */
export function expandUserSuspending(path: string): string {
  return namesUser(path) ? wait(() => expandUser(path), 'read') : withHome(path, '');
}

/** Variables that are not set stay as they were written. */
export function expandVariables(text: string, environment: NodeJS.ProcessEnv = process.env): string {
  return text.replace(/\$(?:(\w+)|\{([^}]*)\})/g, (written, bare, braced) =>
    Object.hasOwn(environment, bare ?? braced) ? (environment[bare ?? braced] ?? written) : written,
  );
}
