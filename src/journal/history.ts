import { isFailure } from '../engine/outcome.ts';
import type { Header, ResultRecord, TaskRecord } from './format.ts';
import { type Provenance, provenanceOf } from './provenance.ts';
import type { Journal, RunState } from './store.ts';

/** A task, with how it ended on each host. */
export interface PlayedTask extends Pick<TaskRecord, 'name' | 'position'> {
  readonly run: string;
  readonly results: ResultRecord[];
}

/** One run, arranged for looking back. Times count from its start, in milliseconds. */
export interface History {
  readonly header: Header;
  readonly provenance: Provenance;
  readonly state: RunState;
  readonly duration: number;
  readonly hosts: readonly string[];
  readonly tasks: readonly PlayedTask[];
  /** The journal filled up before the run ended. */
  readonly isCut: boolean;
}

export function stoppedHost({ status, forgiven }: ResultRecord): boolean {
  return isFailure(status) && !forgiven;
}

/** How long the slowest host took, and which that was. */
export function slowestOf({ results }: PlayedTask): { readonly host: string; readonly duration: number } {
  const timed = results.map(({ host, from, at }) => ({ host, duration: at - from }));
  return timed.reduce(
    (slowest, each) => (each.duration > slowest.duration ? each : slowest),
    timed[0] ?? { host: '', duration: 0 },
  );
}

/** Under `serial` and `free` a task starts several times. Those starts are joined, until a host comes to it again. */
function playedTasks(journal: Journal): PlayedTask[] {
  const started = new Map(journal.all('task').map((task) => [task.id, task]));
  const alike = new Map<string, { readonly task: PlayedTask; readonly hosts: Set<string> }[]>();
  const tasks: PlayedTask[] = [];
  for (const result of journal.all('result')) {
    const { name = '', position } = started.get(result.task) ?? {};
    const key = `${name} ${position?.file} ${position?.line}`;
    const rounds = alike.get(key) ?? [];
    let round = rounds.find(({ hosts }) => !hosts.has(result.host));
    if (!round) {
      round = { task: { name, position, run: journal.header.id, results: [] }, hosts: new Set() };
      alike.set(key, [...rounds, round]);
      tasks.push(round.task);
    }
    round.hosts.add(result.host);
    round.task.results.push(result);
  }
  return tasks;
}

export function historyOf(journal: Journal): History {
  const times = journal.records.flatMap((record) => ('at' in record ? [record.at] : []));
  return {
    header: journal.header,
    provenance: provenanceOf(journal),
    state: journal.state,
    duration: times.at(-1) ?? 0,
    hosts: [...new Set(journal.all('play').flatMap(({ hosts }) => hosts))],
    tasks: playedTasks(journal),
    isCut: journal.all('full').length > 0,
  };
}
