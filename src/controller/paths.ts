import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { posix } from 'node:path';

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

export function expandUser(path: string, environment: NodeJS.ProcessEnv = process.env): string {
  const expanded = path.replace(/^~([^/]*)/, (written, user: string) => {
    const home = user === '' ? (environment.HOME ?? homedir()) : homeOf(user);
    return home?.replace(/\/+$/, '') ?? written;
  });
  return expanded === '' && path !== '' ? '/' : expanded;
}

/** The one blocking read here: of a small file on the root file system, and only for `~name`. */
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

function ifReachable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
