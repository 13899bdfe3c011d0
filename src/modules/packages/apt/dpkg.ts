import type { Observer } from '../../../host/contract.ts';
import { HostError, textOutput } from '../../../host/shell.ts';
import { sh } from '../../../transport/script.ts';

export interface DebianPackage {
  readonly name: string;
  readonly architecture: string;
  readonly version: string;
  readonly section: string;
  /** `install`, `hold`, `deinstall` or `purge`. */
  readonly selection: string;
  /** Such as `installed`, `config-files` or `half-configured`. */
  readonly status: string;
  /** It is for another architecture than the host's own. */
  readonly foreign: boolean;
}

const FORMAT = '${Package}\\t${Architecture}\\t${Version}\\t${Section}\\t${Status}\\n';

const lists = new WeakMap<Buffer, DebianPackage[]>();

function parseList(text: string): DebianPackage[] {
  const rows = text
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split('\t'));
  const native = rows.find(([name]) => name === 'dpkg')?.[1];
  return rows.map(([name = '', architecture = '', version = '', section = '', words = '']) => {
    const [selection = '', , status = ''] = words.split(' ');
    return {
      name,
      architecture,
      version,
      section,
      selection,
      status,
      foreign: ![native, 'all'].includes(architecture),
    };
  });
}

/** Every package that dpkg has a record of. The items of a loop share one reply, which is parsed once. */
export async function listPackages(host: Observer): Promise<DebianPackage[]> {
  const reply = await host.query(sh`exec dpkg-query -W -f ${FORMAT}`);
  if (reply.status !== 0) throw new HostError('list the Debian packages', textOutput(reply));
  const list = lists.get(reply.stdout) ?? parseList(reply.stdout.toString());
  lists.set(reply.stdout, list);
  return list;
}

/** `name` may end in `:ARCHITECTURE`. */
export function findPackage(packages: readonly DebianPackage[], name: string): DebianPackage | undefined {
  const [bare, architecture] = name.split(':');
  return packages.find(
    (one) => one.name === bare && (architecture ? [architecture, 'all'].includes(one.architecture) : !one.foreign),
  );
}

/** Whether the package's files are on the host, in working order or not. */
export function isUnpacked(found: DebianPackage | undefined): boolean {
  return found !== undefined && !['not-installed', 'config-files'].includes(found.status);
}
