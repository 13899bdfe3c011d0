import { randomUUID } from 'node:crypto';
import { lstatSync } from 'node:fs';
import { chmod, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { filterPaths } from '../../controller/files.ts';
import { UserError } from '../../errors.ts';
import { packageRoot } from '../../package-root.ts';
import { isShim, SHIM_START } from '../../python/programs.ts';
import { sh } from '../../transport/script.ts';
import { SHIM_FLAG, SHIM_NAMES } from './names.ts';

/** With whole paths, since tools call it with a PATH of their own. */
function shimText(name: string): string {
  const [node, launcher] = [process.execPath, join(packageRoot, 'src/launch/cli.mjs')];
  const moved = `${name}: Node or deployctl has moved since this shim was written. Write the shims again: deployctl shims`;
  const call = sh`[ -x ${node} ] && [ -f ${launcher} ] && exec ${[node, launcher, SHIM_FLAG, name]} "$@"
printf '%s %s\n' ${moved} "$(dirname "$0")" >&2
exit 127`;
  return `${SHIM_START} 'deployctl shims' writes it anew.\n${call.code}\n`;
}

/** A job may be starting the old one at this moment. */
async function replaceProgram(path: string, text: string): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  try {
    await writeFile(draft, text, { flag: 'wx' });
    await chmod(draft, 0o755);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

async function isForeign(path: string): Promise<boolean> {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined && !(await isShim(path));
}

export async function writeShims(given: string): Promise<undefined> {
  if (given === '') throw new UserError('The folder was given an empty name.', { hint: 'Is a shell variable unset?' });
  const folder = resolve(given);
  if (folder.includes(delimiter)) throw new UserError(`${folder} cannot be on PATH, as it has a '${delimiter}'.`);
  await mkdir(folder, { recursive: true }).catch((cause: Error) => {
    throw new UserError(`The folder ${folder} cannot be made: ${cause.message}`, { cause });
  });
  const paths = SHIM_NAMES.map((name) => join(folder, name));
  const foreign = await filterPaths(paths, isForeign);
  if (foreign.length > 0)
    throw new UserError(`Nothing was written, since these are not shims of deployctl: ${foreign.join(', ')}`, {
      hint: "Give the shims a folder of their own, and put it before Ansible's on PATH.",
    });
  for (const name of SHIM_NAMES) await replaceProgram(join(folder, name), shimText(name));
  process.stdout.write(`Wrote ${SHIM_NAMES.join(', ')}. To use them:\n  ${sh`export PATH=${folder}:"$PATH"`.code}\n`);
}
