import { RESERVED_VARIABLES } from '../engine/magic-variables.ts';
import type { Run } from '../engine/run.ts';
import { taskName } from '../engine/task.ts';
import { fingerprint } from '../playbook/written-text.ts';
import { positionOf } from '../values/data.ts';
import { type Explanation, explainVariable, namesIn } from './explain.ts';
import type { Place } from './places.ts';
import type { VariablePath } from './variable-path.ts';

/** One way in which a variable gets its value, and the plays, roles and tasks where it does. */
export interface Reading {
  readonly places: string[];
  readonly explanation: Explanation;
}

/** Equal where the same definitions count for these names. Values are not compared, as a lookup may vary. */
function definitionsKey({ variables: { scope } }: Place, names: readonly string[]): string {
  const ofName = (name: string): unknown[] => [
    RESERVED_VARIABLES.has(name) && name !== 'groups' ? fingerprint(scope.lookup(name) ?? null) : '',
    ...scope.definitions(name).map(({ label, values }) => [label, positionOf(values, name)]),
  ];
  return JSON.stringify(names.map(ofName));
}

/** Explains a variable once for each way in which it is defined among the places. */
export async function readingsOf(
  run: Run,
  places: readonly Place[],
  path: VariablePath,
  typed: string,
): Promise<Reading[]> {
  const known: (Reading & { readonly names: string[]; readonly key: string })[] = [];
  const byOwner = new Map<string, [Place, Reading][]>();
  for (const place of places) {
    let reading = known.find(({ names, key }) => definitionsKey(place, names) === key);
    if (!reading) {
      const explanation = await explainVariable(run, place.variables, path, typed);
      const names = [path.name, ...explanation.madeFrom.flatMap(namesIn)];
      reading = { explanation, places: [], names, key: definitionsKey(place, names) };
      known.push(reading);
    }
    if (!byOwner.get(place.owner)?.push([place, reading])) byOwner.set(place.owner, [[place, reading]]);
  }
  for (const [owner, members] of byOwner) {
    const share = (reading: Reading): number => members.filter(([, own]) => own === reading).length;
    const usual =
      members.find(([{ task, play }]) => task === play?.gatherFacts)?.[1] ??
      known.toSorted((a, b) => share(b) - share(a))[0];
    if (owner) usual?.places.push(owner);
    for (const [{ task }, reading] of members)
      if (task && reading !== usual) reading.places.push(`task '${taskName(task)}'`);
  }
  return known.map(({ places: named, explanation }) => ({ places: [...new Set(named)], explanation }));
}
