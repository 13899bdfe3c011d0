import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { UserError } from '../errors.ts';

/** The folders in which a task's relative paths are looked for, nearest first. */
export class SearchPath {
  constructor(readonly folders: readonly string[]) {}

  candidates(folder: string, name: string): string[] {
    if (name === '~' || name.startsWith('~/')) return [join(homedir(), name.slice(1))];
    if (isAbsolute(name)) return [name];
    const inFolder = name.split('/')[0] === folder ? [] : [join(folder, name)];
    return [...new Set(this.folders.flatMap((base) => [...inFolder, name].map((path) => join(base, path))))];
  }

  find(folder: string, name: string): string | undefined {
    return name === '' ? undefined : this.candidates(folder, name).find((path) => existsSync(path));
  }

  require(folder: string, name: string): string {
    const path = this.find(folder, name);
    if (path !== undefined) return path;
    throw new UserError(`Could not find or access '${name}' on the controller`, {
      hint: `Searched in: ${this.candidates(folder, name).join(', ')}`,
    });
  }
}
