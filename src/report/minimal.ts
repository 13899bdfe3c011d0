import type { Report, RunEvent } from '../engine/events.ts';
import type { Dict } from '../values/value.ts';
import { commandHead, isCommandResult, STATUS_WORDS, type TaskResult, textAt } from './ad-hoc.ts';
import { diffLines, paintDiff } from './diffs.ts';
import { showJson } from './json.ts';
import { formatProblem, formatWarning } from './problems.ts';
import { type Screen, STATUS_COLOURS, type TextOptions } from './text.ts';

/** Ansible's callbacks learn these from the method that is called, and it has printed the warnings by other means. */
export function printedResult({ result }: Report): Dict {
  return new Map([...result].filter(([key]) => !/^(failed|skipped|warnings|exception)$/.test(String(key))));
}

function inFull(event: TaskResult): string {
  if (isCommandResult(event))
    return `${commandHead(event)} >>\n${['stdout', 'stderr', 'msg'].map((key) => textAt(event, key)).join('')}`;
  const result = printedResult(event);
  if (event.shown && /(^|\.)debug$/.test(event.task.action)) result.delete('changed');
  return `${STATUS_WORDS[event.status]} => ${showJson(result, 4)}`;
}

function inOneLine(event: TaskResult): string {
  const word = STATUS_WORDS[event.status];
  if (event.status === 'unreachable') return `${word}: ${textAt(event, 'msg')}`;
  if (!isCommandResult(event)) {
    const json = showJson(printedResult(event), 4);
    return `${word} => ${json.replace(event.shown ? /\n/g : /\n */g, '')}`;
  }
  const errors = textAt(event, 'stderr') && ` (stderr) ${textAt(event, 'stderr')}`;
  return `${commandHead(event)} | (stdout) ${textAt(event, 'stdout')}${errors}`.replaceAll('\n', '\\n');
}

/** Prints results just as `ansible` does, since scripts cut them up. */
export class MinimalReport {
  constructor(
    private readonly screen: Screen,
    private readonly options: Pick<TextOptions, 'diffContext'>,
    private readonly isOneLine = false,
  ) {}

  hear(event: RunEvent): void {
    if (event.type === 'warning') this.screen.printError(formatWarning(event), 'purple');
    if (event.type === 'task-result') this.result(event);
  }

  private result(event: TaskResult): void {
    const { screen } = this;
    const { host, status, changes, problem, printed } = event;
    if (printed) screen.print(screen.paint(printed));
    if (problem?.hint) screen.printError(formatProblem(problem), 'red');
    for (const { diff } of this.isOneLine ? [] : changes) {
      const lines = diff ? diffLines(diff, this.options.diffContext) : [];
      if (lines.length > 0) screen.print(`${paintDiff(lines, screen.paint)}\n`);
    }
    const text = status === 'skipped' ? STATUS_WORDS.skipped : (this.isOneLine ? inOneLine : inFull)(event);
    const lines = `${host} | ${text}`.split('\n');
    screen.print(lines.map((line) => screen.paint(line, STATUS_COLOURS[status])).join('\n'));
  }
}
