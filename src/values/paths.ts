import { readdirSync, readFileSync, readlinkSync, type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { posix } from 'node:path';
import { globToRegExp } from './glob.ts';

// Python's `os.path` on the controller, where it differs from Node's `path`.

/** As the kernel, which gives up on a path after this many links. */
const MAX_LINKS = 40;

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

/** Follows the links that exist, and keeps the rest of the path as it is. */
export function realPath(path: string): string {
  const pending = joinPaths([process.cwd(), path]).split('/');
  let [resolved, links] = ['/', 0];
  for (let name = pending.shift(); name !== undefined; name = pending.shift()) {
    const next = posix.join(resolved, name);
    const target = links < MAX_LINKS ? ifReachable(() => readlinkSync(next)) : undefined;
    if (target === undefined) resolved = next;
    else {
      links++;
      pending.unshift(...target.split('/'));
      if (target.startsWith('/')) resolved = '/';
    }
  }
  return resolved;
}

export function expandUser(path: string, environment: NodeJS.ProcessEnv = process.env): string {
  const expanded = path.replace(/^~([^/]*)/, (written, user: string) => {
    const home = user === '' ? (environment.HOME ?? homedir()) : homeOf(user);
    return home?.replace(/\/+$/, '') ?? written;
  });
  return expanded === '' && path !== '' ? '/' : expanded;
}

function homeOf(user: string): string | undefined {
  const accounts = ifReachable(() => readFileSync('/etc/passwd', 'utf8'))?.split('\n');
  return accounts?.map((line) => line.split(':')).find(([name]) => name === user)?.[5];
}

/** Variables that are not set stay as they were written. */
export function expandVariables(text: string, environment: NodeJS.ProcessEnv = process.env): string {
  return text.replace(/\$(?:(\w+)|\{([^}]*)\})/g, (written, bare, braced) =>
    Object.hasOwn(environment, bare ?? braced) ? (environment[bare ?? braced] ?? written) : written,
  );
}

/** What `os.path`'s tests go by: a path that cannot be reached, for whatever reason, does not exist. */
export function statIfReachable(path: string, stat: (path: string) => Stats = statSync): Stats | undefined {
  return ifReachable(() => stat(path));
}

/** The files, and not folders, that match a pattern, in order of name. A wildcard does not match a leading dot. */
export function globFiles(pattern: string): string[] {
  let paths = [pattern.startsWith('/') ? '/' : ''];
  for (const part of pattern.split('/')) {
    paths = paths.flatMap((folder) => matchingNames(folder, part).map((name) => joinPaths([folder, name])));
  }
  return paths.filter((path) => statIfReachable(path)?.isFile());
}

function matchingNames(folder: string, part: string): string[] {
  if (!/[*?[]/.test(part)) return [part];
  const wanted = globToRegExp(part);
  const names = ifReachable(() => readdirSync(folder || '.')) ?? [];
  return names.filter((name) => wanted.test(name) && (part.startsWith('.') || !name.startsWith('.'))).sort();
}

function ifReachable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
