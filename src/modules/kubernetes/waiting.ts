import type { Collection } from '../../kube/collection.ts';
import { nameOf, textAt, uidOf } from '../../kube/fields.ts';
import { type Condition, isReady } from '../../kube/readiness.ts';
import { type WaitOptions, type WaitOutcome, waitFor } from '../../kube/wait.ts';
import type { Dict } from '../../values/value.ts';
import type { Arguments } from '../contract.ts';
import { checkSuboptions } from './suboptions.ts';

export const WAIT_PARAMETERS = {
  wait: {
    type: 'bool',
    default: false,
    description: 'Wait until a Deployment, DaemonSet, StatefulSet or Pod is ready, or until `wait_condition` holds.',
  },
  wait_condition: { type: 'dict', description: 'The `type`, `status` (`True`) and `reason` of a status condition.' },
  wait_timeout: { type: 'int', default: 120, description: 'Seconds to wait for each object.' },
  wait_sleep: { type: 'int', default: 5, description: 'Seconds between reads, for a user who may not watch.' },
} as const;

const CONDITION = {
  type: { type: 'str', description: "The condition's type." },
  status: { type: 'str', default: 'True', choices: ['True', 'False', 'Unknown'], description: 'Its status.' },
  reason: { type: 'str', description: 'Its reason.' },
} as const;

export interface Waiting extends Pick<WaitOptions, 'timeoutSeconds' | 'sleepSeconds'> {
  ready(object: Dict): boolean;
}

export function readWaiting(args: Arguments<typeof WAIT_PARAMETERS>): Waiting | undefined {
  const { type, status, reason } = checkSuboptions('wait_condition', CONDITION, args.wait_condition);
  if (!args.wait) return undefined;
  const condition: Condition | undefined = type ? { type, status, reason } : undefined;
  return {
    timeoutSeconds: args.wait_timeout,
    sleepSeconds: args.wait_sleep,
    ready: (object) => isReady(object, condition),
  };
}

export function waitUntilReady(collection: Collection, object: Dict, waiting: Waiting): Promise<WaitOutcome> {
  const name = nameOf(object);
  const until = ([live]: readonly Dict[]): boolean => live !== undefined && waiting.ready(live);
  return waitFor(collection, { name }, { ...waiting, subject: `${textAt(object, 'kind')} ${name}`, until });
}

/** A new object of the same name, as a StatefulSet makes, does not count. */
export function waitUntilGone(
  collection: Collection,
  object: Dict,
  waiting: Omit<Waiting, 'ready'>,
): Promise<WaitOutcome> {
  const name = nameOf(object);
  const until = ([live]: readonly Dict[]): boolean => uidOf(live) !== uidOf(object);
  return waitFor(collection, { name }, { ...waiting, subject: `${textAt(object, 'kind')} ${name} to go`, until });
}

export function timeoutMessage(object: Dict, { trouble }: WaitOutcome): string {
  const message = `"${textAt(object, 'kind')}" "${nameOf(object)}": Timed out waiting on resource`;
  return trouble ? `${message}. ${trouble}` : message;
}
