// For what is read before the first connection, and for commands that make none. No task may come here.
import { readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { messageOf, UserError } from '../errors.ts';
import { unreadable } from './files.ts';
import { ACCOUNTS_FILE, namesUser, withHome } from './paths.ts';

/** Runs a file system call, turning its failure into an error for the user. */
export function reading<T>(path: string, call: () => T): T {
  try {
    return call();
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** What is at a path, following links; nothing if the path leads nowhere. */
export function statPathSync(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOTDIR' || code === 'ENAMETOOLONG' || code === 'ERR_INVALID_ARG_VALUE') return undefined;
    throw new UserError(`${path} cannot be read: ${messageOf(error)}`, { cause: error });
  }
}

/** A folder's entries in Ansible's order, without the hidden ones. */
export function visibleEntriesSync(folder: string): string[] {
  return reading(folder, () => readdirSync(folder))
    .filter((name) => !name.startsWith('.'))
    .sort();
}

export function expandUserSync(path: string, environment: NodeJS.ProcessEnv): string {
  const accounts = namesUser(path) && statPathSync(ACCOUNTS_FILE) ? readFileSync(ACCOUNTS_FILE, 'utf8') : '';
  return withHome(path, accounts, environment);
}
