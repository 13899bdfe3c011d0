import { isFailure, type Outcome, outcomeOf } from '../engine/outcome.ts';
import type { StartingTask, TaskJournal } from '../engine/task-journal.ts';
import { UserError } from '../errors.ts';
import { writtenText } from '../values/data.ts';
import {
  getTraced,
  keysOrigin,
  type Traced,
  tracedList,
  tracedMap,
  traceEntries,
  traceEntry,
  traceItems,
  untraced,
} from '../values/origin.ts';
import type { Dict, Key, Value } from '../values/value.ts';
import type { Digests } from './digests.ts';
import { onlyReads } from './natures.ts';
import { variablesOf, withVariables } from './outcomes.ts';
import { holdsLost, LostValue } from './values.ts';

const COMMON_FIELDS = ['rc', 'stdout', 'stdout_lines', 'stderr', 'stderr_lines', 'msg'];

/** The outcome of a task that changed something, and of which the journal knows no more. */
export function unknownOutcome(hasFailed: boolean, onRead: () => never): Outcome {
  const lost = [...COMMON_FIELDS, 'unknown'].map((field): [Key, Value] => [field, new LostValue('', onRead)]);
  return outcomeOf(new Map<Key, Value>([['changed', true], ['failed', hasFailed], ...lost]));
}

/** The hosts that get what a task sets. */
export function holdersOf({ isSingle, batchHosts, host }: StartingTask): readonly string[] {
  return isSingle ? batchHosts : [host];
}

/** The variables that an outcome sets, as far as `wanted` takes their values. */
export function variablesSetBy({ task }: StartingTask, outcome: Outcome, wanted = holdsLost): Map<string, Value> {
  const register = writtenText(task.written.get('register'));
  const hasFailed = outcome.status === 'failed' && !outcome.ignored;
  const entries: [Key, Value][] = [
    ...[register ?? [], hasFailed ? 'ansible_failed_result' : []]
      .flat()
      .map((name): [Key, Value] => [name, outcome.result]),
    ...outcome.effects.flatMap((gain) => [...(variablesOf(gain) ?? [])]),
  ];
  return new Map(entries.filter(([, value]) => wanted(value)).map(([name, value]) => [String(name), value]));
}

export function namesSetBy(starting: StartingTask, outcome: Outcome): string[] {
  const names = [...variablesSetBy(starting, outcome, () => true).keys()];
  return outcome.effects.some(({ effect }) => effect.kind === 'facts') ? [...names, 'ansible_facts'] : names;
}

/** Runs a finished task again for its result alone. It is not reported, and can change nothing. */
export async function reread(starting: StartingTask): Promise<{ fresh: Outcome; drew: boolean }> {
  let drew = false;
  const journal: TaskJournal = {
    recalled: undefined,
    hadBegunChanging: false,
    isQuiet: true,
    access: () => {
      drew = true;
    },
    reaching: () => undefined,
    filesDigested: async () => {},
    changing(_info, kind) {
      if (kind !== 'command' || !onlyReads(starting)) throw new UserError('It would change the host.');
    },
    barrier() {},
    finish: async () => {},
  };
  return { fresh: await starting.runUnder(journal), drew };
}

function filled(stored: Traced, fresh: Traced | undefined, digests: Digests): Traced {
  const [value, found] = [untraced(stored), fresh === undefined ? undefined : untraced(fresh)];
  if (fresh === undefined || !holdsLost(value)) return stored;
  if (value instanceof LostValue) return value.digest === digests.data(found) ? fresh : stored;
  if (Array.isArray(value) && Array.isArray(found)) {
    const freshAt = (index: number): Traced | undefined =>
      index < found.length ? traceEntry(fresh, index, found[index] as Value) : undefined;
    return tracedList(traceItems(stored as Traced<Value[]>).map((item, at) => filled(item, freshAt(at), digests)));
  }
  if (!(value instanceof Map && found instanceof Map)) return stored;
  const entries = traceEntries(stored as Traced<Dict>);
  return tracedMap(
    entries.map(([key, entry]) => [key, filled(entry, getTraced(found, key), digests)]),
    keysOrigin(stored as Traced<Dict>),
  );
}

/** The stored outcome, with those of its lost parts that have come out the same again. */
export function completed(stored: Outcome, fresh: Outcome, digests: Digests): Outcome {
  if (isFailure(fresh.status) && !fresh.ignored) return stored;
  const fill = (values: Dict, from: Dict | undefined): Dict => untraced(filled(values, from, digests)) as Dict;
  const effects = stored.effects.map((gain, index) => {
    const again = fresh.effects[index];
    return withVariables(gain, (values) => fill(values, again && variablesOf(again)));
  });
  return { ...stored, result: fill(stored.result, fresh.result), effects };
}
