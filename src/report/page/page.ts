import { createHash } from 'node:crypto';
import { type History, type PlayedTask, slowestOf, stoppedHost } from '../../journal/history.ts';
import { describeCommit, describeOperator } from '../../journal/provenance.ts';
import type { ChangeRecord } from '../../modules/carry-out.ts';
import { formatDuration } from '../durations.ts';
import { counted, type HostGroup, nameSome } from '../host-groups.ts';
import { nearbyPlace } from '../problems.ts';
import { changeLines, type Findings } from './findings.ts';
import { type Content, html, type Markup, percent } from './html.ts';
import { STYLE } from './style.ts';
import { legend, timeline } from './timeline.ts';

const MAX_NAMED_HOSTS = 8;
/** For the whole page. */
const MAX_DIFF_LINES = 100_000;
/** In each task, the diffs after these are folded. */
const OPEN_DIFFS = 3;
const MAX_OPEN_LINES = 60;

function hostNames(hosts: readonly string[]): Markup {
  return html`<span class="soft" title="${hosts.length > MAX_NAMED_HOSTS && hosts.join(', ')}">${nameSome(hosts, MAX_NAMED_HOSTS)}</span>`;
}

function runCaption({ header, duration, provenance }: History): string {
  const started = `${new Date(header.started).toISOString().slice(0, 19).replace('T', ' ')} UTC`;
  const parts = [
    header.id,
    started,
    formatDuration(duration),
    describeOperator(provenance),
    describeCommit(provenance),
  ];
  return parts.filter(Boolean).join(' · ');
}

function stateBadge({ state }: History): Markup {
  return html`<span class="state ${state}">${state}</span>`;
}

class Page {
  private diffLinesLeft = MAX_DIFF_LINES;

  constructor(
    private readonly findings: Findings,
    private readonly latest: History,
  ) {}

  get title(): string {
    const { command, subject, playbooks, checkMode } = this.latest.header;
    return `deployctl ${command} ${subject ?? playbooks.join(' ')}${checkMode ? ' --check' : ''}`;
  }

  body(): Markup {
    const { runs } = this.findings;
    const resumed = runs.length > 1 && ` · with the ${counted(runs.length - 1, 'run')} that it resumed`;
    const cut =
      runs.some(({ isCut }) => isCut) &&
      html`<p class="stopped">A journal filled up, so its last tasks are missing.</p>`;
    return html`<h1>${this.title} ${stateBadge(this.latest)}</h1><p class="soft">${runCaption(this.latest)}${resumed}</p>${cut}
${this.figures()}${this.timelines()}${this.failures()}${this.slowest()}${this.changes()}${this.allTasks()}`;
  }

  private figures(): Markup {
    const { runs } = this.findings;
    const tasks = runs.flatMap((run) => run.tasks);
    const changed = tasks.flatMap(({ results }) => results.filter(({ status }) => status === 'changed'));
    const stopped = this.latest.tasks.flatMap(({ results }) => results.filter(stoppedHost));
    const hostsOf = (results: readonly { host: string }[]): number => new Set(results.map(({ host }) => host)).size;
    const figures: [target: string, label: string, figure: Content][] = [
      ['slowest', 'in all', formatDuration(runs.reduce((sum, { duration }) => sum + duration, 0))],
      ['tasks', 'tasks', tasks.length],
      ['timeline', 'hosts', new Set(runs.flatMap(({ hosts }) => hosts)).size],
      ['changes', 'with changes', hostsOf(changed)],
      ['failures', 'failed', hostsOf(stopped)],
    ];
    return html`<nav class="figures">${figures.map(([target, label, figure]) => html`<a class="card" href="#${target}"><b>${figure}</b>${label}</a>`)}</nav>`;
  }

  private timelines(): Markup {
    const { runs } = this.findings;
    const card = (run: History, index: number): Markup =>
      html`<div class="card">${runs.length > 1 && html`<h3>Run ${index + 1} ${stateBadge(run)} <small>${runCaption(run)}</small></h3>`}${timeline(run)}</div>`;
    return html`<h2 id="timeline">Timeline ${legend()}</h2>${runs.map(card)}`;
  }

  private taskLabel({ name, position, run }: PlayedTask): Markup {
    const { runs } = this.findings;
    const number = runs.findIndex(({ header }) => header.id === run) + 1;
    return html`${name} <small>${position && nearbyPlace(position, this.latest.header.folder)}${runs.length > 1 && ` · run ${number}`}</small>`;
  }

  private failures(): Content {
    const cards = this.findings.failures.map(({ task, groups }) => {
      const told = groups.map(
        ({ hosts, shared: { status, forgiven, message } }) =>
          html`<p><span class="${!forgiven && 'stopped'}">${status}${forgiven && ` and ${forgiven}`}</span> ${hostNames(hosts)}</p>${message && html`<pre><span>${message}</span></pre>`}`,
      );
      return html`<div class="card ${groups.some(({ shared }) => !shared.forgiven) && 'failure'}"><h3>${this.taskLabel(task)}</h3>${told}</div>`;
    });
    return cards.length > 0 && html`<h2 id="failures">Failures</h2>${cards}`;
  }

  private slowest(): Markup {
    const { slowest } = this.findings;
    const rows = slowest.map(
      ({ task, host, duration }) =>
        html`<tr><td>${this.taskLabel(task)}<td>${host}<td class="number">${formatDuration(duration)}<td class="bar"><svg><rect class="time" width="${percent(duration, slowest[0]?.duration ?? 0)}"></rect></svg>`,
    );
    return html`<h2 id="slowest">Slowest tasks</h2><div class="card"><table><tr><th>Task<th>Slowest host<th>Took<th>${rows}</table></div>`;
  }

  private changes(): Markup {
    const cards = this.findings.changes.map(
      ({ task, groups }) =>
        html`<div class="card"><h3>${this.taskLabel(task)}</h3>${groups.map((group, index) => this.change(group, index < OPEN_DIFFS))}</div>\n`,
    );
    const title = this.latest.header.checkMode ? 'What would change' : 'Changes';
    return html`<h2 id="changes">${title}</h2>${cards.length > 0 ? cards : html`<p class="soft">None.</p>`}`;
  }

  private change({ hosts, shared }: HostGroup<ChangeRecord>, isEarly: boolean): Markup {
    const caption = html`${shared.summary} ${hostNames(hosts)}`;
    if (shared.diff && this.diffLinesLeft <= 0)
      return html`<p>${caption} <small>The page is full; --json has this diff.</small></p>`;
    const lines = changeLines(shared);
    if (lines.length === 0) return html`<p>${caption}</p>`;
    this.diffLinesLeft -= lines.length;
    return html`<details ${isEarly && lines.length <= MAX_OPEN_LINES && 'open'}><summary>${caption}</summary><pre>${lines.map(diffLine)}</pre></details>`;
  }

  private allTasks(): Markup {
    const statuses = ['ok', 'changed', 'skipped', 'failed', 'unreachable'];
    const rows = this.findings.runs
      .flatMap(({ tasks }) => tasks)
      .map((task) => {
        const counts = statuses.map((wanted) => task.results.filter(({ status }) => status === wanted).length || '');
        return html`<tr><td>${this.taskLabel(task)}${[...counts, formatDuration(slowestOf(task).duration)].map((cell) => html`<td class="number">${cell}`)}\n`;
      });
    return html`<h2 id="tasks">All tasks</h2><details class="card"><summary>${counted(rows.length, 'task')}, in the order played</summary><table><tr><th>Task${statuses.map((status) => html`<th>${status}`)}<th>Took${rows}</table></details>`;
  }
}

function diffLine(line: string): Markup {
  if (line.startsWith('+')) return html`<ins>${line}</ins>`;
  if (line.startsWith('-')) return html`<del>${line}</del>`;
  return line.startsWith('@') ? html`<span class="hunk">${line}</span>` : html`<span>${line}</span>`;
}

/** One page that needs nothing else. Its policy allows its own style sheet, and no script or request. */
export function reportPage(findings: Findings, latest: History): string {
  const page = new Page(findings, latest);
  const styleHash = createHash('sha256').update(STYLE).digest('base64');
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${styleHash}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
${html`<title>${page.title}</title>`.source}
<style>${STYLE}</style></head>
<body>${page.body().source}</body></html>
`;
}
