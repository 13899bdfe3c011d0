import { readFileSync } from 'node:fs';
import { reading } from '../controller/blocking.ts';
import { UserError } from '../errors.ts';
import type { Inventory } from './contract.ts';
import { splitPattern } from './patterns.ts';

/** `--limit`: a pattern, in which `@FILE` stands for the hosts listed in that file, one a line. */
export class Limit {
  private readonly terms: readonly string[];

  /** Without a pattern, every host is let through. A pattern that selects no host of the inventory is refused. */
  constructor(
    private readonly inventory: Inventory,
    readonly pattern: string | undefined,
  ) {
    this.terms = splitPattern(pattern ?? []).flatMap((term) => (term.startsWith('@') ? listedIn(term.slice(1)) : term));
    if (pattern === undefined) return;
    // An empty limit usually comes from an unset shell variable, and must not mean every host.
    if (this.terms.length === 0 || (inventory.match(this.terms).length === 0 && inventory.match('all').length > 0)) {
      throw new UserError(`--limit '${pattern}' leaves no host to run on.`, {
        hint: "See the hosts and groups with 'deployctl inventory --graph'.",
      });
    }
  }

  /** The limit is matched anew each time, so that it also covers hosts that were added during the run. */
  apply(hosts: readonly string[]): readonly string[] {
    if (this.pattern === undefined) return hosts;
    const allowed = new Set(this.inventory.match(this.terms));
    return hosts.filter((host) => allowed.has(host));
  }
}

function listedIn(file: string): string[] {
  return reading(file, () => readFileSync(file, 'utf8'))
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);
}
