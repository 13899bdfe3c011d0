import { setTimeout as sleep } from 'node:timers/promises';

export interface WaitOptions {
  /** Default: 120. */
  seconds?: number;
  /** Default: 50. */
  intervalMs?: number;
}

/** Polls until `probe` gives something truthy, and returns that. An error from `probe` ends the wait. */
export async function waitFor<T>(
  what: string,
  probe: () => T | Promise<T>,
  { seconds = 120, intervalMs = 50 }: WaitOptions = {},
): Promise<NonNullable<Exclude<T, false>>> {
  const deadline = performance.now() + seconds * 1000;
  for (;;) {
    const value = await probe();
    if (value) return value as NonNullable<Exclude<T, false>>;
    if (performance.now() > deadline) throw new Error(`Waited ${seconds} s in vain for ${what}`);
    await sleep(intervalMs);
  }
}
