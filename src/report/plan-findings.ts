import type { RunEvent, TaskInfo } from '../engine/events.ts';
import { isFailure } from '../engine/outcome.ts';
import type { Doubt, Finding } from '../plan/findings.ts';
import type { PlainObject } from '../values/plain.ts';
import { str } from '../values/python.ts';
import { HostGroups, sortHosts } from './host-groups.ts';
import { positionFields } from './json-events.ts';
import type { Paint } from './paint.ts';
import { nearbyPlace } from './problems.ts';

type Undecided = Doubt & Pick<TaskInfo, 'name' | 'position'> & Pick<Finding, 'effect'>;

/** What a plan says besides its steps: the tasks that it could not decide, and what roles say of whole hosts. */
export class PlanFindings {
  private readonly undecided = new HostGroups<Undecided>();
  private readonly headlines = new Map<string, Set<string>>();
  /** By host: the last thing that `debug` has shown, while no other task has been played since. */
  private readonly lastShown = new Map<string, string>();
  private readonly explanations = new Set<string>();

  get undecidedCount(): number {
    return new Set(this.undecided.list().map(({ shared }) => JSON.stringify([shared.name, shared.position]))).size;
  }

  note({ task: { name, position }, host, doubt, effect, isHeadline }: Finding): void {
    if (doubt) this.undecided.add(host, { name, position, ...doubt, effect });
    if (isHeadline && effect) this.headlines.set(host, (this.headlines.get(host) ?? new Set<string>()).add(effect));
  }

  /** A plan shows no messages, but the one just before a failure is mostly its explanation. */
  hear(event: RunEvent): void {
    if (event.type !== 'task-result' || event.status === 'skipped') return;
    const { host, status, shown, result, forgiven } = event;
    const last = this.lastShown.get(host);
    if (last && isFailure(status) && !forgiven) this.explanations.add(last);
    const isMessage = shown && status === 'ok' && /(^|\.)debug$/.test(event.task.action);
    this.lastShown.set(host, isMessage ? [result.get('msg') ?? []].flat().map(str).join('\n') : '');
  }

  fields(): PlainObject {
    return {
      undecided: this.undecided.list().map(({ hosts, shared: { name, position, ...rest } }) => ({
        task: name,
        position: positionFields(position),
        hosts,
        ...rest,
      })),
      effects: this.effects().map(([host, effect]) => ({ host, effect })),
      messages: [...this.explanations],
    };
  }

  formatUndecided(paint: Paint): string[] {
    const lines = this.undecided
      .list()
      .flatMap(({ hosts, shared: { name, position, detail, effect } }) => [
        `  ${paint(`? ${name}`, 'cyan')}${position ? paint(`  ${nearbyPlace(position)}`, 'grey') : ''}  ${paint(`[${hosts.join(', ')}]`)}`,
        paint(`      ${detail}${effect ? `. Its effect: ${effect}` : ''}`),
      ]);
    return lines.length > 0 ? ['Could not decide:', ...lines, ''] : [];
  }

  formatExplanations(paint: Paint): string[] {
    return [...this.explanations].flatMap((text) => [paint(text), '']);
  }

  formatHeadlines(paint: Paint): string[] {
    return this.effects().map(([host, effect]) => paint(`${host}: ${effect}`, 'yellow'));
  }

  private effects(): (readonly [host: string, effect: string])[] {
    return sortHosts(this.headlines.keys()).flatMap((host) =>
      [...(this.headlines.get(host) ?? [])].map((effect) => [host, effect] as const),
    );
  }
}
