import { step, waitCached } from '../controller/suspension.ts';
import type { VariableLayer } from '../vars/layer.ts';
import type { Entity, VariablePlugins } from './contract.ts';

type Answer = (VariableLayer | undefined)[];

/** What vars plugins give, each asked once for a folder and a set of entities. Every method may wait. */
export class PluginLayers {
  private readonly homes = new Map<string, boolean>();
  private readonly answers = new Map<string, Answer>();
  private readonly asking = new Map<string, Promise<Answer>>();

  constructor(private readonly plugins: VariablePlugins | undefined) {}

  /** Finds the plugins beside these playbooks. */
  prepare(playbookFolders: readonly string[]): void {
    const { plugins } = this;
    if (!plugins) return;
    waitCached(this.homes, playbookFolders.join('\0'), async () => {
      for (const folder of playbookFolders.length > 0 ? playbookFolders : [undefined]) await plugins.addHome(folder);
      return true;
    });
  }

  /** The layers of one folder: those of its `files`, among the plugins'. */
  around(folder: string, entities: () => Entity[], files: () => VariableLayer[]): VariableLayer[] {
    const own = this.plugins?.readsFiles === false ? [] : files();
    const answer = this.ask(folder, entities, 'task');
    return (answer.includes(undefined) ? answer : [undefined, ...answer]).flatMap((layer) => layer ?? own);
  }

  /** What plugins give at this stage counts as written in the inventory. */
  ofInventoryStage(folders: readonly string[], entities: () => Entity[]): VariableLayer[] {
    return folders.flatMap((folder) => this.ask(folder, entities, 'inventory')).filter((layer) => layer !== undefined);
  }

  private ask(folder: string, describe: () => Entity[], stage: 'inventory' | 'task'): Answer {
    const { plugins } = this;
    const version = step(() => plugins?.version);
    const entities = version ? step(describe) : [];
    if (!plugins || entities.length === 0) return [];
    const key = JSON.stringify([version, stage, folder, entities.map(({ kind, name }) => [kind, name])]);
    return waitCached(this.answers, key, () => {
      const asking = this.asking.get(key) ?? plugins.layers(folder, entities, stage);
      this.asking.set(key, asking);
      return asking;
    });
  }
}
