import type { Change, Diff } from '../host/contract.ts';
import { dictFromPlain } from '../values/plain.ts';
import { splitLines } from '../values/text.ts';
import type { Dict } from '../values/value.ts';
import type { ModuleContext, Plan } from './contract.ts';

/** A change that was made or, in check mode, would be. */
export interface ChangeRecord {
  readonly kind: Change['kind'];
  readonly summary: string;
  readonly diff?: Diff;
  /** In place of a `diff` that nobody asked to see. It is for the journal alone. */
  readonly quietDiff?: Diff;
  /** A command that a plan ran, because it only reads. */
  readonly isProbe?: boolean;
}

export function addOutputLines(result: Dict): void {
  for (const stream of ['stdout', 'stderr']) {
    const text = result.get(stream);
    if (typeof text !== 'string' || result.has(`${stream}_lines`)) continue;
    result.set(`${stream}_lines`, splitLines(text));
  }
}

/** Applies a plan, unless in check mode, and returns its result. `record` hears of each change before it is made. */
export async function carryOut(
  plan: Plan,
  context: Pick<ModuleContext, 'host' | 'checkMode' | 'diffMode' | 'keepsDiffs'>,
  record: (change: ChangeRecord) => void = () => {},
): Promise<Dict> {
  const changes = plan.changes ?? [];
  for (const change of changes) {
    const diff = context.diffMode || context.keepsDiffs ? await change.diff?.(context.host) : undefined;
    record({ kind: change.kind, summary: change.summary, [context.diffMode ? 'diff' : 'quietDiff']: diff });
    if (!context.checkMode) await change.apply(context.host);
  }
  for (const diff of (context.diffMode && plan.reportedDiffs?.()) || []) {
    record({ kind: 'system', summary: `change ${diff.subject}`, diff });
  }
  const returned = typeof plan.result === 'function' ? await plan.result(!context.checkMode) : (plan.result ?? {});
  const result: Dict = returned instanceof Map ? new Map(returned) : dictFromPlain(returned);
  if (!result.has('changed')) result.set('changed', changes.length > 0);
  addOutputLines(result);
  return result;
}
