// How some hosts' failure becomes that of their batch: `any_errors_fatal`, `run_once` and `max_fail_percentage`.
import type { Task } from '../playbook/model.ts';
import {
  warnOfAlwaysForAll,
  warnOfComputedIgnoring,
  warnOfCountedFailure,
  warnOfFailedRescue,
  warnOfRescuedHandler,
  warnOfSharedRescue,
} from './differences.ts';
import type { Outcome } from './outcome.ts';
import type { PlayBatch } from './play-batch.ts';
import type { TaskPlace } from './task.ts';

export interface FailedTask {
  readonly task: Task;
  readonly place: TaskPlace;
  /** All that came to it, of which one ran it under `run_once`. */
  readonly hosts: readonly string[];
  readonly outcomes: ReadonlyMap<string, Outcome>;
  readonly runOnce: boolean;
  readonly failsAll: boolean;
}

export function spreadFailure(batch: PlayBatch, failed: FailedTask): void {
  const { task, place, hosts, outcomes } = failed;
  const { roster, options, handlers } = batch;
  const hasMoreToRun = (host: string): boolean =>
    place.precedesAlways || (options.forceHandlers && handlers.isNotified(host));
  const lingering = hosts.filter((host) => roster.hasFailed(host) && hasMoreToRun(host));
  if (place.inRescuableFlush && place.turn?.handler !== task) warnOfRescuedHandler(batch, task);
  if (failed.failsAll) {
    warnOfComputedIgnoring(batch, task);
    if (place.rescuable) warnOfSharedRescue(batch, task);
    else if (place.rescuing) warnOfFailedRescue(batch, task, hosts);
    if (!place.rescuable && failed.runOnce && place.precedesAlways) warnOfAlwaysForAll(batch, task);
    failAll(batch, place.rescuable);
  }
  // As in Ansible, a failure of all counts as one of the hosts that were not reached too.
  const unreached = failed.failsAll ? hosts.filter((host) => outcomes.get(host)?.status === 'unreachable') : [];
  if (unreached.length > 0) batch.endings.add('unreachable');
  checkFailureLimit(batch, unreached.length);
  if (batch.endings.has('max_fail_percentage') && lingering.length > 0) warnOfCountedFailure(batch, task);
}

export function checkFailureLimit(batch: PlayBatch, further = 0): void {
  const limit = batch.options.maxFailPercentage;
  if (limit === undefined) return;
  const failures = batch.hosts.filter((host) => batch.roster.hasFailed(host) && !batch.lostBefore.has(host)).length;
  if ((failures + further) * 100 <= limit * batch.hosts.length) return;
  failAll(batch, false);
  batch.endings.add('max_fail_percentage');
}

/** A failure that no `rescue` takes up is also that of the hosts that `meta` has taken out of the play or the role. */
function failAll({ hosts, roster, endings }: PlayBatch, rescuable: boolean): void {
  if (!rescuable) endings.add('fatal');
  for (const host of hosts)
    if (roster.isActive(host) || (!rescuable && roster.hasLeft(host))) roster.fail(host, { rescuable });
}
