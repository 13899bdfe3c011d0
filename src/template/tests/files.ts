import type { Stats } from 'node:fs';
import { readControllerFile, statIfReachable } from '../../controller/files.ts';
import { wait } from '../../controller/suspension.ts';
import { UserError } from '../../errors.ts';
import { isVaultFile } from '../../formats/vault.ts';
import { asText, REQUIRED } from '../../values/callable.ts';
import { aliases, define, type FunctionTable } from '../filters/define.ts';
import { ofPath } from '../filters/paths.ts';

const statOf = (path: string, followsLinks = true): Stats | undefined =>
  wait(() => statIfReachable(path, followsLinks), 'read');

const isVaulted = (path: string): boolean =>
  isVaultFile(wait(({ signal }) => readControllerFile(path, signal), 'read'));

function existing(path: string): Stats {
  const stats = statOf(path);
  if (!stats) throw new UserError(`${path} does not exist on the controller`);
  return stats;
}

function isSameFile(a: Stats, b: Stats): boolean {
  return a.dev === b.dev && a.ino === b.ino;
}

function isMountPoint(path: string): boolean {
  const [own, parent] = [statOf(path, false), statOf(`${path}/..`)];
  if (!own || !parent || own.isSymbolicLink()) return false;
  return own.dev !== parent.dev || own.ino === parent.ino;
}

export const fileTests: FunctionTable = {
  ...aliases(
    ['abs', 'is_abs'],
    ofPath((path) => path.startsWith('/')),
  ),
  ...aliases(
    ['directory', 'is_dir'],
    ofPath((path) => statOf(path)?.isDirectory() ?? false),
  ),
  ...aliases(
    ['file', 'is_file'],
    ofPath((path) => statOf(path)?.isFile() ?? false),
  ),
  ...aliases(
    ['link', 'is_link'],
    ofPath((path) => statOf(path, false)?.isSymbolicLink() ?? false),
  ),
  ...aliases(['mount', 'is_mount'], ofPath(isMountPoint)),
  ...aliases(
    ['same_file', 'is_same_file'],
    define({ f2: REQUIRED }, (input, { f2 }) =>
      isSameFile(existing(asText(input, 'the path')), existing(asText(f2, 'the path'))),
    ),
  ),
  exists: ofPath((path) => statOf(path) !== undefined),
  link_exists: ofPath((path) => statOf(path, false) !== undefined),
  vaulted_file: ofPath((path) => existing(path).isFile() && isVaulted(path)),
};
