import { hostPatterns } from '../engine/play-options.ts';
import type { Run } from '../engine/run.ts';
import { UserError } from '../errors.ts';
import type { Inherited, Play, RoleUse } from '../playbook/model.ts';
import { structureLayers } from '../playbook/precedence.ts';
import type { Data, DataMap } from '../values/data.ts';
import type { VariableLayer } from '../vars/layer.ts';

/** The values that a variable may have for a task, as written. */
export type Definitions = (name: string) => Data[];

interface Source {
  readonly values: DataMap;
  /** It holds for every host and in every run, so that it hides all weaker sources. */
  readonly isCertain: boolean;
}

function certain(layers: readonly VariableLayer[]): Source[] {
  return layers.map(({ values }) => ({ values, isCertain: true }));
}

export async function hostsOf(run: Run, play: Play): Promise<readonly string[]> {
  const { inventory, limit } = run.setup;
  try {
    const hosts = inventory.matchQuietly(await hostPatterns(run, play));
    if (hosts.length > 0) return limit.apply(hosts);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
  }
  // The pattern needs a variable that was not given, or names a group that an earlier play makes.
  return limit.apply(inventory.match('all'));
}

function inventorySources(run: Run, play: Play, hosts: readonly string[]): Source[] {
  const counts = new Map<DataMap, number>();
  // A host that the inventory does not know has the variables of `all`.
  for (const host of hosts.length > 0 ? hosts : ['']) {
    for (const { values } of run.inventory.layers(host, [play.folder]))
      counts.set(values, (counts.get(values) ?? 0) + 1);
  }
  const sources = [...counts].map(([values, count]) => ({ values, isCertain: count >= hosts.length }));
  return [...sources.filter(({ isCertain }) => isCertain), ...sources.filter(({ isCertain }) => !isCertain)];
}

/** The variables of one play, for all its hosts at once and without rendering any. */
export class PlayDefinitions {
  /** Every mapping of variables that a task was seen to have. */
  readonly seen = new Set<DataMap>();
  private readonly inventory: readonly Source[];
  private readonly files: Source[] = [];

  constructor(
    private readonly run: Run,
    private readonly play: Play,
    hosts: readonly string[],
    private readonly publicRoles: readonly RoleUse[],
    /** What `include_vars` may have read so far, in any play. */
    private readonly included: ReadonlySet<DataMap>,
  ) {
    this.inventory = inventorySources(run, play, hosts);
  }

  addVariableFile(values: DataMap, isCertain: boolean): void {
    this.files.push({ values, isCertain });
  }

  at(inherited: Inherited): Definitions {
    const structure = structureLayers(inherited, this.publicRoles);
    const strongestFirst = [
      ...certain(structure.defaults),
      ...this.inventory,
      ...certain(this.play.variables),
      ...this.files,
      ...certain(structure.variables),
      ...[...this.included].map((values) => ({ values, isCertain: false })),
      ...certain(structure.parameters),
      ...certain(this.run.setup.extraVariables),
    ].reverse();
    for (const { values } of strongestFirst) this.seen.add(values);
    return (name) => {
      const found: Data[] = [];
      for (const { values, isCertain } of strongestFirst) {
        const data = values.get(name);
        if (data === undefined) continue;
        found.push(data);
        if (isCertain) break;
      }
      return found;
    };
  }
}
