// Finds the programs that tests and the lab need.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

export const toolsFolder: string = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'deployctl', 'tools');

/** Holds a link to each program that set-up installed because PATH had none that fits. */
export const toolsBin: string = join(toolsFolder, 'bin');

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
