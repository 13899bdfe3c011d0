import type { Observer } from '../../host/contract.ts';
import { expanded, glued } from '../../host/shell.ts';
import { lines, type Script, ShellLibrary, sh } from '../../transport/script.ts';
import { decodeText } from '../../values/bytes.ts';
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

/** Nothing if the folder cannot be entered, which is then for the command to fail on. */
async function look(host: Observer, pattern: string, folder: string | undefined): Promise<Guard | undefined> {
  const word = patternWord(pattern);
  const { status, stdout } = await host.query(
    lines([
      Boolean(folder) && sh`CDPATH= cd -P -- ${expanded(folder ?? '')} || exit 2`,
      sh`printf %s ${expanded(pattern)}`,
      // A pattern that matches nothing stays as it is, and may then name a file that it does not match.
      sh`for _found in ${word}; do case $_found in ${word}) ${commandsLibrary.call('dc_exists', sh`"$_found"`)} && exit ;; esac; done`,
      sh`exit 1`,
    ]),
  );
  return status === 2 ? undefined : { path: decodeText(stdout), exists: status === 0 };
}

export async function findGuard(host: Observer, args: Arguments<typeof guardParameters>): Promise<Guard | undefined> {
  const [made, needed] = await Promise.all(
    [args.creates, args.removes].map((pattern) => (pattern ? look(host, pattern, args.chdir) : undefined)),
  );
  if (made?.exists) return made;
  return needed?.exists === false ? needed : undefined;
}
