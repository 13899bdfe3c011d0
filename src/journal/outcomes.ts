import { type Outcome, outcomeOf, type TaskEffect } from '../engine/outcome.ts';
import type { Secrets } from '../engine/secrets.ts';
import type { Task } from '../playbook/model.ts';
import { describeOrigins, restoreOrigins } from '../values/origin.ts';
import { dictFromPlain, type PlainObject } from '../values/plain.ts';
import type { Dict, Key, Value } from '../values/value.ts';
import type { StepRecord } from './format.ts';
import { holdsSecret } from './secrecy.ts';
import { decodeValue, encodeValue, Unstorable } from './values.ts';

export const MAX_OUTCOME_BYTES = 4 * 2 ** 20;
const STATUS_KEYS: readonly Key[] = ['changed', 'failed', 'failed_when_result', 'skipped', 'unreachable'];

interface Storing {
  readonly task: Task;
  readonly isRescued: boolean;
  readonly secrets: readonly Secrets[];
  readonly hasRoom: boolean;
}

/** Keeps what later tasks can see of an outcome, unless that is secret or large. */
export function storeOutcome(
  outcome: Outcome,
  { task, isRescued, secrets, hasRoom }: Storing,
): Pick<StepRecord, 'outcome' | 'withheld'> {
  const { effects, ignored, noLog } = outcome;
  // Variable files hold templates, and are quick to read again.
  if (effects.some(({ effect }) => effect.kind === 'include-variables')) return { withheld: 'recomputed' };
  const isRead = task.written.has('register') || isRescued;
  const hasDetails = isRead || effects.length > 0;
  const result = isRead ? outcome.result : new Map([...outcome.result].filter(([key]) => STATUS_KEYS.includes(key)));
  const stored = dictFromPlain({
    result,
    ignored: ignored || undefined,
    gains:
      effects.length > 0
        ? effects.map(({ effect, recipient }) => ({
            ...(effect as PlainObject),
            recipient,
            origins: (effect.kind === 'set-facts' && describeOrigins(effect.values)) || undefined,
          }))
        : undefined,
  });
  if (hasDetails && ((noLog && outcome.status !== 'skipped') || holdsSecret(stored, secrets)))
    return { withheld: 'secret' };
  try {
    const encoded = encodeValue(stored);
    const fits = !hasDetails || (hasRoom && JSON.stringify(encoded).length <= MAX_OUTCOME_BYTES);
    return fits ? { outcome: encoded } : { withheld: 'large' };
  } catch (error) {
    if (error instanceof Unstorable) return { withheld: 'recomputed' };
    throw error;
  }
}

export function restoreOutcome({ outcome = null, notifications = [] }: StepRecord): Outcome {
  const stored = decodeValue(outcome) as Dict;
  const effects = ((stored.get('gains') ?? []) as Dict[]).map((entry) => {
    const { recipient, origins, ...effect } = Object.fromEntries(entry) as Record<string, Value>;
    restoreOrigins(effect.values, origins);
    return { effect, recipient } as TaskEffect;
  });
  return outcomeOf(stored.get('result') as Dict, { effects, notifications, ignored: stored.has('ignored') });
}
