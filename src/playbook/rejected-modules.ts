import { pathExists, readControllerFile } from '../controller/files.ts';
import { UserError } from '../errors.ts';
import { loadYaml } from '../formats/yaml-load.ts';
import { dig, writtenText } from '../values/data.ts';

const SYSTEM_FILTERS = '/etc/ansible/plugin_filters.yml';

/** The module names that `plugin_filters_cfg` forbids, and the file that says so. */
export interface RejectedModules {
  readonly file: string;
  readonly names: ReadonlySet<string>;
}

export async function loadRejectedModules(
  configured: string | undefined,
  warn: (message: string) => void,
): Promise<RejectedModules> {
  const file = configured ?? SYSTEM_FILTERS;
  if (!(await pathExists(file))) {
    if (configured) warn(`The plugin filter file ${file} does not exist, so no module is rejected.`);
    return { file, names: new Set() };
  }
  const filters = loadYaml((await readControllerFile(file)).toString(), file) ?? new Map();
  const list = dig(filters, 'module_rejectlist') ?? dig(filters, 'module_blacklist') ?? [];
  const isEmpty = filters instanceof Map && filters.size === 0;
  const version = dig(filters, 'filter_version');
  // To pass over a list that cannot be read would run the very modules that it forbids.
  if (!Array.isArray(list) || !(isEmpty || version === '1.0' || version === 1)) {
    throw new UserError(`The plugin filter file ${file} cannot be understood.`, {
      hint: "It needs filter_version: '1.0', and a list of names under module_rejectlist.",
    });
  }
  const names = new Set(list.flatMap((name) => writtenText(name) ?? []));
  if (names.has('stat')) {
    throw new UserError(`${file} rejects stat, but modules cannot work without examining files.`, {
      hint: 'Take stat out of module_rejectlist. Ansible refuses it too.',
    });
  }
  return { file, names };
}
