import type { Observer } from '../../host/contract.ts';
import { expanded, glued } from '../../host/shell.ts';
import { lines, type Script, ShellLibrary, sh } from '../../transport/script.ts';
import type { Arguments, Parameters } from '../contract.ts';

export const commandsLibrary = new ShellLibrary('modules/commands/commands.sh');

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

function wildcardWord(wildcard: string): Script {
  if (!wildcard.startsWith('[')) return wildcard === '*' ? sh`*` : sh`?`;
  // `WILDCARD` lets through no other character that would need quotes.
  return sh`[${glued([...wildcard.slice(1, -1)].map((character) => (character === '!' ? sh`!` : sh`${character}`)))}]`;
}

/** A shell word in which `*`, `?` and `[...]` are wildcards. A tilde is special only at its start. */
function patternWord(pattern: string): Script {
  return glued(pattern.split(WILDCARD).map((part, index) => (index % 2 === 0 ? expanded(part) : wildcardWord(part))));
}

/** `undefined` if the folder cannot be entered, which is then for the command to fail on. */
async function exists(host: Observer, pattern: string, folder: string | undefined): Promise<boolean | undefined> {
  const entering = Boolean(folder) && sh`CDPATH= cd -P -- ${expanded(folder ?? '')} || exit 2`;
  const { status } = await host.query(lines([entering, commandsLibrary.call('dc_any_exists', patternWord(pattern))]));
  return status === 2 ? undefined : status === 0;
}

export async function findGuard(host: Observer, args: Arguments<typeof guardParameters>): Promise<Guard | undefined> {
  const { creates, removes, chdir } = args;
  const [created, present] = await Promise.all([
    creates && exists(host, creates, chdir),
    removes && exists(host, removes, chdir),
  ]);
  if (creates && created) return { path: creates, exists: true };
  return removes && present === false ? { path: removes, exists: false } : undefined;
}
