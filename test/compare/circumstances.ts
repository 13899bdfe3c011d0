// What may stand around the call of any module: the task's keywords, the way it is written, and a shared folder.
import type { Module } from '../../src/modules/contract.ts';
import type { Random, Weighted } from '../safety/generated/random.ts';
import type { Case, Json } from './case.ts';
import { symbolicMode } from './hints/scenery.ts';

type Keywords = NonNullable<Case['keywords']>;

const ENVIRONMENTS: Json[] = [
  { LC_ALL: 'C' },
  { LANG: 'C.UTF-8' },
  { LANG: 'de_DE.UTF-8' },
  { LC_ALL: 'tr_TR.UTF-8', TZ: 'JST-9' },
  { TZ: 'EST5' },
  { POSIXLY_CORRECT: 1 },
];

/** They are rare because Ansible needs seconds for a job, and a login for `become`. */
function keywordsFor(random: Random): Keywords {
  const choices: Weighted<Keywords> = [
    [86, {}],
    [1, { async: 60, poll: 1 }],
    [2, { async: 60, poll: 0 }],
    [3, { become: true }],
    [4, { environment: random.pick(ENVIRONMENTS) }],
    [4, { diff: true }],
  ];
  return random.weighted(choices);
}

/** A team's folder, from which all that is made below it inherits a group, and where modes start from what it gives. */
function inSharedFolder(given: Case, module: Module, random: Random): Partial<Case> {
  const acl = random.chance(0.25) ? { acl: 'd:g:adm:rwx' } : {};
  const folder = { path: '.', kind: 'directory', mode: '2775', owner: `${given.user}:adm`, ...acl } as const;
  const mode = module.parameters.mode?.type === 'raw' && random.chance(0.6) ? { mode: symbolicMode(random) } : {};
  return { files: [folder, ...(given.files ?? [])], args: { ...given.args, ...mode } };
}

export function withCircumstances(given: Case, module: Module, random: Random): Case {
  const keywords = { ...keywordsFor(random), ...given.keywords };
  return {
    ...given,
    ...(Object.keys(keywords).length > 0 && { keywords }),
    ...(random.chance(0.12) && given.files && inSharedFolder(given, module, random)),
    ...(random.chance('cmd' in given.args ? 0.3 : 0.04) && { inOneLine: true }),
  };
}
