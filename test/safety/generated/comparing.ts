import { describeEntry, differingKeys, type Entry, type Snapshot } from './hosts.ts';
import { DRAWN_VALUES } from './secrets.ts';

/** Numbers the values that a run drew at random, so that two runs agree if they have one value in the same places. */
function comparable(state: Snapshot): Snapshot {
  const drawn: string[] = [];
  const number = (value: string) => `<drawn ${drawn.includes(value) ? drawn.indexOf(value) : drawn.push(value) - 1}>`;
  return new Map(
    [...state].map(([key, entry]) => [key, { ...entry, content: entry.content.replace(DRAWN_VALUES, number) }]),
  );
}

function describeWithLinks(entry: Entry | undefined): string {
  return describeEntry(entry) + (entry?.sameAs ? `, a hard link to ${entry.sameAs}` : '');
}

/** One sentence for each path that is not as it should be. */
export function departures(right: Snapshot, found: Snapshot): string[] {
  const states = [comparable(right), comparable(found)] as const;
  return differingKeys(...states, describeWithLinks).map((key) => {
    const [expected, actual] = states.map((state) => describeWithLinks(state.get(key)));
    return `${key} is ${actual}, and should be ${expected}`;
  });
}
