import { execFile } from 'node:child_process';
import { readdir, readFile, realpath } from 'node:fs/promises';
import { basename, delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { filterPaths, firstPath, pathExists } from '../controller/files.ts';
import { UserError } from '../errors.ts';
import { findProgram } from './programs.ts';

/** The user's own Ansible. Nothing of it is bundled; Python content is run from here. */
export interface AnsibleInstallation {
  /** The interpreter that Ansible runs under. */
  readonly python: string;
  /** The `ansible` package, with `modules`, `module_utils`, `plugins` and `config` in it. */
  readonly packageFolder: string;
  /** Of ansible-core. */
  readonly version: string;
  /** Folders that hold an `ansible_collections` folder, such as that of the community package. */
  readonly collectionRoots: readonly string[];
}

const LAUNCHERS = ['ansible-playbook', 'ansible'];
const PYTHON_TIMEOUT_MS = 20_000;

/** `need` completes the sentence "... needs an installed Ansible". */
export function requireAnsible(
  installation: AnsibleInstallation | undefined,
  need: string,
  Refusal = UserError,
): AnsibleInstallation {
  if (installation) return installation;
  throw new Refusal(`${need} needs an installed Ansible, and there is none on PATH.`, {
    hint: "Install one on this machine ('pipx install --include-deps ansible'), or activate its virtual environment.",
  });
}

/** The Ansible on `PATH`, if any. Python is started only where the layout of the files does not tell. */
export async function findAnsible(
  searchPath: string = process.env.PATH ?? '',
): Promise<AnsibleInstallation | undefined> {
  const program = (await Promise.all(LAUNCHERS.map((name) => findProgram(name, searchPath)))).find(Boolean);
  if (!program) return undefined;
  const launcher = await realpath(program);
  const python = await interpreterOf(launcher, searchPath);
  if (!python) return undefined;
  const beside = process.env.PYTHONPATH ? [] : await libraryFolders(dirname(dirname(launcher)), python);
  const libraries = (await firstPath(beside, holdsAnsible)) ? beside : await askPython(python);
  const library = await firstPath(libraries, holdsAnsible);
  if (!library) return undefined;
  const release = await readFile(join(library, 'ansible/release.py'), 'utf8');
  return {
    python,
    packageFolder: join(library, 'ansible'),
    version: /^__version__ = ['"](.*)['"]/m.exec(release)?.[1] ?? 'unknown',
    collectionRoots: await filterPaths(libraries, (folder) => pathExists(join(folder, 'ansible_collections'))),
  };
}

function holdsAnsible(library: string): Promise<boolean> {
  return pathExists(join(library, 'ansible/release.py'));
}

/** From the launcher's `#!` line or, where pip wrapped a long path in shell code, its second line. */
async function interpreterOf(launcher: string, searchPath: string): Promise<string | undefined> {
  const [first = '', second = ''] = (await readFile(launcher, 'utf8')).split('\n', 2);
  const wrapped = /^'''exec' (?:"([^"$]+)"|'([^']+)'|(\/\S+))/.exec(second);
  const named = wrapped?.slice(1).find(Boolean) ?? /^#!(?:.*\s)?(\S*python[\d.]*)(?:\s|$)/.exec(first)?.[1];
  // A version manager's shim names no interpreter, but has a shim for Python beside it.
  return findProgram(named ?? 'python3', [dirname(launcher), searchPath].join(delimiter));
}

/** Where pip, conda and the distributions put the packages of the programs in `<prefix>/bin`. */
async function libraryFolders(prefix: string, python: string): Promise<string[]> {
  const lib = join(prefix, 'lib');
  if (!(await pathExists(lib))) return [];
  const exact = basename(await realpath(python));
  const versions = /^python3\.\d+$/.test(exact)
    ? [exact]
    : (await readdir(lib)).filter((name) => /^python3\./.test(name));
  return [...versions, 'python3'].flatMap((version) => [
    join(lib, version, 'site-packages'),
    join(lib, version, 'dist-packages'),
  ]);
}

function askPython(python: string): Promise<string[]> {
  const code = 'import sys; print("\\n".join(sys.path[1:]))';
  return promisify(execFile)(python, ['-c', code], { timeout: PYTHON_TIMEOUT_MS }).then(
    ({ stdout }) => stdout.split('\n').filter(Boolean),
    () => [],
  );
}
