import type { Host, Observer } from '../../../host/contract.ts';
import { sh } from '../../../transport/script.ts';
import type { Change } from '../../changes/executors.ts';
import { defineProcedure } from '../../changes/opaque.ts';
import { type ModuleContext, ModuleFailure } from '../../contract.ts';
import { pause } from '../../network/polling.ts';
import { ask, UNTRANSLATED } from '../../system/programs.ts';
import { packagesLibrary } from '../library.ts';
import type { CacheRetries } from './parameters.ts';

const DEFAULT_LOCK_SECONDS = 60;

export interface CacheAge {
  /** When the lists were last updated, in seconds since the epoch. */
  readonly updatedAt: number;
  /** That moment as exactly as the host tells it. */
  readonly stamp: string;
  readonly seconds: number;
}

export async function readCacheAge(host: Observer): Promise<CacheAge> {
  const [{ stdout: stamp }, { stdout: now }] = await Promise.all([
    ask(host, packagesLibrary.call('dc_apt_lists_stamp')),
    ask(host, ['date', '+%s']),
  ]);
  const updatedAt = Number.parseInt(stamp, 10) || 0;
  return { updatedAt, stamp, seconds: Number(now) - updatedAt };
}

export interface CacheUpdate {
  readonly retries: number;
  readonly maxDelaySeconds: number;
  readonly lockSeconds: number;
}

export const UPDATE_DESCRIPTION = { kind: 'system', summary: 'update the package lists' } as const;

export function cacheUpdateOf(args: CacheRetries, lockSeconds = DEFAULT_LOCK_SECONDS): CacheUpdate {
  return { retries: args.update_cache_retries, maxDelaySeconds: args.update_cache_retry_max_delay, lockSeconds };
}

export async function updateCache(update: CacheUpdate, host: Host, context: ModuleContext): Promise<void> {
  // By default apt-get only warns of a repository that it cannot reach.
  const argv = ['apt-get', 'update', '-q', '-o', 'APT::Update::Error-Mode=any'];
  const lockDeadline = Date.now() + update.lockSeconds * 1000;
  for (let failures = 0; ; ) {
    const { status, stderr } = await host.run(argv, { environment: UNTRANSLATED });
    if (status === 0) return;
    const [mayWrite, isLocked] = await Promise.all([
      host.query(sh`[ -w /var/lib/apt/lists ]`),
      host.query(packagesLibrary.call('dc_apt_lists_locked')),
    ]);
    const locked = isLocked.status === 0 && Date.now() < lockDeadline;
    if (mayWrite.status !== 0 || (!locked && ++failures >= update.retries)) {
      throw new ModuleFailure(`Failed to update apt cache: ${stderr.trim()}`);
    }
    context.progress(
      locked ? 'waiting for the lock on the package lists' : 'waiting to update the package lists again',
    );
    await pause(context, locked ? 1 : Math.min(2 ** (failures - 1), update.maxDelaySeconds));
  }
}

const updating = defineProcedure('apt-update', updateCache);

export function cacheUpdate(args: CacheRetries, lockSeconds: number): Change {
  return updating(UPDATE_DESCRIPTION, cacheUpdateOf(args, lockSeconds));
}
