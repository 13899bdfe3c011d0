import type { Observer } from '../../host/contract.ts';
import { newBoundary, Sections } from '../../host/sections.ts';
import { HostError, textOutput } from '../../host/shell.ts';
import type { Reply } from '../../transport/contract.ts';

type Named<Name extends string> = Record<Name, string>;

/** Runs pieces of shell code in order, in one shell, and gives the output of each under its name. */
export async function runSections<Name extends string>(
  run: (script: string) => Promise<Reply>,
  scripts: Readonly<Named<Name>>,
): Promise<Named<Name>> {
  const boundary = newBoundary();
  const names = Object.keys(scripts) as Name[];
  const reply = await run(names.map((name) => `${scripts[name]}\nprintf %s ${boundary}`).join('\n'));
  if (reply.status !== 0) throw new HostError('examine the host', { ...textOutput(reply), stdout: '' });
  const outputs = new Sections(reply.stdout, boundary);
  return Object.fromEntries(names.map((name) => [name, outputs.text()])) as Named<Name>;
}

/** The same for code that only reads, sharing its request with the other queries of this turn. */
export function querySections<Name extends string>(
  host: Observer,
  scripts: Readonly<Named<Name>>,
): Promise<Named<Name>> {
  return runSections((script) => host.query(script), scripts);
}
