import type { Change, Host } from '../../../host/contract.ts';
import { type ModuleContext, ModuleFailure } from '../../contract.ts';
import { pause } from '../../network/polling.ts';
import { UNTRANSLATED } from '../../system/programs.ts';
import { querySections } from '../../system/sections.ts';
import type { CacheRetries } from './parameters.ts';

const DEFAULT_LOCK_SECONDS = 60;

export interface CacheAge {
  /** When the lists were last updated, in seconds since the epoch. */
  readonly updatedAt: number;
  /** That moment as exactly as the host tells it. */
  readonly stamp: string;
  readonly seconds: number;
}

export async function readCacheAge(host: Host): Promise<CacheAge> {
  const { stamp, now } = await querySections(host, {
    stamp: "stat -c '%Y %y' /var/lib/apt/periodic/update-success-stamp || stat -c '%Y %y' /var/lib/apt/lists",
    now: 'date +%s',
  });
  const updatedAt = Number.parseInt(stamp, 10) || 0;
  return { updatedAt, stamp, seconds: Number(now) - updatedAt };
}

export function cacheUpdate(context: ModuleContext, retries: CacheRetries, lockSeconds = DEFAULT_LOCK_SECONDS): Change {
  // By default apt-get only warns of a repository that it cannot reach.
  const argv = ['apt-get', 'update', '-q', '-o', 'APT::Update::Error-Mode=any'];
  return {
    kind: 'system',
    summary: 'update the package lists',
    async apply(host) {
      const lockDeadline = Date.now() + lockSeconds * 1000;
      for (let failures = 0; ; ) {
        const { status, stderr } = await host.run(argv, { environment: UNTRANSLATED });
        if (status === 0) return;
        const locked = stderr.includes('Could not get lock') && Date.now() < lockDeadline;
        if (!locked && (++failures >= retries.update_cache_retries || stderr.includes('Permission denied'))) {
          throw new ModuleFailure(`Failed to update apt cache: ${stderr.trim()}`);
        }
        context.progress(
          locked ? 'waiting for the lock on the package lists' : 'waiting to update the package lists again',
        );
        await pause(context, locked ? 1 : Math.min(2 ** (failures - 1), retries.update_cache_retry_max_delay));
      }
    },
  };
}
