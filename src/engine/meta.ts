import { ParseError } from '../errors.ts';
import type { Task } from '../playbook/model.ts';
import { didYouMean } from '../suggest.ts';
import { writtenText } from '../values/data.ts';
import type { Batch } from './batch.ts';
import type { Assignment } from './call.ts';
import { ConnectionSettings } from './connection-settings.ts';
import { skipOf } from './item.ts';
import { Keywords } from './keyword-values.ts';
import { failureOf, reportOf } from './outcome.ts';
import { settle } from './settle.ts';
import { describeTask, type TaskPlace } from './task.ts';
import { taskVariables } from './variables.ts';

interface MetaAction {
  /** Whose `when` counts: each host's own, or the first host's for all. */
  readonly decidedBy: 'each' | 'first';
  act(batch: Batch, hosts: readonly string[], task: Task, flush: Flush): unknown;
}
type Flush = (hosts: readonly string[]) => Promise<void>;

function endFor(batch: Batch, hosts: readonly string[]): void {
  for (const host of hosts) batch.ended.add(host);
}

async function resetConnection(batch: Batch, task: Task, host: string): Promise<void> {
  const variables = await taskVariables(batch, task.inherited, host);
  const settings = new ConnectionSettings(batch.run, host, variables, Keywords.inherited(task.inherited, variables));
  await batch.run.connections.get(await settings.target(batch.play.folder)).close();
}

const META_ACTIONS: Readonly<Record<string, MetaAction>> = {
  noop: { decidedBy: 'first', act: () => {} },
  flush_handlers: { decidedBy: 'each', act: (_batch, hosts, _task, flush) => flush(hosts) },
  refresh_inventory: { decidedBy: 'first', act: ({ run }) => run.inventory.refresh() },
  clear_facts: {
    decidedBy: 'first',
    act(batch) {
      for (const host of batch.hosts) batch.run.stateOf(host).clearFacts();
    },
  },
  clear_host_errors: {
    decidedBy: 'first',
    act(batch) {
      // A failed host comes back for the next play, an unreachable one for the next task.
      endFor(
        batch,
        batch.hosts.filter((host) => batch.run.failed.has(host)),
      );
      for (const host of batch.ended) batch.halted.delete(host);
      batch.clearErrors();
    },
  },
  reset_connection: {
    decidedBy: 'each',
    act: (batch, hosts, task) => Promise.all(hosts.map((host) => resetConnection(batch, task, host))),
  },
  end_host: { decidedBy: 'each', act: endFor },
  end_batch: { decidedBy: 'first', act: (batch) => endFor(batch, batch.hosts) },
  end_play: {
    decidedBy: 'first',
    act(batch) {
      endFor(batch, batch.hosts);
      batch.endsPlay = true;
    },
  },
  end_role: {
    decidedBy: 'each',
    act(batch, hosts, { inherited: { role } }) {
      if (role) for (const host of hosts) batch.leavingRole.set(host, role);
    },
  },
};

export function metaActionOf(task: Task): MetaAction {
  const name = writtenText(task.arguments.at(-1)?.data)?.trim() ?? '';
  const action = Object.hasOwn(META_ACTIONS, name) ? META_ACTIONS[name] : undefined;
  if (name === 'end_role' && !task.inherited.role)
    throw new ParseError("'meta: end_role' can only stand in a role.", task);
  if (task.loop) throw new ParseError('A meta task cannot loop.', task);
  if (action) return action;
  const known = Object.keys(META_ACTIONS);
  throw new ParseError(`'${name}' is not a meta action.`, {
    position: task.position,
    hint: didYouMean(name, known) ?? `Use one of: ${known.join(', ')}.`,
  });
}

/** A meta task counts in no recap, unless its condition cannot be evaluated. */
async function holdsFor(assignment: Assignment, { rescuable }: TaskPlace): Promise<boolean> {
  const { batch, task, info, host } = assignment;
  try {
    const skip = await skipOf(assignment, await taskVariables(batch, task.inherited, host));
    if (skip)
      batch.run.emit({ type: 'task-result', task: info, host, looped: false, forgiven: undefined, ...reportOf(skip) });
    return !skip;
  } catch (error) {
    await settle(assignment, failureOf(error, task.position), { rescuable, sharedWith: [host] });
    return false;
  }
}

export async function runMeta(
  batch: Batch,
  task: Task,
  hosts: readonly string[],
  place: TaskPlace,
  flush: Flush,
): Promise<void> {
  const action = metaActionOf(task);
  const info = await describeTask(batch, task, hosts[0] ?? '', place.inHandler);
  batch.run.emit({ type: 'task-start', task: info, hosts });
  const deciding = action.decidedBy === 'first' ? hosts.slice(0, 1) : hosts;
  const willing: string[] = [];
  for (const host of deciding) if (await holdsFor({ batch, task, info, host }, place)) willing.push(host);
  if (willing.length > 0) await action.act(batch, willing, task, flush);
}
