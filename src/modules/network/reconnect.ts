import { UserError } from '../../errors.ts';
import type { CommandOutput } from '../../host/contract.ts';
import type { Script } from '../../transport/script.ts';
import type { ModuleContext } from '../contract.ts';
import { type Polling, poll, within } from './polling.ts';

const PATIENT_SECONDS = 30;

export interface Reconnection extends Polling {
  readonly script: Script;
  readonly attemptSeconds: number;
  accepts(output: CommandOutput): boolean;
}

/** Runs a script again and again, reconnecting if need be, until its output is accepted. Gives the last obstacle if the time runs out. */
export async function awaitHost(context: ModuleContext, reconnection: Reconnection): Promise<string | undefined> {
  const { host } = context;
  const { script, accepts } = reconnection;
  let { attemptSeconds } = reconnection;
  let obstacle = '';
  const arrived = await poll(context, reconnection, async () => {
    const running = host.probe(script).catch((error: unknown) => {
      if (error instanceof UserError) return error;
      throw error;
    });
    const outcome = await within(context, attemptSeconds, running);
    if (outcome instanceof UserError || !outcome) {
      obstacle = outcome?.message ?? `no answer in ${attemptSeconds} s`;
      // A host that is merely slow to log in to would never be reached with the same patience.
      if (!outcome && attemptSeconds < PATIENT_SECONDS) attemptSeconds *= 2;
      // A link to a host that went down without a word would stay silent until its keepalive gave up.
      await host.disconnect();
    } else if (accepts(outcome)) return true;
    else obstacle = outcome.stderr.trim() || 'the host answers, but not as awaited';
    return undefined;
  });
  return arrived ? undefined : obstacle;
}
