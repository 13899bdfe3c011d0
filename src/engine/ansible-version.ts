import { dirname, join, resolve } from 'node:path';
import { firstPath } from '../controller/files.ts';
import { UserError } from '../errors.ts';
import { positionOf } from '../values/data.ts';
import { dictFromPlain } from '../values/plain.ts';
import type { Dict } from '../values/value.ts';
import type { UserFiles } from '../vars/files.ts';

export const REFERENCE_VERSION = '2.20.3';
const FIRST_MINOR = 9;
const LAST_CLASSIC_MINOR = 18;
const REFERENCE_MINOR = 20;
const MAX_REVISION = 30;

function partsOf(version: string): [number, number, number] {
  const [major = 0, minor = 0, revision = 0] = version.split('.').map((part) => Number.parseInt(part, 10) || 0);
  return [major, minor, revision];
}

export function isClassic(version: string): boolean {
  return partsOf(version)[1] <= LAST_CLASSIC_MINOR;
}

/** The `ansible_version` variable. */
export function versionVariable(version: string): Dict {
  const [major, minor, revision] = partsOf(version);
  return dictFromPlain({ string: version, full: version, major, minor, revision });
}

/** Whether a version meets one clause of a Python version specifier, such as `>=2.18.0`. */
function meets(version: string, clause: string): boolean | undefined {
  const [, operator, bound] = /^\s*(~=|==|!=|<=|>=|<|>)\s*(\d[\w.*]*)\s*$/.exec(clause) ?? [];
  if (!operator || !bound) return undefined;
  const limit = partsOf(bound);
  const order = partsOf(version).reduce((sign, part, index) => sign || Math.sign(part - (limit[index] ?? 0)), 0);
  const sharesSeries = `${version}.`.startsWith(bound.replace(/[^.]*$/, ''));
  const isEqual = bound.endsWith('*') ? sharesSeries : order === 0;
  const outcomes = {
    '==': isEqual,
    '!=': !isEqual,
    '<': order < 0,
    '<=': order <= 0,
    '>': order > 0,
    '>=': order >= 0,
  };
  return operator === '~=' ? order >= 0 && sharesSeries : outcomes[operator as keyof typeof outcomes];
}

function* candidates(): Generator<string> {
  yield REFERENCE_VERSION;
  for (let minor = REFERENCE_MINOR; minor >= FIRST_MINOR; minor--) {
    for (let revision = 0; revision <= MAX_REVISION; revision++) yield `2.${minor}.${revision}`;
  }
}

/** Whether deployctl has the rules of this ansible-core. */
export function isFollowed(version: string): boolean {
  const [, minor] = partsOf(version);
  return /^2\.\d+(\.\d+)?$/.test(version) && minor >= FIRST_MINOR && minor <= REFERENCE_MINOR;
}

function checkedFlag(flag: string): string {
  if (isFollowed(flag)) return partsOf(flag).join('.');
  throw new UserError(`--ansible-version '${flag}' is not a version of ansible-core that deployctl follows.`, {
    hint: `Give one from 2.${FIRST_MINOR} to 2.${REFERENCE_MINOR}, such as 2.${LAST_CLASSIC_MINOR}.`,
  });
}

/** The flag's version or, without it, the newest that the `requires_ansible` of the playbook's collection allows. */
export async function chooseAnsibleVersion(
  flag: string | undefined,
  playbookPath: string,
  files: UserFiles,
): Promise<string> {
  if (flag !== undefined) return checkedFlag(flag);
  const folder = dirname(resolve(playbookPath));
  const path = await firstPath([folder, dirname(folder)].map((root) => join(root, 'meta/runtime.yml')));
  const runtime = path ? await files.loadVariables(path) : undefined;
  const required = runtime?.get('requires_ansible');
  if (!runtime || typeof required !== 'string') return REFERENCE_VERSION;
  const clauses = required.split(',').filter((clause) => clause.trim());
  for (const version of candidates()) if (clauses.every((clause) => meets(version, clause))) return version;
  throw new UserError(`requires_ansible '${required}' allows no version of ansible-core that deployctl follows.`, {
    position: positionOf(runtime, 'requires_ansible'),
    hint: 'Choose one with --ansible-version.',
  });
}
