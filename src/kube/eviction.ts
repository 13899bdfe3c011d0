import { UserError } from '../errors.ts';
import { dictFromPlain } from '../values/plain.ts';
import { hasStatus, unlessMissing } from './api-error.ts';
import { uidOf } from './fields.ts';
import type { ObjectWriter } from './writer.ts';

/** Removes a pod from its node. */
export interface Eviction {
  readonly verb: 'evict';
  /** Delete it, whatever its disruption budget says. */
  readonly ignoresBudget: boolean;
  readonly gracePeriodSeconds?: number;
  /** How long into the task a refused eviction is still tried again. 0 is for ever; without it there is one attempt. */
  readonly timeoutSeconds?: number;
  readonly sleepSeconds: number;
}

export function secondsLeft(timeoutSeconds: number | undefined, start: number): number {
  if (timeoutSeconds === undefined) return 0;
  return timeoutSeconds === 0 ? Number.POSITIVE_INFINITY : timeoutSeconds - (Date.now() - start) / 1000;
}

/** A new pod of the same name is left be. */
export async function evict(
  writer: ObjectWriter,
  { name, uid }: { readonly name: string; readonly uid: string | undefined },
  eviction: Eviction,
  taskStart: number,
): Promise<void> {
  const { client, namespace } = writer.collection;
  const deleteOptions = { gracePeriodSeconds: eviction.gracePeriodSeconds, preconditions: { uid } };
  const body = dictFromPlain({
    apiVersion: 'policy/v1',
    kind: 'Eviction',
    metadata: { name, namespace },
    deleteOptions,
  });
  for (;;) {
    const patience = secondsLeft(eviction.timeoutSeconds, taskStart);
    try {
      if (eviction.ignoresBudget) await writer.delete(name, dictFromPlain(deleteOptions));
      else await unlessMissing(writer.create(body, { subresource: 'eviction', retry: 'never' }));
      return;
    } catch (error) {
      if (hasStatus(error, 409) && uidOf(await writer.collection.get(name)) !== uid) return;
      if (!hasStatus(error, 429)) throw error;
      if (patience <= 0) throw new UserError(`Failed to evict ${namespace}/${name}: ${error.message}`);
      client.caller.progress(`waiting to evict ${namespace}/${name}: ${error.message}`);
      await client.pause(Math.min(Math.max(1, eviction.sleepSeconds), patience) * 1000);
    }
  }
}
