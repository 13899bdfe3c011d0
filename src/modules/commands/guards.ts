import type { Host } from '../../host/contract.ts';
import { expandingWord } from '../../host/shell.ts';
import type { Arguments, Parameters } from '../contract.ts';

export const guardParameters = {
  chdir: { type: 'path', description: 'The folder to run in.' },
  creates: { type: 'path', description: 'A path or a pattern. If it exists, nothing is run.' },
  removes: { type: 'path', description: 'A path or a pattern. Unless it exists, nothing is run.' },
} as const satisfies Parameters;

/** Why a command need not run. */
export interface Guard {
  readonly path: string;
  readonly exists: boolean;
}

const WILDCARD = /(\*|\?|\[[\w!.-]+\])/;

/** A shell word in which `*`, `?` and `[...]` are wildcards. */
function patternWord(pattern: string): string {
  const [first = '', ...rest] = pattern.split(WILDCARD);
  const later = rest.map((part, index) => (index % 2 === 0 ? part : expandingWord(part).replace(/^~/, '\\~')));
  return expandingWord(first) + later.join('');
}

async function exists(host: Host, pattern: string, folder: string | undefined): Promise<boolean> {
  const enter = folder === undefined ? '' : `CDPATH= cd -- ${expandingWord(folder)} || exit;`;
  const { status } = await host.query(
    `${enter} for _p in ${patternWord(pattern)}; do [ ! -e "$_p" ] && [ ! -L "$_p" ] || exit 0; done; exit 1`,
  );
  return status === 0;
}

export async function findGuard(host: Host, args: Arguments<typeof guardParameters>): Promise<Guard | undefined> {
  const { creates, removes, chdir } = args;
  const [created, present] = await Promise.all([
    creates && exists(host, creates, chdir),
    removes && exists(host, removes, chdir),
  ]);
  if (creates && created) return { path: creates, exists: true };
  return removes && !present ? { path: removes, exists: false } : undefined;
}
