// Finds the programs that tests and the lab need.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

export const toolsFolder: string = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'deployctl', 'tools');

/** Holds a link to each program that set-up installed because PATH had none that fits. */
export const toolsBin: string = join(toolsFolder, 'bin');

/** Each link is replaced in one step, because a running test may be using it. */
export function linkIntoTools(folder: string, programs: string[]): void {
  mkdirSync(toolsBin, { recursive: true });
  for (const program of programs) {
    const partial = join(toolsBin, `.${program}`);
    rmSync(partial, { force: true });
    symlinkSync(join(folder, program), partial);
    renameSync(partial, join(toolsBin, program));
  }
}

/** A folder name that changes with what the folder is made from, so that nothing stale is taken from the cache. */
export function versionedName(name: string, ingredients: string[]): string {
  return `${name}-${createHash('sha256').update(ingredients.join('\n')).digest('hex').slice(0, 8)}`;
}

export function pathWithTools(): string {
  return [...new Set([toolsBin, ...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'])].join(delimiter);
}

export function findProgram(name: string): string | undefined {
  const candidates = pathWithTools()
    .split(delimiter)
    .map((folder) => join(folder, name));
  return candidates.find((candidate) => existsSync(candidate));
}

export function requireProgram(name: string): string {
  const path = findProgram(name);
  if (!path) throw new Error(`${name} is not on PATH. Run "npm run setup" to install it.`);
  return path;
}

/** As Go and container images name it. */
export const architecture: string = process.arch === 'x64' ? 'amd64' : process.arch;
