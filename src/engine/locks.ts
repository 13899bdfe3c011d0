import { randomInt } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { checksum } from '../checksum.ts';
import { operatorName } from '../controller/operator.ts';
import { Findings, unlessUsersFault } from '../errors.ts';
import type { Play, Playbook } from '../playbook/model.ts';
import type { Locks, Target } from '../transport/contract.ts';
import { kindOf } from '../transport/kinds.ts';
import { type Claim, HostLock, LockedError } from '../transport/lock.ts';
import { targetKey } from '../transport/pool.ts';
import { ConnectionSettings } from './connection-settings.ts';
import { Keywords } from './keyword-values.ts';
import { PlayBatch } from './play-batch.ts';
import { playHosts, playOptions } from './play-options.ts';
import { flatMapInOrder } from './promises.ts';
import type { Run } from './run.ts';

/** Long enough for the lock of a run that was just killed to go, and for two runs that began together to draw apart. */
const ATTEMPTS = 5;
const PAUSE_MS = { least: 300, most: 900 };
const MAX_COMMAND_LENGTH = 200;

export interface NamedTarget {
  readonly name: string;
  readonly target: Target;
}

/** The locks of one run. No request reaches a locked host unless its lock is held; closing the connections frees them. */
export class HostLocks implements Locks {
  private readonly locks = new Map<string, HostLock>();
  private readonly claim: Claim;

  /** With `locksAll`, a host that was not named beforehand is locked when it is first reached. */
  constructor(
    private readonly run: Pick<Run, 'setup' | 'connections' | 'forks'>,
    command: string,
    private readonly locksAll = false,
  ) {
    this.claim = {
      user: operatorName(),
      controller: hostname(),
      pid: process.pid,
      since: new Date().toISOString(),
      command: run.setup.secrets.maskText(`deployctl ${command}`).slice(0, MAX_COMMAND_LENGTH),
    };
    run.connections.locks = this;
  }

  /** Takes all of these locks or none. A host that cannot be reached is left to fail when it is used. */
  async take(hosts: readonly NamedTarget[]): Promise<void> {
    let locks = [...new Set(hosts.map((host) => this.lockOf(host)))];
    for (let attempt = 1; ; attempt++) {
      const errors = await pLimit(this.run.forks).map(locks, (lock) => lock.hold().catch((error: unknown) => error));
      const [first, ...others] = errors.filter((error) => error instanceof LockedError);
      if (!first) return;
      locks = locks.filter((_, index) => !errors[index] || errors[index] instanceof LockedError);
      await Promise.all(locks.map((lock) => lock.release()));
      if (attempt === ATTEMPTS) throw others.length > 0 ? new Findings([first, ...others]) : first;
      await sleep(randomInt(PAUSE_MS.least, PAUSE_MS.most));
    }
  }

  async enter(target: Target): Promise<void> {
    const isLatecomer = this.locksAll && !kindOf(target).isController;
    await (isLatecomer
      ? this.lockOf({ name: kindOf(target).describe(target), target })
      : this.locks.get(targetKey(target))
    )?.hold();
  }

  left(target: Target): void {
    this.locks.get(targetKey(target))?.doubt();
  }

  async close(): Promise<void> {
    await Promise.all([...this.locks.values()].map((lock) => lock.release()));
  }

  private lockOf(host: NamedTarget): HostLock {
    const key = targetKey(host.target);
    // A chroot may have no /proc to see other locks in, and a process inside would keep it from being unmounted.
    const holder: Target = host.target.kind === 'chroot' ? { kind: 'local', folder: '/' } : host.target;
    const lock =
      this.locks.get(key) ??
      new HostLock(host.name, this.run.connections.aside(holder), this.claim, this.scopeOf(host));
    this.locks.set(key, lock);
    return lock;
  }

  /** One controller serves many inventories, so a local host is the whole machine only if it bears its name. */
  private scopeOf({ name, target }: NamedTarget): string {
    if (target.kind === 'chroot') return checksum(target.address, 'sha256');
    if (!kindOf(target).isController || name.split('.')[0] === hostname().split('.')[0]) return '';
    const { sources } = this.run.setup.inventory;
    const project = sources.some((source) => source.startsWith('/')) ? sources.join() : process.cwd();
    return checksum(project, 'sha256');
  }
}

/** What is not known before the play begins, such as an address that an earlier play finds out, gives nothing. */
async function knownNow<T>(find: () => Promise<T[]>): Promise<T[]> {
  try {
    return await find();
  } catch (error) {
    return unlessUsersFault(error) ?? [];
  }
}

/** How a play reaches these hosts. */
export async function targetsOf(run: Run, play: Play, hosts: readonly string[]): Promise<NamedTarget[]> {
  const batch = new PlayBatch(run, play, await playOptions(run, play), hosts);
  return flatMapInOrder(hosts, (name) =>
    knownNow(async () => {
      const variables = await run.variables.forTask(batch, play.inherited, name);
      const settings = new ConnectionSettings(
        run.setup,
        name,
        play.folder,
        variables,
        Keywords.inherited(play.inherited, variables),
      );
      return [{ name, target: await settings.target() }];
    }),
  );
}

/** For `run --lock`. The slices of one job share the controller and their delegates, so a slice locks neither. */
export async function lockPlayHosts(
  run: Run,
  playbooks: readonly Playbook[],
  command: string,
  { mayBeSlice = false } = {},
): Promise<void> {
  const plays = playbooks.flatMap((playbook) => playbook.plays);
  const hosts = await flatMapInOrder(plays, (play) =>
    knownNow(async () => targetsOf(run, play, await playHosts(run, play))),
  );
  const own = hosts.filter(({ target }) => !(mayBeSlice && kindOf(target).isController));
  await new HostLocks(run, command, !mayBeSlice).take(own).catch(async (error: unknown) => {
    await run.connections.closeAll();
    throw error;
  });
}
