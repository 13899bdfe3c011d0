import { once } from 'node:events';
import { join } from 'node:path';
import { messageOf, UserError } from '../errors.ts';
import { packageRoot } from '../package-root.ts';

/** Runs `<name>.worker.ts` in a thread of its own, which the signal ends. It reads `workerData` and posts one answer. */
export async function inWorker<Answer>(name: string, workerData: unknown, signal: AbortSignal): Promise<Answer> {
  const { Worker } = await import('node:worker_threads');
  signal.throwIfAborted();
  const worker = new Worker(join(packageRoot, 'dist', `${name}.worker.js`), { workerData, execArgv: [] });
  try {
    const [answer] = await once(worker, 'message', { signal });
    return answer;
  } catch (cause) {
    throw new UserError(messageOf(cause), { cause });
  } finally {
    void worker.terminate();
  }
}
