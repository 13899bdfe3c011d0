import { posix } from 'node:path';
import type { Observer } from '../../host/contract.ts';
import { sh, type Word } from '../../transport/script.ts';
import { ModuleFailure } from '../contract.ts';

const ALGORITHMS = ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'];

export interface Checksum {
  readonly algorithm: string;
  readonly digest: string;
}

/** Reads the lists of coreutils and of BSD, and a file that holds one bare checksum. */
export function digestInList(list: string, name: string): string | undefined {
  const lines = list
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  if (lines.length === 1 && /^\w+$/.test(lines[0] ?? '')) return lines[0];
  const entries = lines.map(
    (line) =>
      (/^\w+ \((?<file>.*)\) = (?<digest>\w+)$/.exec(line) ?? /^(?<digest>\S+)\s+\*?(?:\.\/)?(?<file>.*)$/.exec(line))
        ?.groups,
  );
  return entries.find((entry) => entry?.file === name)?.digest;
}

/** Reads `ALGORITHM:DIGEST` or `ALGORITHM:URL`, for the file at `url`. */
export async function resolveChecksum(
  given: string,
  url: URL,
  fetchList: (url: string) => Promise<Buffer>,
): Promise<Checksum> {
  const [, algorithm, source = ''] = /^([^:]+):(.+)$/s.exec(given.trim()) ?? [];
  if (!algorithm) throw new ModuleFailure('The checksum parameter has to be in format <algorithm>:<checksum>');
  if (!ALGORITHMS.includes(algorithm.toLowerCase())) {
    throw new ModuleFailure(
      `Could not hash with algorithm '${algorithm}'. Available algorithms: ${ALGORITHMS.join(', ')}`,
    );
  }
  const name = posix.basename(url.pathname);
  const listed = /^\w+:\/\//.test(source) ? digestInList((await fetchList(source)).toString(), name) : source;
  if (listed === undefined) throw new ModuleFailure(`Unable to find a checksum for file '${name}' in '${source}'`);
  const digest = listed.replace(/\W/g, '').toLowerCase();
  if (!/^[0-9a-f]+$/.test(digest)) throw new ModuleFailure('The checksum format is invalid');
  return { algorithm: algorithm.toLowerCase(), digest };
}

/** The digest of the file that a shell word names, or `undefined` if no file is there. */
export async function digestOf(host: Observer, algorithm: string, word: Word): Promise<string | undefined> {
  const { status, stdout, stderr } = await host.query(sh`[ ! -f ${word} ] || exec ${`${algorithm}sum`} < ${word}`);
  if (status !== 0) throw new ModuleFailure(`No ${algorithm} checksum could be made: ${stderr.toString().trim()}`);
  return stdout.toString().split(' ')[0] || undefined;
}
