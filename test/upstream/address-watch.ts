// Follows an address on the hosts by the kernel's own events, so that no gap or overlap is too short to be seen.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Host } from '../lab/host.ts';

export interface Span {
  holders: string[];
  /** Seconds since the epoch. */
  from: number;
  seconds: number;
}

/** Gives a function that ends the watch and tells who held the address, from its first change on. */
export function watchAddress(hosts: Host[], address: string, holdersAtStart: Host[] = []): () => Span[] {
  const events: { at: number; host: string; holds: boolean }[] = [];
  const monitors = hosts.map((host) => {
    const [program, ...args] = host.command(['env', 'TZ=UTC', 'ip', '-oneline', '-tshort', 'monitor', 'address']);
    const monitor = spawn(program, args, { stdio: ['ignore', 'pipe', 'inherit'], detached: true });
    createInterface(monitor.stdout).on('line', (line) => {
      const [, time, deleted] = line.match(/^\[(\S+)\] (Deleted)?/) ?? [];
      if (!line.includes(` ${address}/`)) return;
      events.push({ at: Date.parse(`${time}Z`) / 1000, host: host.name, holds: !deleted });
    });
    return monitor;
  });
  return () => {
    for (const { pid } of monitors) process.kill(-(pid as number));
    const holders = new Set(holdersAtStart.map(({ name }) => name));
    const changes: Omit<Span, 'seconds'>[] = [];
    for (const { at, host, holds } of events.toSorted((a, b) => a.at - b.at)) {
      // kube-vip puts the address again while it has it.
      if (holders.has(host) === holds) continue;
      holders[holds ? 'add' : 'delete'](host);
      changes.push({ holders: [...holders], from: at });
    }
    return changes.map((span, index) => ({
      ...span,
      seconds: (changes[index + 1]?.from ?? Date.now() / 1000) - span.from,
    }));
  };
}

export function describeSpans(spans: Span[]): string {
  return spans.map(({ holders, seconds }) => `${holders.join(' and ') || 'nobody'} ${seconds.toFixed(2)} s`).join(', ');
}
