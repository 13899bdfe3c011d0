import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

// This runs once, before the first connection, so it may block.

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => /^\w+$/.test(name));
  } catch {
    // A file, or a folder that may not be read, holds no collection that could be used.
    return [];
  }
}

/** Those of the `ansible_collections` folders that exist, and the folder of the first copy of each collection in them. */
export function indexCollections(candidates: readonly string[]): { roots: string[]; folders: Map<string, string> } {
  const roots = candidates.filter((root) => existsSync(root));
  const folders = new Map<string, string>();
  for (const root of roots.toReversed()) {
    for (const namespace of namesIn(root)) {
      for (const name of namesIn(join(root, namespace))) {
        const folder = join(root, namespace, name);
        if (existsSync(folder)) folders.set(`${namespace}.${name}`, folder);
      }
    }
  }
  return { roots, folders };
}
