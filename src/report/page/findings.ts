import { isFailure } from '../../engine/outcome.ts';
import type { ResultRecord } from '../../journal/format.ts';
import { type History, type PlayedTask, slowestOf } from '../../journal/history.ts';
import type { ChangeRecord } from '../../modules/carry-out.ts';
import type { PlainObject } from '../../values/plain.ts';
import { type HostGroup, HostGroups } from '../host-groups.ts';
import { positionFields } from '../json-events.ts';
import { maskedDiffLines } from '../masked-diffs.ts';

const SLOWEST_SHOWN = 10;
const DIFF_CONTEXT = 3;

export type Failure = Pick<ResultRecord, 'status' | 'forgiven' | 'message'>;

export interface TaskFindings<Shared> {
  readonly task: PlayedTask;
  readonly groups: readonly HostGroup<Shared>[];
}

/** What is worth telling of a run and the runs that it resumed. */
export interface Findings {
  /** Oldest first. */
  readonly runs: readonly History[];
  readonly slowest: readonly (ReturnType<typeof slowestOf> & { readonly task: PlayedTask })[];
  readonly failures: readonly TaskFindings<Failure>[];
  readonly changes: readonly TaskFindings<ChangeRecord>[];
}

function grouped<Shared>(
  tasks: readonly PlayedTask[],
  pick: (result: ResultRecord) => readonly Shared[],
): TaskFindings<Shared>[] {
  return tasks.flatMap((task) => {
    const groups = new HostGroups<Shared>();
    for (const result of task.results) for (const shared of pick(result)) groups.add(result.host, shared);
    const list = groups.list();
    return list.length > 0 ? [{ task, groups: list }] : [];
  });
}

export function findingsOf(runs: readonly History[]): Findings {
  const tasks = runs.flatMap((run) => run.tasks);
  return {
    runs,
    slowest: tasks
      .map((task) => ({ task, ...slowestOf(task) }))
      .sort((a, b) => b.duration - a.duration)
      .slice(0, SLOWEST_SHOWN),
    failures: grouped(tasks, ({ status, forgiven, message }) =>
      isFailure(status) ? [{ status, forgiven, message }] : [],
    ),
    // A loop can fail after some of its items have changed the host. A command that reports no change only read.
    changes: grouped(tasks, ({ status, changes }) =>
      changes.filter(({ kind }) => kind !== 'command' || status === 'changed'),
    ),
  };
}

/** Without the two lines that name the subject. */
export function changeLines(change: ChangeRecord): string[] {
  return maskedDiffLines(change, DIFF_CONTEXT).slice(2);
}

export function findingsFields({ runs, slowest, failures, changes }: Findings): PlainObject {
  const place = ({ run, name, position }: PlayedTask): PlainObject => ({
    run,
    task: name,
    position: positionFields(position),
  });
  return {
    runs: runs.map(({ header, state, duration, hosts }) => ({ id: header.id, state, milliseconds: duration, hosts })),
    slowest: slowest.map(({ task, host, duration }) => ({ ...place(task), host, milliseconds: duration })),
    failures: failures.flatMap(({ task, groups }) =>
      groups.map(({ hosts, shared }) => ({ ...place(task), hosts, ...shared })),
    ),
    changes: changes.flatMap(({ task, groups }) =>
      groups.map(({ hosts, shared }) => ({
        ...place(task),
        hosts,
        kind: shared.kind,
        summary: shared.summary,
        diff: changeLines(shared).join('\n') || undefined,
      })),
    ),
  };
}
