import type { Observer } from '../host/contract.ts';
import type { Change } from '../modules/changes/executors.ts';
import type { ModuleContext } from '../modules/contract.ts';
import type { Block, Play } from '../playbook/model.ts';
import type { HostTask } from './item.ts';
import type { TaskOnHost } from './module-context.ts';
import type { Outcome } from './outcome.ts';
import type { PlayBatch } from './play-batch.ts';
import type { Run } from './run.ts';
import type { ModuleCall, PlannedCall } from './run-module.ts';
import type { Variables } from './variables.ts';

export interface AuditedTask extends HostTask {
  readonly variables: Variables;
}

/** Follows one call of a module. */
export interface CallAudit {
  /** What the module gets to look at its host with. */
  observer?(host: Observer): Observer;
  /** Comes before the module plans. */
  began?(context: ModuleContext): void;
  /** Comes before each change, in check mode too. By throwing, it prevents the change. */
  admit(change: Change, planned: PlannedCall): Promise<void>;
  /** `error` is what the module threw, if it did. */
  conclude?(outcome: Outcome, error?: unknown): Promise<Outcome>;
}

/** Follows a run from within: a plan to tell what it has decided, and a run to keep to a saved plan. */
export interface RunAudit {
  /** Stands around a task on one host. */
  task(task: AuditedTask, play: (variables: Variables) => Promise<Outcome>): Promise<Outcome>;
  /** In place of `task`, for one that the resumed run had ended. */
  recalled?(task: AuditedTask, outcome: Outcome): void;
  call(call: ModuleCall, on: TaskOnHost): CallAudit;
  /** Whether `until` and `retries` would wait in vain. */
  forbidsRetry(on: TaskOnHost): boolean;
  /** A dry run of the task does not show what it would do. `detail` reads on from its name. */
  unforeseeable?(on: TaskOnHost, detail: string): void;
  /** These hosts have come to the end of a block that has a `rescue`, without needing it. */
  passedRescue?(batch: PlayBatch, block: Block, hosts: readonly string[]): Promise<void>;
  foundNoHosts?(run: Run, play: Play): Promise<void>;
  finish?(run: Run): void;
}

/** Plays a task on one host, under the run's audit if it has one. */
export function audited<Given extends AuditedTask>(
  task: Given,
  play: (task: Given) => Promise<Outcome>,
): Promise<Outcome> {
  const { audit } = task.batch.run.setup;
  return audit ? audit.task(task, (variables) => play({ ...task, variables })) : play(task);
}
