import type { PathFacts, PathKind } from './contract.ts';

const KIND_BITS = 0o170000;
const KINDS = new Map<number, PathKind>([
  [0o100000, 'file'],
  [0o040000, 'directory'],
  [0o120000, 'link'],
  [0o060000, 'block'],
  [0o020000, 'character'],
  [0o010000, 'fifo'],
  [0o140000, 'socket'],
]);

/** Reads a line of `dc_stat`. */
export function parseStat(line: string): PathFacts {
  const fields = line.trim().split('|');
  const field = (index: number): string => fields[index] ?? '';
  const number = (index: number): number => Number(field(index));
  const hex = (index: number): number => Number.parseInt(field(index), 16);
  const time = (index: number): number => number(index) + Number(/\.\d+/.exec(field(index + 1))?.[0] ?? 0);
  const name = (index: number, id: number): string => (field(index) === 'UNKNOWN' ? field(id) : field(index));
  const kind = KINDS.get(hex(0) & KIND_BITS);
  if (!kind) throw new Error(`The host's stat printed something unexpected: ${line}`);
  return {
    kind,
    mode: hex(0) & 0o7777,
    uid: number(1),
    gid: number(2),
    size: number(3),
    inode: BigInt(field(4)),
    device: BigInt(field(5)),
    links: number(6),
    blocks: number(7),
    blockSize: number(8),
    deviceType: deviceNumber(hex(9), hex(10)),
    atime: time(11),
    mtime: time(13),
    ctime: time(15),
    owner: name(17, 1),
    group: name(18, 2),
    context: field(19).includes(':') ? field(19) : undefined,
  };
}

/** Linux's `makedev`. */
function deviceNumber(major: number, minor: number): number {
  return (minor >> 8) * 2 ** 20 + major * 2 ** 8 + (minor & 0xff);
}

/** Reads lines that each go on with the file's name between two boundaries. */
export function parseNamedStats(output: string, boundary: string): Map<string, PathFacts> {
  const pieces = output.split(boundary);
  const found = new Map<string, PathFacts>();
  for (let index = 1; index < pieces.length; index += 2) {
    found.set(pieces[index] ?? '', parseStat(pieces[index - 1] ?? ''));
  }
  return found;
}

const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r' };

/** Reads what `sha1sum` and its kin print. coreutils escapes awkward names and BusyBox prints them as they are. */
export function parseChecksums(output: string): [name: string, sum: string][] {
  const lines = /(\\?)([0-9a-f]{32,}) {2}(.*?)\n(?=\\?[0-9a-f]{32,} {2}|$)/gsy;
  return [...output.matchAll(lines)].map(([, escaped, sum = '', name = '']) => [
    escaped ? name.replace(/\\(.)/g, (_, letter: string) => ESCAPES[letter] ?? letter) : name,
    sum,
  ]);
}
