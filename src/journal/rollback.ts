import pLimit from 'p-limit';
import { ConnectionSettings } from '../engine/connection-settings.ts';
import { Keywords } from '../engine/keyword-values.ts';
import { HostLocks } from '../engine/locks.ts';
import type { Run } from '../engine/run.ts';
import { messageOf, UserError } from '../errors.ts';
import type { Host } from '../host/contract.ts';
import { createHost } from '../host/host.ts';
import { FIRST_CHANGE, type Stop } from '../host/undo/contract.ts';
import { type Finding, planRollback, type RollbackStep } from '../host/undo/rollback.ts';
import { servicesReading } from '../host/undo/services.ts';
import { reverseObject } from '../kube/reverser.ts';
import { surveyObjects } from '../kube/survey.ts';
import type { ChangeRecord } from '../modules/carry-out.ts';
import { mountReversers } from '../modules/system/mount/reversers.ts';
import { surveyMounts } from '../modules/system/mount/survey.ts';
import type { Connection } from '../transport/contract.ts';
import { restoredTarget } from '../transport/kinds.ts';
import { targetKey } from '../transport/pool.ts';
import { sh } from '../transport/script.ts';
import { describeBarrier, serviceStepOf, type TakenBarrier } from './barriers.ts';
import type { AccessRecord } from './format.ts';
import { Obstacles, placeOf } from './obstacles.ts';
import { type Journal, journals, readJournal, runIds } from './store.ts';

/** One machine's part in a rollback. Inventory hosts that lead to the same place share it. */
export interface MachinePlan {
  readonly name: string;
  readonly hosts: readonly string[];
  /** The machine as each user that the runs became. */
  readonly users: readonly Host[];
  readonly steps: readonly RollbackStep[];
  /** Changes that left nothing to undo them with, latest first. */
  readonly irreversible: readonly string[];
  readonly handlers: readonly string[];
  /** The services that the runs started or restarted, each with its place among the undo records. */
  readonly restarted: readonly { readonly service: string; readonly sequence: number }[];
  /** The point of no return that the runs have passed, on any host. */
  readonly noReturn: Stop | undefined;
  /** Why the machine is not as before the runs, even if there is no step to hold. */
  readonly shortfall: Stop | undefined;
  /** The folders with what the steps have removed or overwritten. */
  readonly kept: ReadonlySet<string>;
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

/** The last run that resumed this one, or else the run itself. Half of a resumed run is no state to go back to. */
export function endOfChain(journal: Journal): Journal {
  for (const later of journals()) {
    const { id, resumes, checkMode, keepsUndo } = later.header;
    if (id <= journal.header.id) break;
    if (resumes.includes(journal.header.id) && keepsUndo && !checkMode) return later;
  }
  return journal;
}

export function hasChanges(journal: Journal): boolean {
  if (journal.all('job').some(({ kind }) => kind !== undefined)) return true;
  // An `exec` of a plain command has nothing to undo, and must not stand in the way of the run before it.
  const isKnown = ({ kind }: ChangeRecord): boolean => kind !== 'command';
  if (journal.header.command === 'exec' && !journal.all('result').some(({ changes }) => changes.some(isKnown)))
    return false;
  // A converged run still begins its commands, and then reports that they changed nothing.
  const idle = journal.all('result').filter(({ status, changes }) => status === 'ok' && !changes.some(isKnown));
  const wasIdle = new Set(idle.flatMap(({ task, host }) => [`${task} ${host}`, `${task} `]));
  return !journal.header.checkMode && journal.all('changing').some(({ task, host }) => !wasIdle.has(`${task} ${host}`));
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

function irreversibleOn(hosts: ReadonlySet<string>, journal: Journal, barriers: readonly TakenBarrier[]): string[] {
  return [
    ...barriers.filter(({ cause }) => cause === 'change').map(describeBarrier),
    ...journal
      .all('unrecorded')
      .flatMap(({ host, summary }) => (hosts.has(host) ? [`${summary}: the host could keep no copy`] : [])),
  ];
}

function handlersOn(hosts: ReadonlySet<string>, journal: Journal): string[] {
  return journal
    .all('step')
    .flatMap(({ host, ranOn, notifications }) => (hosts.has(ranOn ?? host) ? (notifications ?? []) : []));
}

/** The inventory hosts that lead to one place, and the ways in, by login and user. */
interface Machine {
  readonly hosts: Set<string>;
  readonly users: Map<string, Host>;
  /** Which of those ways stored records, and of which run. */
  readonly stores: { readonly way: string; readonly run: string; readonly user: string }[];
}

/** Locks every host that the runs reached, and reads its undo records. It changes nothing. */
export async function planMachines(run: Run, chain: readonly Journal[], force = false): Promise<MachinePlan[]> {
  const machines = new Map<Connection, Machine>();
  /** A host is one machine whoever logs in to it. */
  const byPlace = new Map<string, Machine>();
  for (const journal of chain) {
    for (const access of journal.all('access')) {
      if (run.setup.limit.apply([access.host]).length === 0) continue;
      const user = await reach(run, journal.header.folder, access);
      const { connection } = user.access;
      const place = `${access.host} ${placeOf(access)}`;
      const machine: Machine = machines.get(connection) ??
        byPlace.get(place) ?? { hosts: new Set(), users: new Map(), stores: [] };
      machine.hosts.add(access.host);
      // Flags such as sudo's -E lead to another home.
      const way = `${targetKey(connection.target)} ${JSON.stringify(access.become)}`;
      machine.users.set(way, user);
      if (access.hasRecords)
        machine.stores.push({ way, run: journal.header.id, user: access.become?.user ?? 'the login user' });
      machines.set(connection, machine);
      byPlace.set(place, machine);
    }
  }
  await new HostLocks(run, `rollback ${chain.at(-1)?.header.id}`).take(
    [...machines].map(([{ target }, { hosts }]) => ({ name: [...hosts].join(', '), target })),
  );
  const obstacles = new Obstacles(chain);
  return pLimit(run.forks).map(new Set(machines.values()), (machine) => planMachine(machine, chain, obstacles, force));
}

/** The ways in that still work, if any does. The run may have closed one, as by forbidding root to log in. */
async function stillOpen(users: readonly Host[]): Promise<{ open: readonly Host[]; closed?: string }> {
  const errors = await Promise.all(users.map((user) => user.query(sh`:`).then(() => undefined, messageOf)));
  const open = users.filter((_, index) => errors[index] === undefined);
  return open.length > 0 ? { open, closed: errors.find(Boolean) } : { open: users };
}

async function planMachine(
  { hosts, users, stores }: Machine,
  chain: readonly Journal[],
  obstacles: Obstacles,
  force: boolean,
): Promise<MachinePlan> {
  const own = (journal: Journal): TakenBarrier[] =>
    obstacles.barriers(journal).filter(({ host, delegate }) => hosts.has(delegate ?? host));
  const { open, closed } = force ? await stillOpen([...users.values()]) : { open: [...users.values()] };
  const inTheWay = obstacles.on(hosts);
  const known = {
    name: [...hosts].join(', '),
    hosts: [...hosts],
    users: open,
    irreversible: [...new Set(chain.flatMap((journal) => irreversibleOn(hosts, journal, own(journal))))].reverse(),
    handlers: [...new Set(chain.flatMap((journal) => handlersOn(hosts, journal)))],
    restarted: chain.flatMap(own).flatMap((barrier) => {
      const step = serviceStepOf(barrier);
      return step && /start|reload/.test(step.action) ? [{ service: step.service, sequence: barrier.sequence }] : [];
    }),
    noReturn: force ? undefined : inTheWay.find(({ isFinal }) => isFinal),
    shortfall: force ? undefined : obstacles.gaps(hosts).find(({ sequence }) => sequence === FIRST_CHANGE),
    kept: new Set<string>(),
  };
  const last = chain.at(-1)?.header;
  const ids = last ? [...last.resumes, last.id] : [];
  try {
    const reversers = { ...mountReversers, object: reverseObject };
    const { steps, runsWithoutRecords, hasTrace, prunedRuns, kept } = await planRollback(known.users, ids, reversers, {
      obstacles: inTheWay,
      surveyors: [surveyMounts, surveyObjects],
      force,
    });
    const vanished = chain
      .filter((journal) => runsWithoutRecords.includes(journal.header.id) && changedFiles(hosts, journal))
      .map(({ header }) => header.id);
    const ofOneUser = stores
      .filter(({ way, run }) => !vanished.includes(run) && !hasTrace(users.get(way) as Host, run))
      .map(({ run, user }) => `${run} in the home of ${user}`);
    const gone = [...prunedRuns, ...vanished, ...ofOneUser].join(', ');
    if (!gone || closed) return { ...known, steps, kept, error: closed };
    const problem = `The host no longer has the undo copies of ${gone}.`;
    if (force) return { ...known, steps, kept, error: problem };
    return { ...known, steps: [], error: steps.length > 0 ? `${problem} With --force, the rest is undone.` : problem };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ...known, steps: [], error: error.message };
  }
}

function changedFiles(hosts: ReadonlySet<string>, journal: Journal): boolean {
  if (!journal.header.keepsUndo || journal.all('unrecorded').some(({ host }) => hosts.has(host))) return false;
  // Times and downloads leave no record.
  const isRecorded = ({ kind, summary }: ChangeRecord): boolean =>
    kind === 'file' && !/^(set the times|download) /.test(summary);
  return journal
    .all('result')
    .some(
      ({ host, delegate, status, changes }) =>
        hosts.has(delegate ?? host) && status === 'changed' && changes.some(isRecorded),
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

/** The services that go on with what they read from the files that these results, one for each step, put back. */
export async function affectedServices(
  { users: [host], steps, restarted }: MachinePlan,
  results: readonly StepResult[],
): Promise<string[]> {
  const undone = steps.filter(({ path }, index) => path !== undefined && results[index]?.outcome === 'undo');
  const since = restarted.filter(({ sequence }) => sequence > (undone.at(-1)?.sequence ?? sequence));
  // A host that was lost has its failed step to show.
  const reading = host
    ? await servicesReading(
        host,
        undone.flatMap(({ path }) => path ?? []),
      ).catch(() => [])
    : [];
  return [...new Set([...since.map(({ service }) => service.replace(/\.service$/, '')), ...reading])];
}
