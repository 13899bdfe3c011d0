import { lstatSync, readFileSync, type Stats } from 'node:fs';
import { UserError } from '../../errors.ts';
import { asText, REQUIRED } from '../../values/callable.ts';
import { statIfReachable } from '../../values/paths.ts';
import { aliases, define, type FunctionTable } from '../filters/define.ts';
import { ofPath } from '../filters/paths.ts';

function existing(path: string): Stats {
  const stats = statIfReachable(path);
  if (!stats) throw new UserError(`${path} does not exist on the controller`);
  return stats;
}

function isSameFile(a: Stats, b: Stats): boolean {
  return a.dev === b.dev && a.ino === b.ino;
}

function isMountPoint(path: string): boolean {
  const [own, parent] = [statIfReachable(path, lstatSync), statIfReachable(`${path}/..`)];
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
    ofPath((path) => statIfReachable(path)?.isDirectory() ?? false),
  ),
  ...aliases(
    ['file', 'is_file'],
    ofPath((path) => statIfReachable(path)?.isFile() ?? false),
  ),
  ...aliases(
    ['link', 'is_link'],
    ofPath((path) => statIfReachable(path, lstatSync)?.isSymbolicLink() ?? false),
  ),
  ...aliases(['mount', 'is_mount'], ofPath(isMountPoint)),
  ...aliases(
    ['same_file', 'is_same_file'],
    define({ f2: REQUIRED }, (input, { f2 }) =>
      isSameFile(existing(asText(input, 'the path')), existing(asText(f2, 'the path'))),
    ),
  ),
  exists: ofPath((path) => statIfReachable(path) !== undefined),
  link_exists: ofPath((path) => statIfReachable(path, lstatSync) !== undefined),
  vaulted_file: ofPath((path) => existing(path).isFile() && readFileSync(path, 'latin1').startsWith('$ANSIBLE_VAULT')),
};
