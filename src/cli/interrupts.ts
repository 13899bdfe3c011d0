import { setMaxListeners } from 'node:events';
import { EXIT, Interruption } from '../engine/exit-codes.ts';

/** How long aborted tasks get to end their commands on the hosts. */
const ABORT_GRACE_MS = 5000;

/** The first Ctrl-C lets the running task finish; the second, or SIGTERM, ends it. */
export function watchInterrupts(say: (message: string) => void): { stop: AbortSignal; abort: AbortSignal } {
  const [stop, abort] = [new AbortController(), new AbortController()];
  setMaxListeners(0, abort.signal);
  const end = (): void => {
    if (abort.signal.aborted) process.exit(EXIT.interrupted);
    abort.abort(new Interruption('The task was interrupted, so its outcome is unknown.'));
    setTimeout(() => process.exit(EXIT.interrupted), ABORT_GRACE_MS).unref();
  };
  process.on('SIGINT', () => {
    if (stop.signal.aborted) return end();
    say('Stopping when the running task has finished. Press Ctrl-C again to end it now.');
    stop.abort();
  });
  // Node undoes what nohup sets up, so a run that prints elsewhere than to the lost terminal ignores the hang-up itself.
  process.on('SIGTERM', end).on('SIGHUP', () => process.stdout.isTTY && end());
  return { stop: stop.signal, abort: abort.signal };
}
