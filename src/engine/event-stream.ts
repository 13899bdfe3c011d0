import type { Position } from '../errors.ts';
import type { Dict } from '../values/value.ts';
import type { Counts, Listener, RunEvent } from './events.ts';
import { maskEvent } from './masking.ts';
import type { Secrets } from './secrets.ts';

/** The one way out of the engine. It masks each event, numbers the tasks, and keeps the counts of the `PLAY RECAP`. */
export class EventStream {
  private readonly warnings = new Set<string>();
  private readonly counts = new Map<string, Counts>();
  private tasksStarted = 0;

  constructor(
    private readonly listener: Listener,
    private readonly secrets: Secrets,
  ) {}

  emit(event: RunEvent): void {
    this.listener(maskEvent(event, this.secrets, false));
  }

  /** Each warning is given once, however many hosts and tasks meet it. */
  warn(message: string, position?: Position): void {
    const key = `${message} ${position?.file} ${position?.line}`;
    if (this.warnings.has(key)) return;
    this.warnings.add(key);
    this.emit({ type: 'warning', message, position });
  }

  nextTaskId(): number {
    return ++this.tasksStarted;
  }

  count(host: string, ...kinds: (keyof Counts)[]): void {
    let counts = this.counts.get(host);
    if (!counts) {
      counts = { ok: 0, changed: 0, unreachable: 0, failed: 0, skipped: 0, rescued: 0, ignored: 0 };
      this.counts.set(host, counts);
    }
    for (const kind of kinds) counts[kind]++;
  }

  private recap(): Map<string, Counts> {
    return new Map(
      [...this.counts].sort(([a], [b]) => (a < b ? -1 : 1)).map(([host, counts]) => [host, { ...counts }]),
    );
  }

  endPlaybook(): void {
    this.emit({ type: 'playbook-end', recap: this.recap() });
  }

  end(exitCode: number, interrupted: boolean, gathered?: ReadonlyMap<string, Dict>): void {
    const recap = this.recap();
    const masked = [...(gathered ?? [])].map(([owner, values]) => [owner, this.secrets.maskValue(values)] as const);
    const stats = masked.length > 0 ? new Map(masked) : undefined;
    this.emit({ type: 'run-end', recap, stats, exitCode, interrupted });
  }
}
