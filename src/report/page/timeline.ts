import type { ResultRecord } from '../../journal/format.ts';
import { type History, type PlayedTask, stoppedHost } from '../../journal/history.ts';
import { formatDuration } from '../durations.ts';
import { counted, sortHosts } from '../host-groups.ts';
import { html, type Markup, percent } from './html.ts';

/** A browser draws this many at once without delay. Past it, short tasks that follow each other share a bar. */
const MAX_BARS = 20_000;
const MAX_BARS_IN_LANE = 500;
const THINNEST_SHARE = 0.0015;
/** A task gets its name in the top lane if it takes this share of the run. */
const NAMED_SHARE = 0.04;
const TICKS = 6;

/** Where tasks share a bar, the last of these among them gives its colour. */
const LOOKS = ['skipped', 'ok', 'changed', 'forgiven', 'failed'] as const;
type Look = (typeof LOOKS)[number];

interface Bar {
  readonly name: string;
  readonly look: Look;
  readonly from: number;
  readonly at: number;
  readonly count: number;
}

function lookOf({ status, forgiven }: ResultRecord): Look {
  if (forgiven) return 'forgiven';
  return status === 'unreachable' ? 'failed' : status;
}

/** Joins neighbours as long as they fit in `shortest` together. */
function joined(bars: readonly Bar[], shortest: number): Bar[] {
  const result: Bar[] = [];
  for (const bar of bars) {
    const last = result.at(-1);
    if (!last || bar.at - last.from > shortest || bar.look === 'failed') result.push(bar);
    else {
      const louder = LOOKS.indexOf(bar.look) > LOOKS.indexOf(last.look) ? bar : last;
      result[result.length - 1] = { ...louder, from: last.from, at: bar.at, count: last.count + 1 };
    }
  }
  return result;
}

function extent({ from, at }: Pick<Bar, 'from' | 'at'>, total: number): Markup {
  const width = Math.max(at - from, total * THINNEST_SHARE);
  return html`x="${percent(Math.min(from, total - width), total)}" width="${percent(width, total)}"`;
}

function drawBar(bar: Bar, total: number): Markup {
  const others = bar.count > 1 && ` and ${counted(bar.count - 1, 'other task')}`;
  return html`<rect class="${bar.look}" ${extent(bar, total)}><title>${bar.name}${others}: ${bar.look}, ${formatDuration(bar.at - bar.from)}</title></rect>`;
}

function hostLane(host: string, bars: readonly Bar[], total: number, most: number): Markup {
  const count = (look: Look): number => bars.filter((bar) => bar.look === look).length;
  const shown = bars.length > most ? joined(bars, total / most) : bars;
  const tally = (['ok', 'changed'] as const)
    .map((look) => count(look) && `${count(look)} ${look}`)
    .filter(Boolean)
    .join(', ');
  const hasFailed = count('failed') > 0;
  return html`<div class="lane"><span class="${hasFailed && 'stopped'}" title="${host}">${host}</span><svg role="img" aria-label="${host}: ${tally}">${shown.map((bar) => drawBar(bar, total))}</svg><span class="soft">${hasFailed && html`<span class="stopped">failed</span> `}${tally}</span></div>\n`;
}

function taskLane(tasks: readonly PlayedTask[], total: number): Markup {
  let taken = 0;
  const spans = tasks.flatMap(({ name, results }) => {
    const from = results.reduce((first, result) => Math.min(first, result.from), total);
    const at = results.reduce((last, result) => Math.max(last, result.at), 0);
    // Where hosts do not move in step, tasks overlap, and only the first is named.
    if (from < taken || at - from < total * NAMED_SHARE) return [];
    taken = at;
    return html`<svg ${extent({ from, at }, total)}><rect class="task" width="100%"><title>${name}</title></rect><text x="4" y="12">${name}</text></svg>`;
  });
  return html`<div class="lane"><span class="soft">tasks</span><svg>${spans}</svg></div>`;
}

function axis(total: number): Markup {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(1, total / TICKS)));
  const step = [1, 2, 5, 10].map((factor) => factor * magnitude).find((size) => total / size <= TICKS) ?? total;
  const times = Array.from({ length: Math.ceil((total * (1 - NAMED_SHARE)) / step) }, (_, index) => index * step);
  const ticks = times.map(
    (time) => html`<text x="${percent(time, total)}" y="12">| ${time > 0 ? formatDuration(time) : 0}</text>`,
  );
  return html`<div class="lane"><span></span><svg>${ticks}</svg></div>`;
}

export function legend(): Markup {
  const names = { forgiven: 'ignored or rescued' } as Partial<Record<Look, string>>;
  return html`<small>${LOOKS.map((look) => html`<span class="key"><svg><rect class="${look}" width="100%"></rect></svg> ${names[look] ?? look}</span>`)}</small>`;
}

/** A lane for each host, with a bar for each task. Hosts that failed come first. */
export function timeline({ hosts, tasks, duration }: History): Markup {
  const bars = new Map(hosts.map((host): [string, Bar[]] => [host, []]));
  const stopped = new Set<string>();
  for (const { name, results } of tasks) {
    for (const result of results) {
      bars.get(result.host)?.push({ name, look: lookOf(result), from: result.from, at: result.at, count: 1 });
      if (stoppedHost(result)) stopped.add(result.host);
    }
  }
  // A resumed run has nothing to do on the hosts that had finished.
  const busy = hosts.filter((host) => bars.get(host)?.length);
  const most = Math.min(MAX_BARS_IN_LANE, Math.ceil(MAX_BARS / busy.length));
  const lanes = [...new Set([...sortHosts(stopped), ...sortHosts(busy)])].map((host) =>
    hostLane(host, bars.get(host)?.sort((a, b) => a.from - b.from) ?? [], duration, most),
  );
  return html`<div class="lanes"><div class="scale">${axis(duration)}${taskLane(tasks, duration)}</div>${lanes}</div>`;
}
