import { UserError } from '../errors.ts';
import { Exact, type PlainObject } from '../values/plain.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';
import type { FactStore } from '../vars/fact-cache.ts';
import { PluginRefusal, type PythonHelper, requireAnsibleForPlugin } from './helper.ts';
import { fromPython, toPython } from './plugins-values.ts';

/** Keeps facts with one of Ansible's cache plugins, which reads its own settings. */
export class CachePlugin implements FactStore {
  private checked: Promise<unknown> | undefined;

  constructor(
    private readonly name: string,
    private readonly helper: PythonHelper,
    private readonly folders: () => readonly string[],
  ) {}

  requireAnsible(): void {
    requireAnsibleForPlugin(this.helper.ansible, `The cache plugin ${this.name}`);
  }

  async check(): Promise<void> {
    this.requireAnsible();
    this.checked ??= this.request('check', {}).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      throw new PluginRefusal(`The cache plugin ${this.name} cannot run: ${error.message}`, {
        hint: 'Mend or install it, or set fact_caching to memory or jsonfile.',
      });
    });
    await this.checked;
  }

  async read(host: string): Promise<Dict> {
    const facts = fromPython(await this.request('read', { host }));
    return isDict(facts) ? facts : new Map();
  }

  writing(host: string, facts: Dict): () => Promise<unknown> {
    const sent = new Exact(toPython(new Map(facts)));
    return () => this.request('write', { host, facts: sent });
  }

  clear(host: string): Promise<unknown> {
    return this.request('clear', { host });
  }

  private request(verb: string, details: PlainObject): Promise<Value> {
    return this.helper.request({ do: `cache_plugins.${verb}`, name: this.name, folders: this.folders(), ...details });
  }
}
