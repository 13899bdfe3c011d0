// Leaves out of a case all that its difference does not need.
import type { Case, Entry } from './case.ts';
import type { Trial, Trials } from './trials.ts';

const ROUNDS = 4;
const OPTIONAL_FACTS = ['mode', 'owner', 'acl', 'mtime'] as const;

type Cut = (given: Case) => Case;

/** Names a trial's first unlisted difference, without the paths and positions that vary among cases of one fault. */
export function signatureOf({ given, unlisted: [first] }: Trial): string | undefined {
  if (!first) return undefined;
  const isEntry = typeof (first.ansible ?? first.ours) === 'object';
  const field = first.field.startsWith('state.')
    ? `state ${isEntry ? 'entry' : first.field.split('.').at(-1)}`
    : first.field.replace(/\.\d+\b/g, '');
  const side = first.ours === undefined ? ' missing' : first.ansible === undefined ? ' extra' : '';
  return `${given.module}: ${first.phase} ${field}${typeof first.ours === 'boolean' ? ` ${first.ours}` : side}`;
}

function without<T extends object>(object: T | undefined, key: string): T {
  return Object.fromEntries(Object.entries(object ?? {}).filter(([name]) => name !== key)) as T;
}

function entryCuts(original: Case, part: 'files' | 'controllerFiles'): Cut[] {
  return (original[part] ?? []).flatMap((entry) => {
    const replace = (make: (old: Entry) => Entry[]): Cut => {
      return (given) => ({
        ...given,
        [part]: given[part]?.flatMap((old) => (old.path === entry.path ? make(old) : old)),
      });
    };
    const lines = entry.content?.split(/(?<=\n)/) ?? [];
    const halves = lines.length > 1 ? [lines.slice(0, lines.length >> 1), lines.slice(lines.length >> 1)] : [];
    return [
      replace(() => []),
      ...OPTIONAL_FACTS.filter((fact) => fact in entry).map((fact) => replace((old) => [without(old, fact)])),
      ...halves.map((half) => replace((old) => [{ ...old, content: half.join('') }])),
      ...(entry.members ?? []).map(({ path }) =>
        replace((old) => [{ ...old, members: old.members?.filter((member) => member.path !== path) }]),
      ),
    ];
  });
}

function cutsOf(original: Case): Cut[] {
  const keyCuts = (part: 'args' | 'keywords'): Cut[] =>
    Object.keys(original[part] ?? {}).map((key) => (given) => ({ ...given, [part]: without(given[part], key) }));
  const stepCuts = (original.setup ?? []).map((step): Cut => {
    return (given) => ({ ...given, setup: given.setup?.filter((other) => other !== step) });
  });
  return [
    ...keyCuts('args'),
    ...keyCuts('keywords'),
    ...(original.inOneLine ? [(given: Case) => without(given, 'inOneLine')] : []),
    ...entryCuts(original, 'files'),
    ...entryCuts(original, 'controllerFiles'),
    ...stepCuts,
  ];
}

/** Each round tries every cut alone, and then ever more of the harmless ones together. All trials share its runs. */
export async function shrink(found: Trial[], trials: Trials): Promise<Trial[]> {
  const smallest = [...found];
  let open = found.map((trial, index) => ({ index, cuts: cutsOf(trial.given) }));
  const alike = async (candidates: Case[][]): Promise<(Trial | undefined)[][]> => {
    const results = await trials.of(candidates.flat());
    return open.map(({ index }, position) =>
      results
        .splice(0, candidates[position]?.length)
        .map((trial) => (signatureOf(trial) === signatureOf(found[index] as Trial) ? trial : undefined)),
    );
  };
  const caseAt = (index: number): Case => (smallest[index] as Trial).given;
  for (let round = 0; round < ROUNDS && open.length > 0; round++) {
    const alone = await alike(open.map(({ index, cuts }) => cuts.map((cut) => cut(caseAt(index)))));
    open = open
      .map(({ index, cuts }, position) => ({ index, cuts: cuts.filter((_, at) => alone[position]?.[at]) }))
      .filter(({ cuts }) => cuts.length > 0);
    const together = await alike(
      open.map(({ index, cuts }) =>
        cuts.map((_, last) => cuts.slice(0, last + 1).reduce((given, cut) => cut(given), caseAt(index))),
      ),
    );
    open = open.flatMap(({ index, cuts }, position) => {
      const last = together[position]?.findLastIndex(Boolean) ?? -1;
      smallest[index] = together[position]?.[last] ?? (smallest[index] as Trial);
      return last + 2 < cuts.length ? [{ index, cuts: cuts.slice(last + 2) }] : [];
    });
  }
  return smallest;
}
