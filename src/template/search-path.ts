import { isAbsolute, join, resolve } from 'node:path';
import { UserError } from '../errors.ts';
import { firstPath, statIfReachable } from '../controller/files.ts';
import { expandUser } from '../controller/paths.ts';
import { wait } from '../controller/suspension.ts';

/** The folders in which a task's relative paths are looked for, nearest first. */
export class SearchPath {
  constructor(readonly folders: readonly string[]) {}

  get playbookFolder(): string {
    return this.folders.at(-1) ?? process.cwd();
  }

  /** For a file that need not exist yet. */
  fromPlaybook(name: string): string {
    return resolve(this.playbookFolder, expandUser(name));
  }

  candidates(folder: string, name: string): string[] {
    if (isAbsolute(expandUser(name))) return [expandUser(name)];
    const inFolder = name.split('/')[0] === folder ? [] : [join(folder, name)];
    return [...new Set(this.folders.flatMap((base) => [...inFolder, name].map((path) => join(base, path))))];
  }

  find(folder: string, name: string): string | undefined {
    return name === '' ? undefined : wait(() => firstPath(this.candidates(folder, name), statIfReachable), 'read');
  }

  require(folder: string, name: string): string {
    const path = this.find(folder, name);
    if (path !== undefined) return path;
    throw new UserError(`Could not find or access '${name}' on the controller`, {
      hint: `Searched in: ${this.candidates(folder, name).join(', ')}`,
    });
  }
}
