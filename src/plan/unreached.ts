import type { AuditedTask } from '../engine/audit.ts';
import { readInclusion } from '../engine/includes.ts';
import { renderItem, skipOf } from '../engine/item.ts';
import { Keywords } from '../engine/keyword-values.ts';
import type { PlayBatch } from '../engine/play-batch.ts';
import { flatMapInOrder } from '../engine/promises.ts';
import { TaskSelector } from '../engine/selection.ts';
import { hasComputedAction, taskName } from '../engine/task.ts';
import { actionOf } from '../engine/task-arguments.ts';
import { unlessUsersFault } from '../errors.ts';
import { type Step, type Task, tasksOf } from '../playbook/model.ts';
import { str } from '../values/python.ts';
import { Reads, type Unknowns } from './unknowns.ts';

// A plan does not come to every task that the run may. These find the others, without playing any.

export async function unreachedTask(batch: PlayBatch, task: Task, host: string): Promise<AuditedTask> {
  const { run, play } = batch;
  const isNamed = !task.control && !hasComputedAction(task);
  const module = isNamed && (await run.plugins.findModule(task.action, play, task).catch(unlessUsersFault));
  const info = { id: 0, name: taskName(task), action: task.action, position: task.position, handler: false };
  const variables = await run.variables.forTask(batch, task.inherited, host);
  return { batch, task, info, host, variables, action: module ? actionOf(task, module) : undefined };
}

export function selectedTasks({ run }: PlayBatch, steps: readonly Step[]): Task[] {
  const selector = new TaskSelector(run.setup);
  return [...tasksOf(steps)].filter((task) => selector.hasTags(task));
}

/** Whether its `when` is false, for reasons that the plan knows. */
export async function isRuledOut(audited: AuditedTask, unknowns: Unknowns): Promise<boolean> {
  if (audited.task.loop) return false;
  const reads = new Reads();
  const skip = await skipOf(audited.task, unknowns.watch(audited, reads)).catch(unlessUsersFault);
  return skip !== undefined && !reads.doubt && !reads.chance;
}

/** What an include brings in if its `when` holds, provided that the plan knows its name. */
export async function includedSteps(audited: AuditedTask, unknowns: Unknowns): Promise<readonly Step[] | undefined> {
  const { batch, task } = audited;
  const reads = new Reads();
  const unconditional = { ...audited, task: { ...task, inherited: { ...task.inherited, when: [] } } };
  const item = await renderItem(unconditional, unknowns.watch(audited, reads));
  const [inclusion] = item.ready || reads.doubt || reads.chance ? [] : item.outcome.inclusions;
  return inclusion && (await readInclusion(batch, task, inclusion, []).catch(unlessUsersFault))?.steps;
}

export async function notifiedHandlers({ batch, task, variables }: AuditedTask): Promise<Task[]> {
  const names = await Keywords.inherited(task.inherited, variables).value('notify').catch(unlessUsersFault);
  return flatMapInOrder([names ?? []].flat(), async (name) => [...(await batch.handlers.matching(str(name)))]);
}
