import type { RunEvent, Status, TaskInfo } from '../engine/events.ts';
import { isFailure } from '../engine/outcome.ts';
import type { ChangeRecord } from '../modules/carry-out.ts';
import type { Finding } from '../plan/findings.ts';
import type { PlainObject } from '../values/plain.ts';
import { paintDiff } from './diffs.ts';
import { Failures } from './failures.ts';
import { counted, type HostGroup, HostGroups, sortHosts } from './host-groups.ts';
import { positionFields } from './json-events.ts';
import { maskedDiffLines } from './masked-diffs.ts';
import type { Colour, Paint } from './paint.ts';
import { PlanFindings } from './plan-findings.ts';
import { nearbyPlace } from './problems.ts';

type Verdict = 'change' | 'unreported' | 'may-change' | 'ran' | 'not-run';

const MARKS: Readonly<Record<Verdict, readonly [sign: string, remark: string, colour: Colour]>> = {
  change: ['~', '', 'yellow'],
  unreported: ['~', ' (not reported as a change)', 'grey'],
  'may-change': ['?', ' (may change)', 'cyan'],
  ran: ['=', ' (was run, as it only reads)', 'grey'],
  'not-run': ['=', ' (not run; it says that it changes nothing)', 'grey'],
};

interface Step {
  readonly verdict: Verdict;
  readonly kind: ChangeRecord['kind'];
  readonly summary: string;
  /** What the role says that a command does. */
  readonly effect: string | undefined;
  /** A run would report a change here. */
  readonly drift: boolean;
  readonly diff: readonly string[];
}

interface PlannedTask {
  readonly task: TaskInfo;
  readonly steps: HostGroups<Step>;
}

/** What the whole plan comes to. */
export type Conclusion = 'no-drift' | 'drift' | 'undecided' | 'incomplete';

function verdictOf({ kind, isProbe }: ChangeRecord, status: Status, finding: Finding | undefined): Verdict {
  if (isProbe) return 'ran';
  if (kind === 'command') return finding?.onlyReads ? 'not-run' : 'may-change';
  return status === 'changed' ? 'change' : 'unreported';
}

type Result = Extract<RunEvent, { type: 'item-result' | 'task-result' }>;

/** Gathers what a check found, with the hosts that need the same change together. */
export class PlanReport {
  private readonly tasks = new Map<string, PlannedTask>();
  private readonly failures = new Failures();
  private readonly findings = new PlanFindings();
  private readonly hosts = new Set<string>();
  private readonly drifted = new Set<string>();
  /** By host, of the task that is about to end. Its items wait for the finding, which says how to take them. */
  private readonly items = new Map<string, Result[]>();
  private readonly latest = new Map<string, Finding>();
  private wasInterrupted = false;
  /** Lines around each change, once the settings are known. */
  diffContext = 0;
  /** The patterns of plays that should have had hosts. */
  unmatched: readonly string[] = [];

  get verdict(): Conclusion {
    if (!this.isComplete) return 'incomplete';
    if (this.hasDrift) return 'drift';
    return this.findings.undecidedCount > 0 ? 'undecided' : 'no-drift';
  }

  note(finding: Finding): void {
    this.findings.note(finding);
    if (finding.onlyReads !== undefined) this.latest.set(finding.host, finding);
    if (finding.isHeadline && finding.effect) this.drifted.add(finding.host);
  }

  hear(event: RunEvent): void {
    this.failures.hear(event);
    this.findings.hear(event);
    if (event.type === 'run-end') this.wasInterrupted = event.interrupted;
    if (event.type === 'play-start') for (const host of event.hosts) this.hosts.add(host);
    if (event.type !== 'item-result' && event.type !== 'task-result') return;
    const { host, task } = event;
    const results = this.items.get(host) ?? [];
    results.push(event);
    this.items.set(host, results);
    if (event.type === 'item-result') return;
    this.items.delete(host);
    const finding = this.latest.get(host);
    for (const result of results) this.addSteps(result, finding?.task.id === task.id ? finding : undefined);
  }

  fields(): PlainObject {
    return {
      verdict: this.verdict,
      drift: this.hasDrift,
      complete: this.isComplete,
      hosts: sortHosts(this.hosts),
      driftedHosts: sortHosts(this.drifted),
      steps: [...this.tasks.values()].flatMap(({ task, steps }) =>
        steps.list().map(({ hosts, shared }) => {
          const diff = shared.diff.join('\n') || undefined;
          // Programs know four verdicts.
          const verdict = shared.verdict === 'not-run' ? { verdict: 'may-change', trusted: true } : {};
          return { task: task.name, position: positionFields(task.position), hosts, ...shared, ...verdict, diff };
        }),
      ),
      failures: this.failures.list().map(({ hosts, shared: { name, position, status, message } }) => ({
        task: name,
        position: positionFields(position),
        hosts,
        status,
        message,
      })),
      unmatched: [...this.unmatched],
      ...this.findings.fields(),
    };
  }

  format(paint: Paint): string {
    const tasks = [...this.tasks.values()].flatMap(({ task, steps }) => [
      `${paint(task.name)}${task.position ? paint(`  ${nearbyPlace(task.position)}`, 'grey') : ''}`,
      ...steps.list().flatMap((group) => stepLines(group, paint)),
      '',
    ]);
    const { findings, failures } = this;
    return [
      ...tasks,
      ...findings.formatUndecided(paint),
      ...findings.formatExplanations(paint),
      ...failures.format(paint),
      ...findings.formatHeadlines(paint),
      ...this.conclusion(paint),
    ].join('\n');
  }

  private get hasDrift(): boolean {
    return this.drifted.size > 0;
  }

  private get hasEnded(): boolean {
    return !this.wasInterrupted && this.failures.list().length === 0;
  }

  private get isComplete(): boolean {
    return this.hasEnded && this.hosts.size > 0 && this.unmatched.length === 0;
  }

  private addSteps({ type, task, host, delegate, status, changes }: Result, finding: Finding | undefined): void {
    if (isFailure(status)) return;
    const isUnchecked = type === 'task-result' && finding?.doubt?.reason === 'no-dry-run';
    const records: readonly ChangeRecord[] = isUnchecked
      ? [{ kind: 'command', summary: `run the module ${task.action}` }]
      : changes;
    for (const change of records) {
      const { kind } = change;
      const verdict = verdictOf(change, status, finding);
      const drift = status === 'changed' && verdict !== 'ran';
      if (drift) this.drifted.add(host);
      const summary = delegate && delegate !== host ? `${change.summary} on ${delegate}` : change.summary;
      const effect = verdict === 'may-change' ? finding?.effect : undefined;
      const diff = maskedDiffLines(change, this.diffContext);
      this.planned(task).steps.add(host, { verdict, kind, summary, effect, drift, diff });
    }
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
    const [ran, notRun] = (['ran', 'not-run'] as const).map((kind) => tasksWith(({ verdict }) => verdict === kind));
    const hosts = counted(this.hosts.size, 'host');
    const undecided = this.findings.undecidedCount;
    const changing = counted(
      tasksWith(({ drift }) => drift),
      'task',
    );
    return [
      this.hasDrift && paint(`Drift: ${changing} would change ${this.drifted.size} of ${hosts}.`, 'yellow'),
      this.verdict === 'no-drift' && paint(`No drift on ${hosts}.`, 'green'),
      undecided > 0 && paint(`Undecided: ${counted(undecided, 'task')}, which may change something.`, 'cyan'),
      !this.hasEnded && paint('The plan is incomplete: not every host was checked to the end.', 'red'),
      ...this.unmatched.map((pattern) => paint(`The plan is incomplete: no host matches '${pattern}'.`, 'red')),
      this.hosts.size === 0 && paint("No host was looked at. Check each play's 'hosts', -i and --limit.", 'red'),
      ran && `Run to read the hosts' state ('check_mode: false' with 'changed_when: false'): ${counted(ran, 'task')}.`,
      notRun && `Not run, and taken to change nothing ('changed_when: false'): ${counted(notRun, 'task')}.`,
    ].filter((line) => typeof line === 'string');
  }
}

function stepLines({ hosts, shared: { verdict, summary, effect, diff } }: HostGroup<Step>, paint: Paint): string[] {
  const [sign, remark, colour] = MARKS[verdict];
  const heading = `  ${paint(`${sign} ${summary}${effect ? `: ${effect}` : remark}`, colour)}  ${paint(`[${hosts.join(', ')}]`)}`;
  // The summary names the subject, so the diff's own two lines of heading are left out.
  return diff.length > 0 ? [heading, paintDiff(diff.slice(2), paint).replace(/^/gm, '      ')] : [heading];
}
