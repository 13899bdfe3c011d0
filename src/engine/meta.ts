import { ParseError } from '../errors.ts';
import type { Task } from '../playbook/model.ts';
import { didYouMean } from '../suggest.ts';
import { writtenText } from '../values/data.ts';
import { audited } from './audit.ts';
import { ConnectionSettings } from './connection-settings.ts';
import { warnIfAlwaysSkipped, warnOfWaitingHosts } from './differences.ts';
import { type HostTask, skipOf } from './item.ts';
import { Keywords } from './keyword-values.ts';
import { reportFor } from './masking.ts';
import { failureOf, type Outcome, outcomeOf } from './outcome.ts';
import type { PlayBatch } from './play-batch.ts';
import { matchedHosts } from './play-options.ts';
import { recordResult } from './results.ts';
import { startTask, type TaskPlace } from './task.ts';
import type { Variables } from './variables.ts';

interface MetaAction {
  /** Whose `when` counts: each host's own, or the first host's for all. */
  readonly decidedBy: 'each' | 'first';
  act(batch: PlayBatch, hosts: readonly string[], task: Task, flush: Flush): unknown;
}
type Flush = (hosts: readonly string[]) => Promise<void>;

async function resetConnection(batch: PlayBatch, task: Task, host: string): Promise<void> {
  const variables = await batch.run.variables.forTask(batch, task.inherited, host);
  const settings = new ConnectionSettings(
    batch.run.setup,
    host,
    batch.play.folder,
    variables,
    Keywords.inherited(task.inherited, variables),
  );
  await batch.run.connections.get(await settings.target()).close();
}

/** Hosts that the play no longer matches leave it. New ones wait for the next play. */
async function refreshInventory({ run, play, hosts, roster }: PlayBatch): Promise<void> {
  await run.variables.refreshInventory();
  const matched = new Set(await matchedHosts(run, play));
  roster.endHosts(hosts.filter((host) => !matched.has(host)));
}

const META_ACTIONS: Readonly<Record<string, MetaAction>> = {
  noop: { decidedBy: 'first', act: () => {} },
  flush_handlers: { decidedBy: 'each', act: (_batch, hosts, _task, flush) => flush(hosts) },
  refresh_inventory: { decidedBy: 'first', act: refreshInventory },
  clear_facts: { decidedBy: 'first', act: ({ run, hosts }) => run.variables.clearFacts(hosts) },
  clear_host_errors: {
    decidedBy: 'first',
    act: (batch, _hosts, task) =>
      warnOfWaitingHosts(batch, task, batch.roster.clearErrors(batch.hosts, batch.playHosts)),
  },
  reset_connection: {
    decidedBy: 'each',
    act: (batch, hosts, task) => Promise.all(hosts.map((host) => resetConnection(batch, task, host))),
  },
  end_host: { decidedBy: 'each', act: ({ roster }, hosts) => roster.endHosts(hosts) },
  end_batch: { decidedBy: 'first', act: ({ roster, hosts }) => roster.endHosts(hosts) },
  end_play: {
    decidedBy: 'first',
    act(batch) {
      batch.roster.endHosts(batch.hosts);
      batch.endings.add('end_play');
    },
  },
  end_role: {
    decidedBy: 'each',
    act(batch, hosts, { inherited: { role } }) {
      warnIfAlwaysSkipped(batch);
      if (role) batch.roster.endRole(hosts, role);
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
async function holdsFor(hostTask: HostTask, { rescuable }: TaskPlace): Promise<boolean> {
  const { batch, task, info, host } = hostTask;
  try {
    const variables = await batch.run.variables.forTask(batch, task.inherited, host);
    const decide = async (seen: Variables): Promise<Outcome> => (await skipOf(task, seen)) ?? outcomeOf(new Map());
    const outcome = await audited({ ...hostTask, variables }, (seen) => decide(seen.variables));
    const skip = outcome.status === 'skipped' ? outcome : undefined;
    if (skip)
      batch.run.events.emit({
        type: 'task-result',
        task: info,
        host,
        looped: false,
        forgiven: undefined,
        ...(await reportFor(skip)),
      });
    return !skip;
  } catch (error) {
    await recordResult(hostTask, failureOf(error, task.position), { rescuable, sharedWith: [host] });
    return false;
  }
}

export async function runMeta(
  batch: PlayBatch,
  task: Task,
  hosts: readonly string[],
  place: TaskPlace,
  flush: Flush,
): Promise<void> {
  const action = metaActionOf(task);
  const { details } = batch.run;
  const { info, variables } = await startTask(batch, task, hosts[0] ?? '', place);
  await details?.describeTask({ batch, task, info }, variables);
  batch.run.events.emit({ type: 'task-start', task: info, hosts });
  const deciding = action.decidedBy === 'first' ? hosts.slice(0, 1) : hosts;
  const willing: string[] = [];
  for (const host of deciding) {
    // Ansible starts such a task once for each host.
    if (host !== hosts[0]) details?.emit({ type: 'task-start', task: info, hosts: [host] });
    if (!(await holdsFor({ batch, task, info, host }, place))) continue;
    willing.push(host);
    if (action === META_ACTIONS.flush_handlers) await details?.tellNotified(batch, [host]);
  }
  if (willing.length > 0) await action.act(batch, willing, task, flush);
}
