import { extname, join } from 'node:path';
import { filterPaths, isFolder, visibleEntries } from '../../controller/files.ts';
import { filterSteps } from '../../controller/suspension.ts';
import { UserError } from '../../errors.ts';
import { asWritten } from '../../playbook/written-text.ts';
import { compileRegex } from '../../regex/regex.ts';
import type { Templar } from '../../template/contract.ts';
import { type DataMap, positionOf, rememberPositions } from '../../values/data.ts';
import { getTraced, setTraced, tracedMap, traceEntries } from '../../values/origin.ts';
import type { Dict } from '../../values/value.ts';
import { mergeData } from '../../vars/scope.ts';
import { type Arguments, defineModule, ModuleFailure } from '../contract.ts';

const parameters = {
  file: { type: 'path', description: "A variable file, looked for in the role's and the playbook's `vars` folder." },
  dir: { type: 'path', description: 'A folder of variable files, read in the order of their names.' },
  name: { type: 'str', description: 'Put the variables in a mapping of this name.' },
  depth: { type: 'int', default: 0, description: 'How many levels of `dir` to read; 0 is all.' },
  files_matching: { type: 'str', description: 'Read only files whose names match this regular expression.' },
  ignore_files: {
    type: 'list',
    elements: 'str',
    default: [],
    description: 'Regular expressions for names to leave out.',
  },
  extensions: {
    type: 'list',
    elements: 'str',
    default: ['json', 'yaml', 'yml'],
    description: 'The extensions to read.',
  },
  ignore_unknown_extensions: { type: 'bool', default: false, description: 'Pass over other files instead of failing.' },
  hash_behaviour: {
    type: 'str',
    choices: ['replace', 'merge'],
    description: 'Whether mappings merge with earlier ones.',
  },
} as const;

async function filesUnder(
  folder: string,
  args: Arguments<typeof parameters>,
  templar: Templar,
  level = 1,
): Promise<string[]> {
  const names = await visibleEntries(folder);
  const folders = await filterPaths(names, (name) => isFolder(join(folder, name)));
  const ignored = args.ignore_files.map((pattern) => compileRegex(`${pattern}$`));
  const isWanted = (name: string): boolean => {
    if (folders.includes(name) || ignored.some((pattern) => pattern.search(name))) return false;
    if (args.files_matching && !compileRegex(args.files_matching).search(name)) return false;
    if (args.extensions.includes(extname(name).slice(1))) return true;
    if (args.ignore_unknown_extensions) return false;
    throw new UserError(`${join(folder, name)} does not have a valid extension: ${args.extensions.join(', ')}`, {
      hint: "Set 'ignore_unknown_extensions: true' to pass over it.",
    });
  };
  const paths = (await templar.within(() => filterSteps(names, isWanted))).map((name) => join(folder, name));
  for (const name of args.depth === 0 || level < args.depth ? folders : []) {
    paths.push(...(await filesUnder(join(folder, name), args, templar, level + 1)));
  }
  return paths;
}

async function filesOf(args: Arguments<typeof parameters>, templar: Templar): Promise<string[]> {
  try {
    const found = await templar.requireFile('vars', (args.dir ?? args.file ?? '').trim());
    return args.dir === undefined ? [found] : await filesUnder(found, args, templar);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    // Ansible's result has the reason under `message`.
    throw new ModuleFailure(error.message, { message: error.message, ansible_included_var_files: [] }, error.hint);
  }
}

function joined(parts: readonly DataMap[], merges: boolean): DataMap {
  if (parts.length === 1 && parts[0]) return parts[0];
  const values: DataMap = new Map();
  const places = new Map();
  for (const part of parts) {
    for (const [name, data] of traceEntries(part)) {
      setTraced(values, name, merges ? mergeData(getTraced(values, name) ?? null, data) : data);
      places.set(name, positionOf(part, name));
    }
  }
  const start = parts[0] && positionOf(parts[0]);
  if (start) rememberPositions(values, start, places);
  return values;
}

export default defineModule({
  name: 'ansible.builtin.include_vars',
  summary: 'Load variables from files for the rest of the run',
  parameters,
  returns: { ansible_facts: 'The variables.', ansible_included_var_files: 'The files that were read.' },
  freeForm: 'file',
  requiredOneOf: [['file', 'dir']],
  mutuallyExclusive: [['file', 'dir']],
  controllerOnly: true,
  async plan(args, { templar, files, signal }) {
    const paths = await filesOf(args, templar);
    const merges = args.hash_behaviour === 'merge';
    const parts: DataMap[] = [];
    for (const path of paths) parts.push(await files.loadVariables(path, signal));
    const loaded = joined(parts, false);
    const named: DataMap = args.name ? tracedMap([[args.name, loaded]]) : loaded;
    const earlier: Dict = new Map();
    if (merges) for (const name of named.keys()) earlier.set(name, (await templar.variable(String(name))) ?? null);
    const values = merges ? joined([earlier, named], true) : named;
    return {
      result: { ansible_included_var_files: paths, ansible_facts: asWritten(values) },
      effects: [{ kind: 'include-variables', values }],
    };
  },
});
