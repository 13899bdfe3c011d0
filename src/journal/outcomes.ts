import { type Outcome, outcomeOf, type TaskEffect } from '../engine/outcome.ts';
import type { Secrets } from '../engine/secrets.ts';
import {
  keysOrigin,
  originOf,
  SECRET,
  type Traced,
  tracedList,
  tracedMap,
  traceEntries,
  traceItems,
  untraced,
} from '../values/origin.ts';
import { dictFromPlain, Exact, type Json, type PlainObject } from '../values/plain.ts';
import type { Dict, Key, Value } from '../values/value.ts';
import type { Digests } from './digests.ts';
import type { StoredOutcome } from './format.ts';
import { describeOrigins, restoreOrigins } from './origins.ts';
import type { Seal } from './seal.ts';
import { holdsSecret } from './secrecy.ts';
import { decodeValue, encodeValue, holdsLost, LostValue, Unstorable } from './values.ts';

export const MAX_OUTCOME_BYTES = 4 * 2 ** 20;
const STATUS_KEYS: readonly Key[] = ['changed', 'failed', 'failed_when_result', 'skipped', 'unreachable'];
/** These tell how a task went, and nothing of what it handled. */
const COURSE_KEYS: readonly Key[] = [...STATUS_KEYS, 'rc', 'attempts', 'start', 'end', 'delta', 'ansible_loop_var'];

/** The variables that an effect holds, if any. */
export function variablesOf({ effect }: TaskEffect): Dict | undefined {
  if ('variables' in effect) return effect.variables;
  return effect.kind === 'set-facts' || effect.kind === 'facts' ? effect.values : undefined;
}

export function withVariables(gain: TaskEffect, change: (values: Dict) => Dict): TaskEffect {
  const values = variablesOf(gain);
  const key = 'variables' in gain.effect ? 'variables' : 'values';
  return values ? { ...gain, effect: { ...gain.effect, [key]: change(values) } } : gain;
}

export function isIncomplete({ result, effects }: Outcome): boolean {
  return holdsLost(result) || effects.some((gain) => holdsLost(variablesOf(gain) ?? null));
}

type Kept = Pick<Outcome, 'result' | 'effects' | 'ignored'>;

function statusIn(result: Dict): Dict {
  const status: Dict = new Map();
  for (const key of STATUS_KEYS) if (result.has(key)) status.set(key, result.get(key) ?? null);
  return status;
}

function asValue({ result, effects, ignored }: Kept): Dict {
  const originsOf = (data: Dict | undefined): Exact | undefined => {
    const description = describeOrigins(data);
    return description === null ? undefined : new Exact(description);
  };
  const gains = effects.map((gain) => ({
    ...(gain.effect as PlainObject),
    recipient: gain.recipient,
    origins: originsOf(variablesOf(gain)),
  }));
  return dictFromPlain({
    result,
    origins: originsOf(result),
    ignored: ignored || undefined,
    gains: gains.length > 0 ? gains : undefined,
  });
}

export function restoreOutcome(
  { outcome = null, notifications = [] }: StoredOutcome,
  onLostRead?: () => never,
): Outcome {
  const stored = decodeValue(outcome, onLostRead) as Dict;
  const effects = ((stored.get('gains') ?? []) as Dict[]).map((entry) => {
    const { recipient, origins, ...effect } = Object.fromEntries(entry) as Record<string, Value>;
    restoreOrigins(effect.values ?? effect.variables, origins);
    return { effect, recipient } as TaskEffect;
  });
  restoreOrigins(stored.get('result'), stored.get('origins'));
  return outcomeOf(stored.get('result') as Dict, { effects, notifications, ignored: stored.has('ignored') });
}

/** Puts what later tasks can see of an outcome into the form of a journal. */
export class OutcomeStore {
  constructor(
    private readonly secrets: readonly Secrets[],
    private readonly digests: Digests,
    private readonly seal: Seal | undefined,
  ) {}

  /** `isRead` says that later tasks can read the result, and not only its status. */
  store(outcome: Outcome, isRead: boolean, hasRoom: boolean): StoredOutcome | Promise<StoredOutcome> {
    const { effects, ignored } = outcome;
    // Variable files hold templates, and are quick to read again.
    if (effects.some(({ effect }) => effect.kind === 'include-variables')) return { withheld: 'recomputed' };
    const kept = { result: isRead ? outcome.result : statusIn(outcome.result), effects, ignored };
    if (!isRead && effects.length === 0 && !ignored) return { outcome: { dict: ['result', encodeValue(kept.result)] } };
    const isHidden = outcome.noLog && outcome.status !== 'skipped' && (isRead || effects.length > 0);
    const isSecret = isHidden || this.isSecret(kept);
    const encoded = encodedIfStorable(kept);
    const text = hasRoom && encoded ? JSON.stringify(encoded) : undefined;
    if (!encoded || !text || text.length > MAX_OUTCOME_BYTES)
      return { withheld: isSecret ? 'secret' : 'large', partial: this.outline(kept) };
    if (!isSecret) return text.includes('{"lost":') ? { withheld: 'secret', partial: encoded } : { outcome: encoded };
    if (this.seal) return this.seal.close(text).then((sealed) => ({ withheld: 'secret', sealed }));
    return { withheld: 'secret', partial: (isHidden ? undefined : this.withoutSecrets(kept)) ?? this.outline(kept) };
  }

  private isSecret({ result, effects }: Kept): boolean {
    const isSecretGain = (gain: TaskEffect): boolean => {
      const { effect, recipient = null } = gain;
      const isOnlyVariables = effect.kind === 'set-facts' || effect.kind === 'facts';
      const value = isOnlyVariables ? effect.values : dictFromPlain(effect as PlainObject);
      return holdsSecret(value, this.secrets) || holdsSecret(recipient, this.secrets);
    };
    return holdsSecret(result, this.secrets) || effects.some(isSecretGain);
  }

  private lost(value: Value): LostValue {
    return value instanceof LostValue ? value : new LostValue(this.digests.data(value));
  }

  /** Only the names of the result's fields and of the variables, and how the task went. */
  private outline({ result, effects, ignored }: Kept): Json | undefined {
    const ofResult = (fields: Dict): Dict => new Map([...fields].map(([key, value]) => [key, ofField(key, value)]));
    const ofField = (key: Key, value: Value): Value => {
      const isLoop = key === 'results' && Array.isArray(value) && value.every((item) => item instanceof Map);
      if (isLoop) return (value as Dict[]).map(ofResult);
      return COURSE_KEYS.includes(key) && (value === null || typeof value !== 'object') ? value : this.lost(value);
    };
    const allLost = (values: Dict): Dict => new Map([...values].map(([name, value]) => [name, this.lost(value)]));
    const gains = effects.map((gain) => withVariables(gain, allLost));
    return this.encodedUnlessSecret({ result: ofResult(result), effects: gains, ignored });
  }

  private withoutSecrets({ result, effects, ignored }: Kept): Json | undefined {
    const ofEntry = (entry: Traced): Traced => {
      const value = untraced(entry);
      if (originOf(entry) & SECRET) return this.lost(value);
      if (!holdsSecret(value, this.secrets)) return entry;
      if (Array.isArray(value)) return tracedList(traceItems(entry as Traced<Value[]>).map(ofEntry));
      const rest = value instanceof Map ? ofMapping(entry as Traced<Dict>) : undefined;
      return rest && !holdsSecret(rest, this.secrets) ? rest : this.lost(value);
    };
    const ofField = ([key, entry]: [Key, Traced]): [Key, Traced] => [
      key,
      STATUS_KEYS.includes(key) && typeof untraced(entry) === 'boolean' ? untraced(entry) : ofEntry(entry),
    ];
    const ofMapping = (mapping: Traced<Dict>): Dict =>
      tracedMap(traceEntries(mapping).map(ofField), keysOrigin(mapping));
    const gains = effects.map((gain) => withVariables(gain, ofMapping));
    return this.encodedUnlessSecret({ result: ofMapping(result), effects: gains, ignored });
  }

  private encodedUnlessSecret(kept: Kept): Json | undefined {
    return this.isSecret(kept) ? undefined : encodedIfStorable(kept);
  }
}

function encodedIfStorable(kept: Kept): Json | undefined {
  try {
    return encodeValue(asValue(kept));
  } catch (error) {
    if (error instanceof Unstorable) return undefined;
    throw error;
  }
}
