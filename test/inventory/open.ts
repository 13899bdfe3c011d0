import { Vault } from '../../src/formats/vault.ts';
import { loadInventory } from '../../src/inventory/load.ts';
import { readSettings } from '../../src/playbook/settings.ts';
import { UserFiles } from '../../src/vars/files.ts';
import { Project } from '../project.ts';

/** Loads `sources` from a new project of `files`, with default settings unless `options` say otherwise. */
export async function openInventory(files, sources = ['hosts'], options = {}) {
  const project = files instanceof Project ? files : new Project(files);
  const warnings = [];
  const inventory = await loadInventory(
    sources.map((source) => (source.includes(',') ? source : project.path(source))),
    {
      ...readSettings({ HOME: project.home }, project.folder),
      files: new UserFiles(new Vault(), () => {}),
      warn: (message) => warnings.push(message),
      localPython: () => undefined,
      exportWithAnsible: () => Promise.reject(new Error('no plugin is expected')),
      tomlAsJson: () => Promise.reject(new Error('no TOML is expected')),
      ...options,
    },
  );
  const variables = async (host) =>
    Object.fromEntries((await inventory.loadLayers(host, [])).flatMap(({ values }) => [...values]));
  return { inventory, project, warnings, variables };
}
