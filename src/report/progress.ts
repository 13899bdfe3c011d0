import { stripVTControlCharacters } from 'node:util';
import type { RunEvent, Status } from '../engine/events.ts';
import { isFailure } from '../engine/outcome.ts';
import { formatDuration } from './durations.ts';
import { counted } from './host-groups.ts';
import { type Colour, type Paint, printable } from './paint.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const SPINNER_STEP_MS = 100;
const MAX_NAME_WIDTH = 28;

interface HostProgress {
  readonly name: string;
  ok: number;
  changed: number;
  task: string;
  /** When the running task began. */
  since: number | undefined;
  /** The latest output, or what is waited for. */
  detail: string;
  stoppedBy: Status | undefined;
}

export interface Area {
  readonly rows: number;
  readonly columns: number;
}

type Cell = readonly [text: string, colour?: Colour];

/** One line of the terminal, whatever the cells hold. */
function fit(cells: readonly Cell[], columns: number, paint: Paint): string {
  let room = columns - 1;
  const fitted = cells.map(([text, colour]) => {
    const letters = [...printable(stripVTControlCharacters(text).replace(/\s/g, ' '))];
    const shown = letters.length > room ? [...letters.slice(0, room - 1), '…'].slice(0, room) : letters;
    room -= shown.length;
    return shown.length > 0 ? paint(shown.join(''), colour) : '';
  });
  return fitted.join('');
}

/** Where each host of the current play stands. */
export class Progress {
  private readonly known = new Map<string, HostProgress>();
  private playing: HostProgress[] = [];
  private task = '';

  constructor(private readonly started: number) {}

  hear(event: RunEvent, now: number): void {
    if (event.type === 'play-start') this.playing = event.hosts.map((name) => this.host(name));
    else if (event.type === 'task-start') this.task = event.task.name;
    else if (event.type === 'included') for (const name of event.hosts) this.host(name).since = undefined;
    if (!('host' in event)) return;
    const host = this.host(event.host);
    if (event.type === 'host-start') Object.assign(host, { task: event.task.name, since: now, detail: '' });
    else if (event.type === 'progress') host.detail = event.message;
    else if (event.type === 'retry') host.detail = `waiting to try again (${event.retriesLeft} left)`;
    else if (event.type === 'item-result') host.detail = '';
    else if (event.type === 'task-result') {
      host.since = undefined;
      if (event.status === 'ok' || event.status === 'changed') host[event.status]++;
      if (isFailure(event.status) && !event.forgiven) host.stoppedBy = event.status;
    }
  }

  /** Where not all hosts fit, those that have been at work longest come first, then those that failed. */
  lines({ rows, columns }: Area, now: number, paint: Paint): string[] {
    const urgency = ({ since, stoppedBy }: HostProgress): number => since ?? now + (stoppedBy ? 1 : 2);
    const fits = this.playing.length < rows;
    const shown = fits
      ? this.playing
      : this.playing.toSorted((a, b) => urgency(a) - urgency(b)).slice(0, Math.max(0, rows - 2));
    const width = Math.min(MAX_NAME_WIDTH, Math.max(0, ...shown.map(({ name }) => name.length)));
    const rest: Cell[] = [[`  and ${counted(this.playing.length - shown.length, 'more host')}`, 'grey']];
    const lines = [this.heading(now), ...shown.map((host) => this.row(host, width, now)), ...(fits ? [] : [rest])];
    return lines.slice(0, rows).map((cells) => fit(cells, columns, paint));
  }

  private host(name: string): HostProgress {
    const host = this.known.get(name) ?? {
      name,
      ok: 0,
      changed: 0,
      task: '',
      since: undefined,
      detail: '',
      stoppedBy: undefined,
    };
    this.known.set(name, host);
    return host;
  }

  private heading(now: number): Cell[] {
    const working = this.playing.filter(({ since }) => since !== undefined).length;
    const failed = this.playing.filter(({ stoppedBy }) => stoppedBy).length;
    return [
      [
        `${SPINNER[Math.floor(now / SPINNER_STEP_MS) % SPINNER.length]} ${formatDuration(now - this.started)}  `,
        'cyan',
      ],
      [`${working} of ${counted(this.playing.length, 'host')} at work  `, 'grey'],
      [failed > 0 ? `${failed} failed  ` : '', 'red'],
      [this.task],
    ];
  }

  private row({ name, ok, changed, task, since, detail, stoppedBy }: HostProgress, width: number, now: number): Cell[] {
    const counts: Cell[] = [
      [`  ${name.padEnd(width)}  `, stoppedBy && 'red'],
      [`ok=${String(ok + changed).padEnd(3)} `, 'green'],
      [`changed=${String(changed).padEnd(3)} `, changed > 0 ? 'yellow' : 'grey'],
    ];
    if (since === undefined) return [...counts, stoppedBy ? [stoppedBy, 'red'] : ['done', 'grey']];
    return [
      ...counts,
      [`${formatDuration(now - since).padEnd(7)} `, 'cyan'],
      [task === this.task ? '' : `${task}  `],
      [detail, 'grey'],
    ];
  }
}
