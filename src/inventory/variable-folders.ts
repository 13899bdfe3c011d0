import { isAbsolute, join } from 'node:path';
import { findVariableFiles, statPath, type UserFiles } from '../vars/files.ts';
import type { VariableLayer } from '../vars/layer.ts';

/** The `group_vars` and `host_vars` folders beside inventories and playbooks, each file read when first needed. */
export class VariableFolders {
  /** By folder, then by group or host. `null` is a folder that does not exist. */
  private readonly known = new Map<string, Map<string, readonly VariableLayer[]> | null>();

  constructor(private readonly files: UserFiles) {}

  layers(beside: string, kind: 'group_vars' | 'host_vars', name: string): readonly VariableLayer[] {
    const folder = `${beside}/${kind}`;
    if (!this.known.has(folder)) this.known.set(folder, statPath(folder)?.isDirectory() ? new Map() : null);
    const byName = this.known.get(folder);
    // A host may be a path, for a chroot; and a name that a host reported must not lead out of the folder.
    if (!byName || isAbsolute(name) || /(^|\/)\.\.?(\/|$)/.test(name)) return [];
    let layers = byName.get(name);
    if (!layers) {
      const paths = findVariableFiles(join(folder), name);
      layers = paths.map((path) => ({ label: `${kind} of ${name}`, values: this.files.loadVariables(path) }));
      byName.set(name, layers);
    }
    return layers;
  }
}
