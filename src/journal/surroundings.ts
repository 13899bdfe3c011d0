import { hostname, uptime } from 'node:os';
import { statPath } from '../controller/files.ts';
import { playHosts } from '../engine/play-options.ts';
import { flatMapInOrder } from '../engine/promises.ts';
import type { Run } from '../engine/run.ts';
import { unlessUsersFault } from '../errors.ts';
import type { ChangeRecord } from '../modules/carry-out.ts';
import type { Playbook } from '../playbook/model.ts';
import { type Consent, listed } from './consent.ts';
import type { InventoryRecord, StepRecord } from './format.ts';
import { PLAY_HOST_LISTS } from './inputs.ts';
import { hostOf, type Progress } from './progress.ts';
import { type Journal, journalPath, readJournal, runIds } from './store.ts';

function groupsByHost({ groups }: InventoryRecord): Map<string, string> {
  const lists = new Map<string, string[]>();
  for (const [group, hosts] of Object.entries(groups))
    for (const host of hosts) lists.set(host, [...(lists.get(host) ?? []), group]);
  return new Map([...lists].map(([host, names]) => [host, names.sort().join()]));
}

function selected({ groups, limitedTo }: InventoryRecord): Set<string> {
  return new Set(limitedTo ?? groups.all);
}

/** A resume of some hosts must leave the others resumable. */
export function withEarlierHosts(now: InventoryRecord, journal: Journal): InventoryRecord {
  const [then] = journal.all('inventory');
  const [known, chosen] = [new Set(now.groups.all), selected(now)];
  const leftOf = (hosts: readonly string[]): string[] =>
    [...new Set(hosts)].filter((host) => known.has(host) && !chosen.has(host));
  const own = then ? [...selected(then)] : journal.all('play').flatMap(({ hosts }) => hosts);
  const leftOut = leftOf([...own, ...(then?.leftOut ?? [])]);
  const waiting = leftOf([...(journal.state === 'ok' ? [] : own), ...(then?.waiting ?? [])]);
  return leftOut.length > 0 ? { ...now, leftOut, waiting } : now;
}

async function hostsOfPlays(run: Run, playbooks: readonly Playbook[]): Promise<Set<string>> {
  const hosts = await flatMapInOrder(
    playbooks.flatMap(({ plays }) => plays),
    (play) =>
      playHosts(run, play).catch((error: unknown) => {
        // The pattern needs what an earlier play finds out.
        return unlessUsersFault(error) ?? [];
      }),
  );
  return new Set(hosts);
}

const reads = (step: StepRecord, names: readonly string[]): boolean =>
  step.end !== 'stopped' && names.some((name) => name in step.variables);

export interface Comparison {
  readonly run: Run;
  readonly playbooks: readonly Playbook[];
  readonly progress: Progress;
  readonly consent: Consent;
}

/** Says what it means that hosts have come, gone or moved, and asks where finished work may no longer fit. */
export async function compareInventory(
  { run, playbooks, progress, consent }: Comparison,
  now: InventoryRecord,
): Promise<void> {
  const [then] = progress.journal.all('inventory');
  if (!then || JSON.stringify(then) === JSON.stringify(now)) return;
  const [groupsThen, groupsNow] = [groupsByHost(then), groupsByHost(now)];
  const [before, after] = [new Set([...selected(then), ...(then.leftOut ?? [])]), selected(now)];
  const played = new Set([
    ...progress.journal.all('play').flatMap(({ hosts }) => hosts),
    ...progress.steps.map(hostOf),
  ]);
  const playing = await hostsOfPlays(run, playbooks);
  const differing = [...new Set([...groupsThen.keys(), ...groupsNow.keys()])].filter(
    (host) => groupsThen.get(host) !== groupsNow.get(host),
  );
  const added = [...after].filter((host) => !before.has(host) && playing.has(host));
  const removed = [...selected(then), ...(then.waiting ?? [])].filter((host) => !after.has(host) && played.has(host));
  const moved = differing.filter(
    (host) => before.has(host) && after.has(host) && (played.has(host) || playing.has(host)),
  );
  const reader = progress.steps.find((step) => reads(step, ['groups']));
  const changes: [hosts: string[], what: string, consequence: string][] = [
    [added, 'has been added to the run', 'a new host plays from the top, without what was run once for all'],
    [moved, 'is in other groups', 'the tasks that were finished for the old groups stay as they are'],
    [
      reader ? differing : [],
      `has changed in the inventory, whose groups '${reader?.name}' has read`,
      'that task is not repeated',
    ],
  ];
  for (const [hosts, what, consequence] of changes) {
    if (hosts.length === 0) continue;
    await consent.acceptChange(`since the run stopped, ${listed(hosts)} ${what}`, consequence);
    run.events.warn(`Since the run stopped, ${listed(hosts)} ${what}: ${consequence}.`);
  }
  if (removed.length > 0)
    run.events.warn(
      `The inventory or --limit no longer has ${listed(removed)}, which stays as the last run left it. Finished tasks that counted it in are not repeated.`,
    );
}

/** Hosts that went on after another's failure saw a play without it, which an unbroken run would not have. */
export async function compareCompany({ run, progress, consent }: Comparison): Promise<void> {
  const failures = progress.steps.filter(
    ({ end, host }) => end === 'stopped' && run.setup.limit.apply([host]).length > 0,
  );
  const absent = (step: StepRecord): string[] =>
    failures.filter(({ task, host }) => task < step.task && progress.playHostsAt(step).includes(host)).map(hostOf);
  const misled = progress.steps.filter(
    (step) => !step.carried && !step.afterFailure && reads(step, PLAY_HOST_LISTS) && absent(step).length > 0,
  );
  const step = misled.find(({ notifications, repeatable }) => notifications && !repeatable) ?? misled[0];
  if (!step) return;
  const reason = `'${step.name}' has read the list of the play's hosts while ${listed(absent(step))} was missing from it`;
  if (step.notifications && !step.repeatable) await consent.acceptChange(reason, 'that task is not repeated');
  run.events.warn(`The task ${reason}. It is not repeated, so run the playbook once more afterwards.`);
}

/** Another run, or the rollback of one, may have taken away what this one counts as done. */
export async function compareOtherRuns({ run, progress: { journal }, consent }: Comparison): Promise<void> {
  const { id: ownId, started, folder } = journal.header;
  const own = new Set(journal.all('play').flatMap(({ hosts }) => hosts));
  for (const id of runIds()) {
    const isRecent = id !== ownId && ((await statPath(journalPath(id)))?.mtimeMs ?? 0) > started;
    const other = isRecent ? readJournal(id) : undefined;
    if (other?.header.folder !== folder || other.header.checkMode) continue;
    // People look around with `exec`, whose commands all count as changes.
    const counts = ({ kind }: ChangeRecord): boolean => kind !== 'command' || other.header.command !== 'exec';
    const changed = other.all('result').filter(({ status, changes }) => status === 'changed' && changes.some(counts));
    const hosts = changed.map(({ host }) => host).filter((host) => own.has(host));
    const isUndone = other.state === 'rolled-back';
    if (hosts.length === 0) continue;
    if (id < ownId && isUndone)
      await consent.acceptChange(
        `since it began, the earlier run ${id} has been rolled back on ${listed(hosts)}`,
        'what the rollback undid is not done again',
      );
    else if (id > ownId && !isUndone)
      run.events.warn(`Run ${id} has changed ${listed(hosts)} in the meantime. What it undid is not done again.`);
  }
}

/** A journal is not synced, so a power cut can take its end. */
export async function compareBoot({ progress: { journal }, consent }: Comparison): Promise<void> {
  const { machine, started } = journal.header;
  if (journal.end || machine !== hostname() || started >= Date.now() - uptime() * 1000) return;
  await consent.acceptChange(
    'the controller has restarted since, so the journal may lack the last tasks that were finished',
    'it runs those again',
  );
}
