import { traceVariable, type VariableSource } from '../template/contract.ts';
import type { Data, DataMap } from '../values/data.ts';
import {
  getTraced,
  joinMaps,
  keysOrigin,
  mix,
  type Traced,
  tracedMap,
  traceEntries,
  untraced,
} from '../values/origin.ts';
import type { VariableLayer } from './layer.ts';

export interface ScopeParts {
  /** Groups of layers, weakest first. They are shared between hosts and tasks, never copied. */
  readonly layers: readonly (readonly VariableLayer[])[];
  /** Beat every layer. */
  readonly reserved: VariableSource;
  /** Count where no layer has the name. */
  readonly fallback?: VariableSource;
  /** `hash_behaviour = merge`. */
  readonly mergeMappings: boolean;
}

export function mergeData(weaker: Traced<Data>, stronger: Traced<Data>): Traced<Data> {
  if (!(untraced(weaker) instanceof Map && untraced(stronger) instanceof Map)) return stronger;
  const [low, high] = [weaker as Traced<DataMap>, stronger as Traced<DataMap>];
  const entries = new Map(traceEntries(low));
  for (const [key, entry] of traceEntries(high)) entries.set(key, mergeData(entries.get(key) ?? null, entry));
  return tracedMap(entries, mix(keysOrigin(low), keysOrigin(high)));
}

/** Looks a name up through the layers, strongest first. */
export class VariableScope implements VariableSource {
  constructor(
    private readonly parts: ScopeParts,
    /** A loop's variables and a task's own result, which beat everything. The strongest comes first. */
    private readonly local: readonly DataMap[] = [],
  ) {}

  with(values: DataMap): VariableScope {
    return this.following(joinMaps(values));
  }

  /** As `with`, but the values are not copied, so what is added to them later is seen too. */
  following(values: DataMap): VariableScope {
    return new VariableScope(this.parts, [values, ...this.local]);
  }

  withFallback(replace: (own: VariableSource | undefined) => VariableSource): VariableScope {
    return new VariableScope({ ...this.parts, fallback: replace(this.parts.fallback) }, this.local);
  }

  lookup(name: string): Data | undefined {
    const found = this.trace(name);
    return found === undefined ? undefined : untraced(found);
  }

  trace(name: string): Traced<Data> | undefined {
    for (const values of this.local) if (values.has(name)) return getTraced(values, name);
    const { reserved, fallback } = this.parts;
    const own = traceVariable(reserved, name);
    if (own !== undefined) return own;
    const defined = this.traceLayers(name);
    return defined === undefined && fallback ? traceVariable(fallback, name) : defined;
  }

  /** The winning definition, leaving out the reserved variables and the fallbacks. */
  defined(name: string): Data | undefined {
    for (const values of this.local) if (values.has(name)) return values.get(name);
    const found = this.traceLayers(name);
    return found === undefined ? undefined : untraced(found);
  }

  /** The winning definition among the layers alone. */
  traceLayers(name: string): Traced<Data> | undefined {
    const { layers, mergeMappings } = this.parts;
    for (let group = layers.length - 1; group >= 0; group--) {
      const members = layers[group] ?? [];
      for (let index = members.length - 1; index >= 0; index--) {
        const values = members[index]?.values;
        const found = values && getTraced(values, name);
        if (found === undefined) continue;
        if (!(mergeMappings && untraced(found) instanceof Map)) return found;
        return this.definitions(name)
          .map(({ values }) => getTraced(values, name) ?? null)
          .reduceRight(mergeData);
      }
    }
    return undefined;
  }

  /** The strongest definition that the user wrote. */
  written(name: string): Data | undefined {
    let found: Data | undefined;
    for (const group of this.parts.layers) {
      for (const { values, learnt } of group) if (!learnt && values.has(name)) found = values.get(name);
    }
    return found;
  }

  /** Every layer that defines the name, strongest first. */
  definitions(name: string): VariableLayer[] {
    return this.parts.layers.flatMap((group) => group.filter(({ values }) => values.has(name))).reverse();
  }

  names(): Iterable<string> {
    const { layers, reserved, fallback } = this.parts;
    const names = new Set<string>();
    for (const group of layers)
      for (const { values } of group) for (const name of values.keys()) names.add(String(name));
    const local = this.local.toReversed().flatMap((values) => [...values.keys()]);
    for (const name of [...reserved.names(), ...(fallback?.names() ?? []), ...local]) names.add(String(name));
    return names;
  }
}

/** A source whose variables are functions of `subject`. One that gives `undefined` is not defined. */
export function computedSource<Subject>(
  table: ReadonlyMap<string, (subject: Subject) => Data | undefined>,
  subject: Subject,
): VariableSource {
  return {
    lookup: (name) => table.get(name)?.(subject),
    names: () => [...table].flatMap(([name, compute]) => (compute(subject) === undefined ? [] : [name])),
  };
}
