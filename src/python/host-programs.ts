import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { packageRoot } from '../package-root.ts';
import { processes } from '../transport/protocol.ts';
import { type Script, sh, type Word } from '../transport/script.ts';
import type { Bundle } from './bundle.ts';

const PACKAGE = 'deployctl_host';
const FILES = ['__init__', 'forked', 'keeper', 'launch', 'sources'].map((name) => `${PACKAGE}/${name}.py`);

/** Our own Python code, which travels with every module. */
export async function hostPackage(): Promise<Bundle> {
  const read = async (path: string) => [path, await readFile(join(packageRoot, 'src/python', path), 'latin1')] as const;
  return new Map([...(await Promise.all(FILES.map(read))), [`${PACKAGE}/processes.sh`, await processes.read()]]);
}

/** Replaces the shell with the `main` of one of those files. Nothing is imported from the working folder. */
export function hostProgram(python: readonly string[], file: 'keeper' | 'launch', folder: Word, word: Word): Script {
  const code = `import sys
sys.path[:] = sys.argv[1:2] + [entry for entry in sys.path if entry]
from ${PACKAGE}.${file} import main
main(*sys.argv[1:])`;
  return sh`exec ${python} -c ${code} ${folder} ${word}`;
}
