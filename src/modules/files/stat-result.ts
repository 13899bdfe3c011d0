import type { PathFacts } from '../../host/contract.ts';
import { Exact, type PlainObject } from '../../values/plain.ts';
import type { Parameter } from '../contract.ts';

export const checksumAlgorithm = {
  type: 'str',
  default: 'sha1',
  choices: ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'],
  aliases: ['checksum', 'checksum_algo'],
  description: 'The kind of checksum.',
} as const satisfies Parameter;

const PERMISSIONS = ['xoth', 'woth', 'roth', 'xgrp', 'wgrp', 'rgrp', 'xusr', 'wusr', 'rusr'];

/** What both `stat` and `find` say of a path. */
export function statResult(path: string, facts: PathFacts): PlainObject {
  const { kind, mode } = facts;
  return {
    path,
    mode: mode.toString(8).padStart(4, '0'),
    isdir: kind === 'directory',
    ischr: kind === 'character',
    isblk: kind === 'block',
    isreg: kind === 'file',
    isfifo: kind === 'fifo',
    islnk: kind === 'link',
    issock: kind === 'socket',
    uid: facts.uid,
    gid: facts.gid,
    size: facts.size,
    inode: facts.inode,
    dev: facts.device,
    nlink: facts.links,
    atime: new Exact(facts.atime),
    mtime: new Exact(facts.mtime),
    ctime: new Exact(facts.ctime),
    ...Object.fromEntries(PERMISSIONS.map((name, bit) => [name, (mode & (1 << bit)) !== 0]).reverse()),
    isuid: (mode & 0o4000) !== 0,
    isgid: (mode & 0o2000) !== 0,
    ...(facts.owner === String(facts.uid) ? {} : { pw_name: facts.owner }),
    ...(facts.group === String(facts.gid) ? {} : { gr_name: facts.group }),
  };
}
