import { ModuleFailure } from '../modules/contract.ts';
import type { Settings } from '../playbook/settings.ts';
import type { Keywords } from './keyword-values.ts';
import { deferred } from './promises.ts';
import type { Variables } from './variables.ts';

/** A longer timer would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Seconds that the work done `within` it may take in all. Zero is no limit. */
export class Timeout {
  private spentMs = 0;

  constructor(readonly seconds: number) {}

  /** As in Ansible, a mistake in the keyword does not fail a task that is skipped. It is thrown by `check`. */
  static async of(keywords: Keywords, { taskTimeout }: Settings): Promise<{ timeout: Timeout; check(): unknown }> {
    if (!keywords.has('timeout')) return { timeout: new Timeout(taskTimeout), check() {} };
    const given = keywords.number('timeout');
    const check = await deferred(given);
    return { timeout: new Timeout((await given.catch(() => undefined)) ?? taskTimeout), check };
  }

  /** The whole period once more. */
  renewed(): Timeout {
    return new Timeout(this.seconds);
  }

  /** `work` gets the variables under a signal that fires when the time is up, or the run is aborted. */
  within<T>(variables: Variables, work: (limited: Variables) => Promise<T>): Promise<T> {
    const period = this.seconds;
    if (period <= 0) return work(variables);
    const expiry = new AbortController();
    const started = performance.now();
    let timer: NodeJS.Timeout | undefined;
    const expired = new Promise<never>((_, reject) => {
      const expire = (): void => {
        const failure = new ModuleFailure(`Timed out after ${period} second(s).`, { timedout: { period } });
        reject(failure);
        expiry.abort(failure);
      };
      timer = setTimeout(expire, Math.max(1, Math.min(period * 1000 - this.spentMs, MAX_TIMER_MS)));
    });
    const { signal } = variables.oversight;
    const limited = variables.until(signal ? AbortSignal.any([signal, expiry.signal]) : expiry.signal);
    return Promise.race([work(limited), expired]).finally(() => {
      clearTimeout(timer);
      this.spentMs += performance.now() - started;
    });
  }
}
