import type { RunEvent, Status } from '../engine/events.ts';
import type { PlainObject } from '../values/plain.ts';
import { str } from '../values/python.ts';
import type { Dict } from '../values/value.ts';
import { diffLines, paintDiff } from './diffs.ts';
import { HostGroups } from './host-groups.ts';
import { showJson } from './json.ts';
import { reportFields } from './json-events.ts';
import { formatWarning } from './problems.ts';
import { type Screen, STATUS_COLOURS } from './text.ts';

export type TaskResult = Extract<RunEvent, { type: 'task-result' }>;

export const STATUS_WORDS: Readonly<Record<Status, string>> = {
  ok: 'SUCCESS',
  changed: 'CHANGED',
  skipped: 'SKIPPED',
  failed: 'FAILED!',
  unreachable: 'UNREACHABLE!',
};
const COMMAND = /(^|\.)(command|shell|raw)$/;

export interface AdHocOptions {
  readonly oneLine: boolean | undefined;
  /** Takes the results, for a JSON document, in place of the screen. */
  readonly collect: PlainObject[] | undefined;
  readonly diffContext: number;
}

interface Answer {
  readonly status: Status;
  /** What follows the host's name. */
  readonly text: string;
  readonly diff: readonly string[];
  readonly hint: string | undefined;
}

export function textAt({ result }: TaskResult, key: string): string {
  return str(result.get(key) ?? '').replaceAll('\r\n', '\n');
}

export function commandHead({ status, result }: TaskResult): string {
  return `${STATUS_WORDS[status].replace('!', '')} | rc=${str(result.get('rc') ?? -1n)}`;
}

function commandText(event: TaskResult, isOneLine: boolean): string {
  const [stdout = '', stderr = '', message = ''] = ['stdout', 'stderr', 'msg'].map((key) => textAt(event, key));
  const head = commandHead(event);
  if (!isOneLine)
    return [`${head} >>`, ...[stdout, stderr, message].filter(Boolean).map((text) => text.replace(/\n$/, ''))].join(
      '\n',
    );
  const errors = [stderr, event.status === 'failed' ? message : ''].filter(Boolean).join('\n');
  return `${head} | (stdout) ${stdout}${errors && ` (stderr) ${errors}`}`.replaceAll('\n', '\\n');
}

export function isCommandResult({ task, result }: TaskResult): boolean {
  return COMMAND.test(task.action) && result.has('rc') && !result.has('ansible_job_id');
}

function answerText(event: TaskResult, isOneLine: boolean): string {
  const { status, result } = event;
  if (status === 'skipped') return STATUS_WORDS.skipped;
  if (isCommandResult(event)) return commandText(event, isOneLine);
  const shown: Dict = new Map([...result].filter(([key]) => key !== 'failed'));
  return `${STATUS_WORDS[status]} => ${showJson(shown, isOneLine ? undefined : 4)}`;
}

/** Prints results in the style of `ansible`, with the hosts that gave the same one together. */
export class AdHocReport {
  private answers = new HostGroups<Answer>();

  constructor(
    private readonly screen: Screen,
    private readonly options: AdHocOptions,
  ) {}

  hear(event: RunEvent): void {
    if (event.type === 'warning') this.screen.printError(formatWarning(event), 'purple');
    else if (event.type === 'task-result') this.result(event);
    // A role or a file of tasks can be included, so there may be more than one task.
    else if (event.type === 'task-start' || event.type === 'run-end') this.flush();
  }

  private result(event: TaskResult): void {
    const { oneLine = false, collect, diffContext } = this.options;
    const { host, status, changes, task, problem } = event;
    if (collect) {
      collect.push({ host, task: task.name, ...reportFields(event) });
      return;
    }
    const diff = changes.flatMap((change) => (change.diff ? diffLines(change.diff, diffContext) : []));
    this.answers.add(host, { status, text: answerText(event, oneLine), diff, hint: problem?.hint });
    if (oneLine) this.flush();
  }

  /** The odd ones out come last, where they are seen. */
  private flush(): void {
    const { screen } = this;
    const groups = this.answers
      .list()
      .sort((a, b) => b.hosts.length - a.hosts.length || String(a.hosts[0]).localeCompare(String(b.hosts[0])));
    this.answers = new HostGroups();
    for (const { hosts, shared } of groups) {
      if (shared.diff.length > 0) screen.print(paintDiff(shared.diff, screen.paint));
      const [head, ...body] = shared.text.split('\n');
      const heading = screen.paint(`${hosts.join(', ')} | ${head}`, STATUS_COLOURS[shared.status]);
      screen.print([heading, ...body.map((line) => screen.paint(line))].join('\n'));
      if (shared.hint) screen.printError(shared.hint, 'cyan');
    }
  }
}
