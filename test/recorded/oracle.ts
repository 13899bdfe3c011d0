// The real Ansible that cases are recorded from.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram, toolsFolder } from '../lab/tools.ts';
import { installFromConda } from '../setup/conda.ts';
import { ANSIBLE_VERSION } from '../setup/requirements.ts';

export interface Oracle {
  core: string;
  /** The release of the `ansible` package, if the cases use its collections. */
  collections?: string;
}

export const MODERN: Oracle = { core: '2.20', collections: ANSIBLE_VERSION };
export const CLASSIC: Oracle = { core: '2.17' };

/** Without these, Ansible's address filters, `json_query` and `password_hash` fail, and the failure would be recorded. */
const LIBRARIES = ['jmespath', 'netaddr', 'passlib'];
/** passlib 1.7 imports with bcrypt 5, but cannot hash with it. */
const BCRYPT = 'bcrypt=4';
const HASH_ONCE = 'from passlib.hash import bcrypt; bcrypt.using(rounds=4).hash("x")';

function isFit(program: string | undefined, { core, collections }: Oracle): program is string {
  if (!program || !existsSync(program)) return false;
  const banner = spawnSync(program, ['--version'], { encoding: 'utf8' }).stdout ?? '';
  const python = /^\s*python version = .*\((\/.+)\)$/m.exec(banner)?.[1];
  if (!python || !banner.includes(`[core ${core}.`)) return false;
  const modules = [...LIBRARIES, ...(collections ? ['ansible_collections.ansible.utils'] : [])];
  return spawnSync(python, ['-c', `import ${modules.join(', ')}; ${HASH_ONCE}`]).status === 0;
}

/** The path of an `ansible-playbook` of that release with all it needs: the one on PATH, else one from conda-forge. */
export async function prepareOracle(oracle: Oracle): Promise<string> {
  const environment = `oracle-${oracle.core}`;
  const own = join(toolsFolder, environment, 'bin', 'ansible-playbook');
  const ready = [findProgram('ansible-playbook'), own].find((program) => isFit(program, oracle));
  if (ready) return ready;
  const ansible = [`ansible-core=${oracle.core}`, ...(oracle.collections ? [`ansible=${oracle.collections}`] : [])];
  await installFromConda(environment, [...ansible, ...LIBRARIES, BCRYPT], []);
  if (isFit(own, oracle)) return own;
  throw new Error(`${own} is not ansible-core ${oracle.core} with ${LIBRARIES.join(', ')}. Nothing was recorded.`);
}
