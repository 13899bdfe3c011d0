import type { Report, RunEvent, TaskInfo } from '../engine/events.ts';
import { isFailure } from '../engine/outcome.ts';
import type { ChangeRecord } from '../modules/carry-out.ts';
import type { PlainObject } from '../values/plain.ts';
import { str } from '../values/python.ts';
import { paintDiff } from './diffs.ts';
import { Failures } from './failures.ts';
import { counted, type HostGroup, HostGroups, sortHosts } from './host-groups.ts';
import { positionFields } from './json-events.ts';
import { maskedDiffLines } from './masked-diffs.ts';
import type { Colour, Paint } from './paint.ts';
import { nearbyPlace } from './problems.ts';

type Verdict = 'change' | 'unreported' | 'may-change' | 'ran';

const MARKS: Readonly<Record<Verdict, readonly [sign: string, remark: string, colour: Colour]>> = {
  change: ['~', '', 'yellow'],
  unreported: ['~', ' (no drift, by its changed_when)', 'grey'],
  'may-change': ['?', ' (may change)', 'cyan'],
  ran: ['=', ' (was run, as it only reads)', 'grey'],
};

interface Step {
  readonly verdict: Verdict;
  readonly kind: ChangeRecord['kind'];
  readonly summary: string;
  /** A run would report a change here. */
  readonly drift: boolean;
  readonly diff: readonly string[];
}

interface PlannedTask {
  readonly task: TaskInfo;
  readonly steps: HostGroups<Step>;
}

function verdictOf({ kind, isProbe }: ChangeRecord, { status }: Report): Verdict {
  if (isProbe) return 'ran';
  if (kind === 'command') return 'may-change';
  return status === 'changed' ? 'change' : 'unreported';
}

/** A module that has no check mode skips itself, and what it would do is not known. */
function uncheckable({ status, result, changes }: Report, { action }: TaskInfo): ChangeRecord[] {
  const isUnknown = status === 'skipped' && changes.length === 0 && /check.mode/i.test(str(result.get('msg') ?? ''));
  return isUnknown ? [{ kind: 'command', summary: `run the module ${action}` }] : [];
}

/** Gathers what a check found, with the hosts that need the same change together. */
export class PlanReport {
  private readonly tasks = new Map<string, PlannedTask>();
  private readonly failures = new Failures();
  private readonly hosts = new Set<string>();
  private readonly drifted = new Set<string>();
  private wasInterrupted = false;
  /** Lines around each change, once the settings are known. */
  diffContext = 0;

  get hasDrift(): boolean {
    return this.drifted.size > 0;
  }

  hear(event: RunEvent): void {
    this.failures.hear(event);
    if (event.type === 'run-end') this.wasInterrupted = event.interrupted;
    if (event.type === 'play-start') for (const host of event.hosts) this.hosts.add(host);
    if ((event.type !== 'item-result' && event.type !== 'task-result') || isFailure(event.status)) return;
    const { task, host, delegate } = event;
    for (const change of [...event.changes, ...uncheckable(event, task)]) {
      const { kind } = change;
      const verdict = verdictOf(change, event);
      const drift = event.status === 'changed' && verdict !== 'ran';
      if (drift) this.drifted.add(host);
      const summary = delegate && delegate !== host ? `${change.summary} on ${delegate}` : change.summary;
      const lines = maskedDiffLines(change, this.diffContext);
      this.planned(task).steps.add(host, { verdict, kind, summary, drift, diff: lines });
    }
  }

  fields(): PlainObject {
    return {
      drift: this.hasDrift,
      complete: this.isComplete,
      hosts: sortHosts(this.hosts),
      driftedHosts: sortHosts(this.drifted),
      steps: [...this.tasks.values()].flatMap(({ task, steps }) =>
        steps.list().map(({ hosts, shared }) => {
          const diff = shared.diff.join('\n') || undefined;
          return { task: task.name, position: positionFields(task.position), hosts, ...shared, diff };
        }),
      ),
      failures: this.failures.list().map(({ hosts, shared: { name, position, status, message } }) => ({
        task: name,
        position: positionFields(position),
        hosts,
        status,
        message,
      })),
    };
  }

  format(paint: Paint): string {
    const tasks = [...this.tasks.values()].flatMap(({ task, steps }) => [
      `${paint(task.name)}${task.position ? paint(`  ${nearbyPlace(task.position)}`, 'grey') : ''}`,
      ...steps.list().flatMap((group) => stepLines(group, paint)),
      '',
    ]);
    return [...tasks, ...this.failures.format(paint), ...this.conclusion(paint)].join('\n');
  }

  private get isComplete(): boolean {
    return !this.wasInterrupted && this.failures.list().length === 0;
  }

  /** Under `serial` and `free`, hosts reach one task at different times. */
  private planned(task: TaskInfo): PlannedTask {
    const key = JSON.stringify([task.name, task.position]);
    const planned = this.tasks.get(key) ?? { task, steps: new HostGroups<Step>() };
    this.tasks.set(key, planned);
    return planned;
  }

  private conclusion(paint: Paint): string[] {
    const tasksWith = (wanted: (step: Step) => boolean): number =>
      [...this.tasks.values()].filter(({ steps }) => steps.list().some(({ shared }) => wanted(shared))).length;
    const [unknown, ran] = (['may-change', 'ran'] as const).map((kind) => tasksWith(({ verdict }) => verdict === kind));
    const hosts = counted(this.hosts.size, 'host');
    const lines = [];
    if (this.hasDrift)
      lines.push(
        paint(
          `Drift: ${counted(
            tasksWith(({ drift }) => drift),
            'task',
          )} would change ${this.drifted.size} of ${hosts}.`,
          'yellow',
        ),
      );
    else if (this.isComplete) lines.push(paint(`No drift on ${hosts}.`, 'green'));
    if (!this.isComplete) lines.push(paint('The plan is incomplete: not every host was checked to the end.', 'red'));
    if (unknown) lines.push(`Not run, and may change something: ${counted(unknown, 'task')}.`);
    if (ran)
      lines.push(
        `Run to read the hosts' state ('check_mode: false' with 'changed_when: false'): ${counted(ran, 'task')}.`,
      );
    return lines;
  }
}

function stepLines({ hosts, shared: { verdict, summary, diff } }: HostGroup<Step>, paint: Paint): string[] {
  const [sign, remark, colour] = MARKS[verdict];
  const heading = `  ${paint(`${sign} ${summary}${remark}`, colour)}  ${paint(`[${hosts.join(', ')}]`)}`;
  // The summary names the subject, so the diff's own two lines of heading are left out.
  return diff.length > 0 ? [heading, paintDiff(diff.slice(2), paint).replace(/^/gm, '      ')] : [heading];
}
