import type { Report, RunEvent, Status, TaskInfo } from '../engine/events.ts';
import { isFailure } from '../engine/outcome.ts';
import type { Dict, Value } from '../values/value.ts';
import { diffLines, paintDiff } from './diffs.ts';
import { showJson } from './json.ts';
import type { Colour, Paint } from './paint.ts';
import { formatProblem, formatWarning, placeOf } from './problems.ts';
import { recapLine } from './recap.ts';

const BANNER_WIDTH = 79;
export const STATUS_COLOURS: Readonly<Record<Status, Colour>> = {
  ok: 'green',
  changed: 'yellow',
  skipped: 'cyan',
  failed: 'red',
  unreachable: 'brightRed',
};

export interface TextOptions {
  readonly verbosity: number;
  readonly diffContext: number;
  readonly displayOkHosts: boolean;
  readonly displaySkippedHosts: boolean;
  readonly displayFailedStderr?: boolean;
  readonly showCustomStats?: boolean;
}

/** Where text goes. Each call is one or more whole lines, without the last line end. */
export interface Screen {
  readonly paint: Paint;
  /** For text that comes from no event, such as an excerpt of the user's file. */
  mask(text: string): string;
  print(text: string): void;
  printError(text: string, colour: Colour): void;
}

type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;

/** Prints a run as lines in the style of ansible-playbook. */
export class TextReport {
  private headedTask: number | undefined;
  private readonly explained = new Set<string>();

  constructor(
    private readonly screen: Screen,
    private readonly options: TextOptions,
  ) {}

  hear(event: RunEvent): void {
    const { displayOkHosts, displaySkippedHosts } = this.options;
    switch (event.type) {
      case 'play-start':
        this.banner(`PLAY [${event.name.trim()}]`);
        if (event.hosts.length === 0) this.line('skipping: no hosts matched', 'cyan');
        break;
      case 'no-hosts-left':
        this.banner('NO MORE HOSTS LEFT');
        break;
      case 'task-start':
        if (displayOkHosts && displaySkippedHosts) this.head(event.task);
        break;
      case 'retry':
        this.head(event.task);
        this.line(
          `FAILED - RETRYING: [${event.host}]: ${event.task.name} (${event.retriesLeft} retries left).`,
          'grey',
        );
        break;
      case 'item-result':
      case 'task-result':
        this.result(event);
        break;
      case 'included':
        this.line(`included: ${event.source} for ${event.hosts.join(', ')}${itemSuffix(event.label)}`, 'cyan');
        break;
      case 'warning':
        this.screen.printError(formatWarning(event), 'purple');
        break;
      case 'playbook-end':
        this.recap(event.recap);
        break;
      case 'run-end':
        this.end(event);
        break;
    }
  }

  private line(text: string, colour?: Colour): void {
    this.screen.print(this.screen.paint(text, colour));
  }

  private banner(title: string): void {
    this.line(`\n${title} ${'*'.repeat(Math.max(3, BANNER_WIDTH - title.length))}`);
  }

  private head(task: TaskInfo): void {
    if (this.headedTask === task.id) return;
    this.headedTask = task.id;
    this.banner(`${task.handler ? 'RUNNING HANDLER' : 'TASK'} [${task.name.trim()}]`);
    if (this.options.verbosity >= 2 && task.position) this.line(`task path: ${placeOf(task.position)}`, 'grey');
  }

  private result(event: EventOf<'item-result' | 'task-result'>): void {
    const { status, task } = event;
    const isHidden =
      status === 'ok' ? !this.options.displayOkHosts : status === 'skipped' && !this.options.displaySkippedHosts;
    if (isHidden) return;
    this.head(task);
    if (event.printed) this.line(event.printed);
    for (const { diff } of event.changes) {
      const lines = diff ? diffLines(diff, this.options.diffContext) : [];
      if (lines.length > 0) this.screen.print(`${paintDiff(lines, this.screen.paint)}\n`);
    }
    const isSummary = event.type === 'task-result' && event.looped;
    if (!isSummary || status === 'skipped') {
      this.explain(event);
      if (this.options.displayFailedStderr && isFailure(status))
        this.screen.printError(this.resultLine(event), STATUS_COLOURS[status]);
      else this.line(this.resultLine(event), STATUS_COLOURS[status]);
    }
    if (event.type === 'task-result' && event.forgiven === 'ignored') this.line('...ignoring', 'cyan');
  }

  /** The same mistake on many hosts is explained once. */
  private explain({ problem, task, host }: EventOf<'item-result' | 'task-result'>): void {
    const key = `${task.id} ${problem?.message}`;
    if (!problem || this.explained.has(key)) return;
    this.explained.add(key);
    this.line(this.screen.mask(formatProblem({ ...problem, message: `${host}: ${problem.message}` })), 'red');
  }

  private resultLine(event: EventOf<'item-result' | 'task-result'>): string {
    const { status, delegate, host } = event;
    const who = `[${delegate && delegate !== host ? `${host} -> ${delegate}` : host}]`;
    const label = event.type === 'item-result' ? event.label : undefined;
    if (status === 'failed' || status === 'unreachable') {
      const start = label === undefined ? `fatal: ${who}: ${status.toUpperCase()}!` : `failed: ${who} (item=${label})`;
      return `${start} => ${this.dump(event)}`;
    }
    const isShown = this.options.verbosity > 0 || (event.shown && status !== 'skipped');
    return `${status === 'skipped' ? 'skipping' : status}: ${who}${itemSuffix(label)}${isShown ? ` => ${this.dump(event)}` : ''}`;
  }

  private dump(event: Report & { readonly task: TaskInfo }): string {
    const result: Dict = new Map(event.result);
    const isDebug = /(^|\.)debug$/.test(event.task.action) && event.shown;
    const loopKeys = [
      result.get('ansible_loop_var'),
      result.get('ansible_index_var'),
      'ansible_loop_var',
      'ansible_index_var',
    ];
    const shownByName = (key: unknown): boolean => key === result.keys().next().value;
    for (const key of ['failed', 'skipped', ...(isDebug ? ['changed', 'ansible_loop', ...loopKeys] : [])]) {
      if (!(isDebug && shownByName(key))) result.delete(key as string);
    }
    // As in Ansible, which shows these in their own ways.
    if (!isDebug && this.options.verbosity < 3) for (const key of ['diff', 'warnings']) result.delete(key);
    const indent = event.shown || this.options.verbosity >= 3 ? 4 : undefined;
    return showJson(result, indent);
  }

  private recap(recap: EventOf<'run-end'>['recap']): void {
    this.banner('PLAY RECAP');
    this.screen.print([...recap].map(([host, counts]) => `${recapLine(host, counts, this.screen.paint)}\n`).join(''));
  }

  private end({ recap, stats, interrupted }: EventOf<'run-end'>): void {
    if (interrupted) this.screen.printError('\nThe run was interrupted.', 'red');
    this.recap(recap);
    if (!stats || !this.options.showCustomStats) return;
    this.banner('CUSTOM STATS:');
    const shown = (values: Value | undefined): string => showJson(values ?? null, 1).replaceAll('\n', '');
    for (const host of [...stats.keys()].sort()) if (host !== '_run') this.line(`\t${host}: ${shown(stats.get(host))}`);
    if (stats.has('_run')) this.line(`\n\tRUN: ${shown(stats.get('_run'))}`);
    this.line('');
  }
}

function itemSuffix(label: string | undefined): string {
  return label === undefined ? '' : ` => (item=${label})`;
}
