import { setTimeout as sleep } from 'node:timers/promises';
import type { ModuleContext } from '../contract.ts';

export interface Polling {
  /** Reads on from "waiting for". */
  readonly subject: string;
  readonly timeoutSeconds: number;
  readonly intervalSeconds: number;
}

export function secondsSince(start: number): number {
  return Math.floor((Date.now() - start) / 1000);
}

export async function pause({ host }: ModuleContext, seconds: number): Promise<void> {
  const { signal } = host;
  if (seconds > 0) await sleep(seconds * 1000, undefined, { signal }).catch(() => signal?.throwIfAborted());
}

/** Probes, at least once, until there is an answer. `undefined` means that the time ran out. */
export async function poll<T>(
  context: ModuleContext,
  polling: Polling,
  probe: () => Promise<T | undefined>,
): Promise<T | undefined> {
  const deadline = Date.now() + polling.timeoutSeconds * 1000;
  for (;;) {
    const answer = await probe();
    context.host.signal?.throwIfAborted();
    const secondsLeft = (deadline - Date.now()) / 1000;
    if (answer !== undefined || secondsLeft <= 0) return answer;
    context.progress(`waiting for ${polling.subject} (${Math.ceil(secondsLeft)} s left)`);
    await pause(context, Math.min(polling.intervalSeconds, secondsLeft));
  }
}

/** The outcome of `work`, or `undefined` if it takes too long or the task is aborted. It is not itself stopped. */
export async function within<T>({ host }: ModuleContext, seconds: number, work: Promise<T>): Promise<T | undefined> {
  const finished = new AbortController();
  const signal = AbortSignal.any([finished.signal, ...(host.signal ? [host.signal] : [])]);
  try {
    return await Promise.race([work, sleep(seconds * 1000, undefined, { signal }).catch(() => undefined)]);
  } finally {
    finished.abort();
  }
}
