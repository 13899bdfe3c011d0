import { isAbsolute, join, resolve } from 'node:path';
import { firstPath, statIfReachable } from '../controller/files.ts';
import { expandUser, expandUserSuspending } from '../controller/paths.ts';
import { wait } from '../controller/suspension.ts';
import { UserError } from '../errors.ts';

/** The folders in which a task's relative paths are looked for, nearest first. */
export class SearchPath {
  constructor(readonly folders: readonly string[]) {}

  get playbookFolder(): string {
    return this.folders.at(-1) ?? process.cwd();
  }

  /** For a file that need not exist yet. */
  fromPlaybook(name: string): string {
    return resolve(this.playbookFolder, expandUserSuspending(name));
  }

  async candidates(folder: string, name: string): Promise<string[]> {
    const expanded = await expandUser(name);
    if (isAbsolute(expanded)) return [expanded];
    const inFolder = name.split('/')[0] === folder ? [] : [join(folder, name)];
    return [...new Set(this.folders.flatMap((base) => [...inFolder, name].map((path) => join(base, path))))];
  }

  find(folder: string, name: string): string | undefined {
    return name === ''
      ? undefined
      : wait(async () => firstPath(await this.candidates(folder, name), statIfReachable), 'read');
  }

  require(folder: string, name: string): string {
    const path = this.find(folder, name);
    if (path !== undefined) return path;
    throw new UserError(`Could not find or access '${name}' on the controller`, {
      hint: `Searched in: ${wait(() => this.candidates(folder, name)).join(', ')}`,
    });
  }
}
