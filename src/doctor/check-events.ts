import type { RunEvent } from '../engine/events.ts';
import type { Diff } from '../host/contract.ts';
import { str } from '../values/python.ts';

/** What the events of one round of checks tell about a host, beyond the roles' own findings. */
export interface Observations {
  readonly diffs: Diff[];
  /** Tasks whose commands check mode kept from running, so that nothing judged by their output counts. */
  readonly unrun: Set<string>;
  failure?: string;
}

export class CheckEvents {
  /** Kept from round to round, as a run does not try a lost host again. */
  readonly unreachable = new Map<string, string>();
  private readonly hosts = new Map<string, Observations>();

  of(host: string): Observations {
    const observations = this.hosts.get(host) ?? { diffs: [], unrun: new Set() };
    this.hosts.set(host, observations);
    return observations;
  }

  forget(): void {
    this.hosts.clear();
  }

  hear(event: RunEvent): void {
    if (event.type !== 'task-result' && event.type !== 'item-result') return;
    const observations = this.of(event.host);
    const message = (): string => event.problem?.message ?? str(event.result.get('msg') ?? event.task.name);
    if (event.status === 'unreachable') this.unreachable.set(event.host, message());
    if (event.status === 'failed' && event.type === 'task-result' && !event.forgiven) observations.failure = message();
    for (const { kind, diff } of event.changes) {
      if (diff) observations.diffs.push(diff);
      if (kind === 'command' && event.status === 'skipped') observations.unrun.add(event.task.name);
    }
  }
}
