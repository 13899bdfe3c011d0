import pLimit from 'p-limit';
import { ConnectionSettings } from '../engine/connection-settings.ts';
import { Keywords } from '../engine/keyword-values.ts';
import { HostLocks } from '../engine/locks.ts';
import type { Run } from '../engine/run.ts';
import { messageOf, UserError } from '../errors.ts';
import type { Host } from '../host/contract.ts';
import { createHost } from '../host/host.ts';
import { type Finding, planRollback, type RollbackStep } from '../host/undo/rollback.ts';
import { reverseObject } from '../kube/reverser.ts';
import type { ChangeRecord } from '../modules/carry-out.ts';
import { mountReversers } from '../modules/system/mount/reversers.ts';
import type { Connection } from '../transport/contract.ts';
import { restoredTarget } from '../transport/kinds.ts';
import type { AccessRecord } from './format.ts';
import { type Journal, readJournal, runIds } from './store.ts';

/** One machine's part in a rollback. Inventory hosts that lead to the same place share it. */
export interface MachinePlan {
  readonly name: string;
  /** The machine as each user that the runs became. */
  readonly users: readonly Host[];
  readonly steps: readonly RollbackStep[];
  /** Changes that left nothing to undo them with, latest first. */
  readonly irreversible: readonly string[];
  readonly handlers: readonly string[];
  /** Why the machine cannot be rolled back. */
  readonly error?: string;
}

export type StepResult = { readonly summary: string } & (
  | Finding
  | { readonly outcome: 'failed'; readonly reason: string }
);

/** A run with the runs that it resumed, oldest first, as far as their journals are still there. */
export function chainOf(journal: Journal): Journal[] {
  const present = new Set(runIds());
  return [...journal.header.resumes.flatMap((id) => (present.has(id) && readJournal(id)) || []), journal];
}

export function hasChanges(journal: Journal): boolean {
  // An `exec` of a plain command has nothing to undo, and must not stand in the way of the run before it.
  const isKnown = ({ kind }: ChangeRecord): boolean => kind !== 'command';
  if (journal.header.command === 'exec' && !journal.all('result').some(({ changes }) => changes.some(isKnown)))
    return false;
  return !journal.header.checkMode && journal.all('changing').length > 0;
}

/** The journal says where the host was and who changed it. Passwords and SSH options come from today's inventory. */
async function reach(run: Run, folder: string, { host, target: recorded, become }: AccessRecord): Promise<Host> {
  const variables = await run.variables.forHost(host, folder);

  const settings = new ConnectionSettings(run.setup, host, folder, variables, Keywords.own(new Map(), variables));
  const target = await restoredTarget(recorded, settings);
  return createHost({
    connection: run.connections.get(target),
    become: become && { ...become, password: await settings.becomePassword(become.method) },
    environment: {},
    signal: run.setup.abort,
  });
}

function irreversibleOn(hosts: ReadonlySet<string>, journal: Journal): string[] {
  const names = new Map(journal.all('task').map(({ id, name }) => [id, name]));
  const results = journal.all('result');
  const changed = results.filter(
    ({ host, delegate, status }) => hosts.has(delegate ?? host) && status !== 'ok' && status !== 'skipped',
  );
  const ended = new Set(results.map(({ task, host }) => `${task} ${host}`));
  const cutShort = journal
    .all('changing')
    .filter(({ task, host }) => hosts.has(host) && names.has(task) && !ended.has(`${task} ${host}`));
  return [
    ...changed.flatMap(({ task, changes }) =>
      changes
        .filter(({ kind }) => kind === 'command' || kind === 'system')
        .map(({ summary }) => `${names.get(task)}: ${summary}`),
    ),
    ...journal
      .all('unrecorded')
      .flatMap(({ host, summary }) => (hosts.has(host) ? [`${summary}: the host could keep no copy`] : [])),
    ...cutShort.map(({ name }) => `${name}: it was cut short, so a command in it may have run`),
  ];
}

function handlersOn(hosts: ReadonlySet<string>, journal: Journal): string[] {
  return journal
    .all('step')
    .flatMap(({ host, ranOn, notifications }) => (hosts.has(ranOn ?? host) ? (notifications ?? []) : []));
}

/** Locks every host that the runs reached, and reads its undo records. It changes nothing. */
export async function planMachines(run: Run, chain: readonly Journal[]): Promise<MachinePlan[]> {
  const machines = new Map<Connection, { hosts: Set<string>; users: Map<string, Host> }>();
  for (const journal of chain) {
    for (const access of journal.all('access')) {
      if (run.setup.limit.apply([access.host]).length === 0) continue;
      const user = await reach(run, journal.header.folder, access);
      const machine = machines.get(user.access.connection) ?? { hosts: new Set(), users: new Map() };
      machine.hosts.add(access.host);
      machine.users.set(access.become?.user ?? '', user);
      machines.set(user.access.connection, machine);
    }
  }
  const last = chain.at(-1)?.header;
  const ids = last ? [...last.resumes, last.id] : [];
  await new HostLocks(run, `rollback ${last?.id}`).take(
    [...machines].map(([{ target }, { hosts }]) => ({ name: [...hosts].join(', '), target })),
  );
  return pLimit(run.forks).map(machines.values(), async ({ hosts, users }): Promise<MachinePlan> => {
    const known = {
      name: [...hosts].join(', '),
      users: [...users.values()],
      irreversible: [...new Set(chain.flatMap((journal) => irreversibleOn(hosts, journal)))].reverse(),
      handlers: [...new Set(chain.flatMap((journal) => handlersOn(hosts, journal)))],
    };
    try {
      const { steps, runsWithoutRecords } = await planRollback(known.users, ids, {
        ...mountReversers,
        object: reverseObject,
      });
      const gone = chain.filter(
        (journal) => runsWithoutRecords.includes(journal.header.id) && changedFiles(hosts, journal),
      );
      const error =
        gone.length > 0
          ? `The host no longer has the undo copies of ${gone.map(({ header }) => header.id).join(', ')}.`
          : undefined;
      return { ...known, steps: error ? [] : steps, error };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { ...known, steps: [], error: error.message };
    }
  });
}

function changedFiles(hosts: ReadonlySet<string>, journal: Journal): boolean {
  if (journal.all('unrecorded').some(({ host }) => hosts.has(host))) return false;
  return journal
    .all('result')
    .some(
      ({ host, delegate, status, changes }) =>
        hosts.has(delegate ?? host) && status === 'changed' && changes.some(({ kind }) => kind === 'file'),
    );
}

/** Undoes a machine's steps in order. It stops at one that fails, since those before it in the run may lie under it. */
export async function undoMachine({ steps }: MachinePlan, isStopping: () => boolean): Promise<StepResult[]> {
  const results: StepResult[] = [];
  for (const step of steps) {
    const { summary } = step;
    try {
      if (isStopping()) throw new UserError('The rollback was interrupted.');
      results.push({ summary, ...(await step.perform()) });
    } catch (error) {
      results.push({ summary, outcome: 'failed', reason: messageOf(error) });
      break;
    }
  }
  return results;
}
