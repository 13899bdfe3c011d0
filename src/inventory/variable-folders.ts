import { isAbsolute, join } from 'node:path';
import { isFolder } from '../controller/files.ts';
import { waitCached } from '../controller/suspension.ts';
import { ParseError } from '../errors.ts';
import { VaultError } from '../formats/vault.ts';
import { findVariableFiles, type UserFiles } from '../vars/files.ts';
import type { VariableLayer } from '../vars/layer.ts';

/** Only for these files does Ansible exit with 4 when the vault cannot be opened. */
function asUnparsable(error: unknown): never {
  throw error instanceof VaultError ? new ParseError(error.message, error) : error;
}

/** The `group_vars` and `host_vars` folders beside inventories and playbooks, each file read when first needed. */
export class VariableFolders {
  private readonly existing = new Map<string, boolean>();
  /** By the path of a group or host, without an extension. */
  private readonly known = new Map<string, readonly VariableLayer[]>();

  constructor(private readonly files: UserFiles) {}

  /** Waits for what has not been read yet. */
  layers(beside: string, kind: 'group_vars' | 'host_vars', name: string): readonly VariableLayer[] {
    const folder = `${beside}/${kind}`;
    // A host may be a path, for a chroot; and a name that a host reported must not lead out of the folder.
    if (isAbsolute(name) || /(^|\/)\.\.?(\/|$)/.test(name)) return [];
    if (!waitCached(this.existing, folder, () => isFolder(folder))) return [];
    return waitCached(this.known, `${folder}/${name}`, async () => {
      const layers: VariableLayer[] = [];
      for (const path of await findVariableFiles(join(folder), name)) {
        layers.push({ label: `${kind} of ${name}`, values: await this.files.loadVariables(path).catch(asUnparsable) });
      }
      return layers;
    });
  }
}
