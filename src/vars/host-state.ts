import { secretThroughout } from '../template/secrecy.ts';
import { hasSecret } from '../template/shown-text.ts';
import type { DataMap } from '../values/data.ts';
import {
  copyOrigins,
  getTraced,
  originOf,
  SECRET,
  setTraced,
  type Traced,
  traced,
  tracedMap,
  traceEntries,
} from '../values/origin.ts';
import type { Dict, Key } from '../values/value.ts';
import type { FactCache } from './fact-cache.ts';
import type { VariableLayer } from './layer.ts';

/** A host must not be able to choose how it or another host is reached, or what runs on the controller. */
const STEERING_FACT =
  /^ansible_(connection|host|port|user|password|timeout|private_key(_file)?|host_key_checking|facts|(become|sudo|su|doas|shell|local)_.*|become|ssh_(?!host_key_(?!checking)).*|.*_interpreter)$/;

/** Marks, in the fact cache too, that `gather_facts` has run. A `setup` task does not count, since it may ask for little. */
const GATHERED = '_ansible_facts_gathered';

/** Lists, in the fact cache, the facts that hold a secret, so that later runs mask them too. */
const SECRET_FACTS = '_deployctl_secret_facts';

function withoutPrefix(name: Key): Key {
  return typeof name === 'string' && name !== 'ansible_local' ? name.replace(/^ansible_/, '') : name;
}

function withSecretFacts(cached: Dict): Dict {
  const secret = cached.get(SECRET_FACTS);
  if (!Array.isArray(secret)) return cached;
  const facts = [...cached].filter(([name]) => name !== SECRET_FACTS);
  return tracedMap(facts.map(([name, value]) => [name, secret.includes(name) ? secretThroughout(value) : value]));
}

/** What a run has learnt about one host. */
export class HostState {
  private readonly facts: Dict;
  private readonly namespaced: Dict = new Map();
  private readonly factVariables: Dict = new Map([['ansible_facts', this.namespaced]]);
  private readonly included: VariableLayer[] = [];
  private readonly set: Dict = new Map();

  readonly factLayers: readonly VariableLayer[] = [{ label: 'facts', values: this.factVariables, learnt: true }];
  readonly includedLayers: readonly VariableLayer[] = this.included;
  readonly setLayers: readonly VariableLayer[] = [{ label: 'set_fact or register', values: this.set, learnt: true }];

  constructor(
    private readonly name: string,
    private readonly injectsFacts: boolean,
    private readonly cache: FactCache | undefined,
  ) {
    this.facts = new Map();
    this.learn(withSecretFacts(cache?.read(name) ?? new Map()));
  }

  get hasGatheredFacts(): boolean {
    return this.facts.get(GATHERED) === true;
  }

  noteFactsGathered(): void {
    this.facts.set(GATHERED, true);
  }

  addFacts(facts: Dict): void {
    this.learn(facts);
    if (!this.cache) return;
    const secret = traceEntries(this.facts).flatMap(([name, fact]) => (hasSecret(fact) ? [name] : []));
    this.cache.write(this.name, secret.length > 0 ? new Map(this.facts).set(SECRET_FACTS, secret) : this.facts);
  }

  /** The variables that `addFacts` would set, without setting them. */
  previewFacts(facts: Dict): Dict {
    const namespaced: Dict = copyOrigins(this.namespaced, new Map(this.namespaced));
    const variables: Dict = new Map([['ansible_facts', namespaced]]);
    this.spread(facts, namespaced, variables);
    return variables;
  }

  clearFacts(): void {
    for (const map of [this.facts, this.namespaced, this.factVariables]) map.clear();
    this.factVariables.set('ansible_facts', this.namespaced);
    this.cache?.clear(this.name);
  }

  include(values: DataMap): void {
    const earlier = this.included.findIndex((layer) => layer.values === values);
    if (earlier >= 0) this.included.splice(earlier, 1);
    this.included.push({ label: 'include_vars', values });
  }

  setVariable(name: Key, value: Traced): void {
    setTraced(this.set, name, value);
  }

  private learn(facts: Dict): void {
    for (const [name, fact] of traceEntries(facts)) setTraced(this.facts, name, fact);
    this.spread(facts, this.namespaced, this.factVariables);
  }

  private spread(facts: Dict, namespaced: Dict, variables: Dict): void {
    for (const [name, value] of facts) {
      // A fact counts as the host's text, whoever made it.
      const fact = traced(value, originOf(getTraced(facts, name) ?? null) & SECRET);
      setTraced(namespaced, withoutPrefix(name), fact);
      const isVariable = name === 'ansible_local' || (this.injectsFacts && !STEERING_FACT.test(String(name)));
      if (isVariable) setTraced(variables, name, fact);
    }
  }
}
