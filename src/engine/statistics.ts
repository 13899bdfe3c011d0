import type { Effect } from '../modules/contract.ts';
import { secretThroughout } from '../template/secrecy.ts';
import { hasSecret } from '../template/shown-text.ts';
import { mergeDicts } from '../values/merge.ts';
import { getTraced, setTraced, traceEntries, untraced } from '../values/origin.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';

export const WHOLE_RUN = '_run';

/** Nothing for values of two types: as in Ansible, the earlier one then stays. */
function sum(earlier: Value, later: Value): Value | undefined {
  if (isDict(earlier) && isDict(later)) return mergeDicts(earlier, later, { recursive: true });
  if (Array.isArray(earlier) && Array.isArray(later)) return [...earlier, ...later];
  if (typeof earlier === 'string' && typeof later === 'string') return earlier + later;
  if (typeof earlier === 'bigint' && typeof later === 'bigint') return earlier + later;
  if (typeof earlier === 'number' && typeof later === 'number') return earlier + later;
  if (typeof earlier === 'boolean' && typeof later === 'boolean') return BigInt(earlier) + BigInt(later);
  return undefined;
}

/** What `set_stats` has gathered: by host, and under `_run` for the whole run. */
export class Statistics {
  readonly gathered = new Map<string, Dict>();

  add(hosts: readonly string[], { variables, perHost, aggregates }: Extract<Effect, { kind: 'set-stats' }>): void {
    for (const owner of perHost ? hosts : [WHOLE_RUN]) {
      for (const [name, value] of traceEntries(variables)) {
        const own = this.gathered.get(owner) ?? new Map();
        this.gathered.set(owner, own);
        const earlier = aggregates ? getTraced<Value>(own, name) : undefined;
        const total = earlier === undefined ? undefined : sum(untraced(earlier), untraced(value));
        if (earlier === undefined) setTraced(own, name, value);
        else if (total !== undefined)
          setTraced(own, name, hasSecret(earlier) || hasSecret(value) ? secretThroughout(total) : total);
      }
    }
  }
}
