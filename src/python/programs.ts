import { access, constants, open } from 'node:fs/promises';
import { delimiter, resolve } from 'node:path';
import { firstPath, isFile } from '../controller/files.ts';
import { UserError } from '../errors.ts';

/** How every file that `deployctl shims` has written begins. Later versions must still know it. */
export const SHIM_START = '#!/bin/sh\n# A shim of deployctl.';
/** Names the program of Ansible's that this process descends from. */
const HANDED_TO = 'DEPLOYCTL_HANDED_TO';

export async function isShim(path: string): Promise<boolean> {
  const file = (await isFile(path)) && (await open(path).catch(() => undefined));
  if (!file) return false;
  const { buffer } = await file.read(Buffer.alloc(SHIM_START.length)).finally(() => file.close());
  return buffer.toString() === SHIM_START;
}

async function isProgram(path: string): Promise<boolean> {
  const mayRun = await access(path, constants.X_OK).then(
    () => isFile(path),
    () => false,
  );
  return mayRun && !(await isShim(path));
}

/** Passes over deployctl's own shims. */
export function findProgram(name: string, searchPath: string = process.env.PATH ?? ''): Promise<string | undefined> {
  return firstPath(
    searchPath.split(delimiter).map((folder) => resolve(folder, name)),
    isProgram,
  );
}

/** What to add to the environment of a program of Ansible's. It may be a wrapper that leads back to a shim. */
export function handingTo(program: string): Record<string, string> {
  if (process.env[HANDED_TO] !== program) return { [HANDED_TO]: program };
  throw new UserError(`${program} leads back to a shim of deployctl.`, {
    hint: "Put the folder of Ansible's own programs on PATH, right after that of the shims.",
  });
}
