import { basename, join } from 'node:path';
import { filterPaths, globFiles, isFolder } from '../controller/files.ts';

/** The files of the Python plugins that lie in these folders, by name. Of two with one name, the first counts. */
export async function pluginsIn(folders: readonly string[]): Promise<Map<string, string>> {
  const existing = await filterPaths(folders, isFolder);
  const files = await Promise.all(existing.map((folder) => globFiles(join(folder.replace(/[*?[]/g, '[$&]'), '*.py'))));
  const plugins = new Map<string, string>();
  for (const file of files.flat()) if (!plugins.has(basename(file, '.py'))) plugins.set(basename(file, '.py'), file);
  plugins.delete('__init__');
  return plugins;
}
