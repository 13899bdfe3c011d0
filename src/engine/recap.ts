import type { Counts } from './events.ts';

/** The counts of Ansible's `PLAY RECAP`. */
export class Recap {
  private readonly counts = new Map<string, Counts>();

  add(host: string, ...kinds: (keyof Counts)[]): void {
    let counts = this.counts.get(host);
    if (!counts) {
      counts = { ok: 0, changed: 0, unreachable: 0, failed: 0, skipped: 0, rescued: 0, ignored: 0 };
      this.counts.set(host, counts);
    }
    for (const kind of kinds) counts[kind]++;
  }

  /** By host name. */
  sorted(): ReadonlyMap<string, Readonly<Counts>> {
    return new Map([...this.counts].sort(([a], [b]) => (a < b ? -1 : 1)));
  }
}
