import { UserError } from '../../errors.ts';
import type { Candidate } from './candidates.ts';
import { COLLECTION_NAME } from './requirements.ts';
import { satisfies } from './versions.ts';

/** Someone needs a collection in a range of versions. */
export interface Demand {
  readonly name: string;
  readonly range: string;
  /** The collection that depends on it; absent for the user's own request. */
  readonly by?: string;
}

/** The versions of a collection that are worth trying, best first. */
export type Offers = (name: string, ranges: readonly string[]) => AsyncIterable<Candidate>;

/** How many versions are tried before the search gives up. */
const MAX_ATTEMPTS = 1000;

/** Picks one version of each collection, going back to older ones where the newest cannot work together. */
export async function resolveDemands(
  requested: readonly Demand[],
  offers: Offers,
  withDependencies: boolean,
): Promise<Candidate[]> {
  let attempts = 0;
  let conflict: readonly Demand[] | undefined;

  async function search(demands: readonly Demand[], chosen: readonly Candidate[]): Promise<Candidate[] | undefined> {
    const on = (name: string) => demands.filter((demand) => demand.name === name);
    const broken = chosen.find(({ name, version }) => on(name).some(({ range }) => !satisfies(version, range)));
    const open = broken?.name ?? demands.find(({ name }) => !chosen.some((one) => one.name === name))?.name;
    if (open === undefined) return [...chosen];
    const ranges = on(open).map(({ range }) => range);
    for await (const candidate of broken ? [] : offers(open, ranges)) {
      if (++attempts > MAX_ATTEMPTS) break;
      if (!ranges.every((range) => satisfies(candidate.version, range))) continue;
      const found = await search(
        [...demands, ...(withDependencies ? demandsOf(candidate) : [])],
        [...chosen, candidate],
      );
      if (found) return found;
    }
    conflict ??= on(open);
    return undefined;
  }

  const found = await search(requested, []);
  if (found) return found;
  const wishes = conflict?.map(({ range, by }) => `${range} (${by ? `for ${by}` : 'requested'})`);
  throw new UserError(`No version of ${conflict?.[0]?.name} is available that fits: ${wishes?.join(', ')}.`, {
    hint: 'Check the name, the versions and the server. Pre-releases need --pre.',
  });
}

function demandsOf({ name: dependent, version, dependencies }: Candidate): Demand[] {
  return [...dependencies].map(([name, range]) => {
    if (COLLECTION_NAME.test(name)) return { name, range, by: `${dependent} ${version}` };
    throw new UserError(`${dependent} depends on '${name}', which is not a collection's name.`, {
      hint: 'List that source in the requirements file yourself, and pass --no-deps.',
    });
  });
}
