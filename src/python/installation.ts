import { execFileSync } from 'node:child_process';
import { accessSync, constants, existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { UserError } from '../errors.ts';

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
const found = new Map<string, AnsibleInstallation | undefined>();

export function findProgram(name: string, searchPath: string = process.env.PATH ?? ''): string | undefined {
  return searchPath
    .split(delimiter)
    .map((folder) => resolve(folder, name))
    .find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The Ansible on `PATH`, if any. Python is started only where the layout of the files does not tell. */
export function findAnsible(searchPath: string = process.env.PATH ?? ''): AnsibleInstallation | undefined {
  if (!found.has(searchPath)) found.set(searchPath, locateAnsible(searchPath));
  return found.get(searchPath);
}

/** `need` completes the sentence "... needs an installed Ansible". */
export function requireAnsible(need: string): AnsibleInstallation {
  const installation = findAnsible();
  if (installation) return installation;
  throw new UserError(`${need} needs an installed Ansible, and there is none on PATH.`, {
    hint: "Install one on this machine ('pipx install --include-deps ansible'), or activate its virtual environment.",
  });
}

function locateAnsible(searchPath: string): AnsibleInstallation | undefined {
  const program = LAUNCHERS.map((name) => findProgram(name, searchPath)).find(Boolean);
  if (!program) return undefined;
  const launcher = realpathSync(program);
  const python = interpreterOf(launcher, searchPath);
  if (!python) return undefined;
  const beside = process.env.PYTHONPATH ? [] : libraryFolders(dirname(dirname(launcher)), python);
  const libraries = beside.some(holdsAnsible) ? beside : askPython(python);
  const library = libraries.find(holdsAnsible);
  if (!library) return undefined;
  const release = readFileSync(join(library, 'ansible/release.py'), 'utf8');
  return {
    python,
    packageFolder: join(library, 'ansible'),
    version: /^__version__ = ['"](.*)['"]/m.exec(release)?.[1] ?? 'unknown',
    collectionRoots: libraries.filter((folder) => existsSync(join(folder, 'ansible_collections'))),
  };
}

function holdsAnsible(library: string): boolean {
  return existsSync(join(library, 'ansible/release.py'));
}

/** From the launcher's `#!` line or, where pip wrapped a long path in shell code, its second line. */
function interpreterOf(launcher: string, searchPath: string): string | undefined {
  const [first = '', second = ''] = readFileSync(launcher, 'utf8').split('\n', 2);
  const wrapped = /^'''exec' (?:"([^"$]+)"|'([^']+)'|(\/\S+))/.exec(second);
  const named = wrapped?.slice(1).find(Boolean) ?? /^#!(?:.*\s)?(\S*python[\d.]*)(?:\s|$)/.exec(first)?.[1];
  // A version manager's shim names no interpreter, but has a shim for Python beside it.
  return findProgram(named ?? 'python3', [dirname(launcher), searchPath].join(delimiter));
}

/** Where pip, conda and the distributions put the packages of the programs in `<prefix>/bin`. */
function libraryFolders(prefix: string, python: string): string[] {
  const lib = join(prefix, 'lib');
  if (!existsSync(python) || !existsSync(lib)) return [];
  const exact = basename(realpathSync(python));
  const versions = /^python3\.\d+$/.test(exact) ? [exact] : readdirSync(lib).filter((name) => /^python3\./.test(name));
  return [...versions, 'python3'].flatMap((version) => [
    join(lib, version, 'site-packages'),
    join(lib, version, 'dist-packages'),
  ]);
}

function askPython(python: string): string[] {
  try {
    const code = 'import sys; print("\\n".join(sys.path[1:]))';
    const output = execFileSync(python, ['-c', code], { encoding: 'utf8', timeout: PYTHON_TIMEOUT_MS, stdio: 'pipe' });
    return output.split('\n').filter(Boolean);
  } catch {
    return [];
  }
}
