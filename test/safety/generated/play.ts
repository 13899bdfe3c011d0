import type { Files } from '../../write-files.ts';
import { Draft, type Statement, type Task, toYaml } from './draft.ts';
import { hiddenChange } from './hidden-changes.ts';
import { outageFailure } from './outages.ts';
import { Random } from './random.ts';
import { secretUse } from './secret-statements.ts';
import { encrypt, VAULT_PASSWORD } from './secrets.ts';
import { anyStatement } from './statements.ts';

export interface Play extends Pick<Draft, 'converges' | 'starts' | 'token' | 'footprints' | 'secretPieces'> {
  readonly seed: number;
  /** The numbers of the statements that it holds. */
  readonly statements: readonly number[];
  readonly files: Files;
  readonly login: 'root' | 'ops';
  readonly failsInOutage: boolean;
}

const SETTINGS = '[defaults]\ninventory = inventory.yml\nlog_path = run.log\n';

function chooseStatements({ random, converges }: Draft): Statement[] {
  const statements = random.several(1, 4, () => anyStatement);
  const insert = (statement: Statement) => statements.splice(random.between(0, statements.length), 0, statement);
  if (random.chance(0.35)) insert(outageFailure);
  if (random.chance(0.7)) insert(secretUse);
  if (converges && random.chance(0.3)) insert(hiddenChange);
  return statements;
}

/** All statements are written, so that those that are kept come out as they do in the whole play. */
function writeTasks(draft: Draft, statements: readonly Statement[], kept: readonly number[]): Task[] {
  const [tasks, waiting]: [Task[], Task[]] = [[], []];
  for (const [number, statement] of statements.entries()) {
    if (draft.random.chance(0.3)) tasks.push(...waiting.splice(0));
    const [own, postponed] = [statement(draft), draft.postponed.splice(0)];
    if (!kept.includes(number)) continue;
    tasks.push(...own);
    waiting.push(...postponed);
  }
  return [...tasks, ...waiting];
}

/** The files that `text` leads to, directly or through others. Each path holds one generated name that stands for it. */
function namedFiles(text: string, files: Files): Files {
  const named = Object.entries(files).filter(([path]) => text.includes(/[a-z]+\d+_/.exec(path)?.[0] ?? path));
  const further = named.map(([, own]) => String(own)).filter((own) => !text.includes(own));
  return further.length > 0 ? namedFiles([text, ...further].join(), files) : Object.fromEntries(named);
}

function vaultFiles({ vaulted }: Draft): Files {
  return {
    'group_vars/all/vault.yml': encrypt(toYaml(vaulted)),
    password: VAULT_PASSWORD,
    'ansible.cfg': `${SETTINGS}vault_password_file = password\n`,
  };
}

/** Puts the tasks in one play, in its sections, or in two plays. */
function writePlays({ random, starts, isFree }: Draft, tasks: Task[], keywords: Task): Task[] {
  const isSerial = starts.length > 1 && random.chance(0.25);
  const head = {
    hosts: 'all',
    gather_facts: false,
    ...(isFree && { strategy: 'free' }),
    ...(isSerial && { serial: 1 }),
  };
  const middle = Math.round(random.fraction() * tasks.length);
  const [first, second] = [tasks.slice(0, middle), tasks.slice(middle)];
  const plays = random.weighted<Task[]>([
    [6, [{ tasks }]],
    [1, [{ pre_tasks: first, post_tasks: second }]],
    [1, [{ tasks: first }, { tasks: second }]],
  ]);
  return plays.map((sections) => ({ ...head, ...sections, ...keywords }));
}

/** The play of a seed, or the part of it that has only some of its statements. */
export function generatePlay(seed: number, only?: readonly number[]): Play {
  const random = new Random(`play ${seed}`);
  const draft = new Draft(random, random.chance(0.45), random.chance(0.25) ? 2 : 1);
  const chosen = chooseStatements(draft);
  const statements = only ?? [...chosen.keys()];
  const tasks = writeTasks(draft, chosen, statements);
  const taskText = toYaml([tasks, namedFiles(toYaml(tasks), draft.files)]);
  const handlers = draft.handlers.filter(({ name, listen }) => taskText.includes(String(listen ?? name)));
  const login = random.chance(0.15) ? 'ops' : 'root';
  const playbook = toYaml(writePlays(draft, tasks, { handlers, become: login === 'ops' }));
  const files = {
    'site.yml': playbook,
    ...namedFiles(playbook, draft.files),
    ...(draft.hasVault ? vaultFiles(draft) : { 'ansible.cfg': SETTINGS }),
  };
  const { converges, starts, token, footprints, secretPieces } = draft;
  const failsInOutage = statements.includes(chosen.indexOf(outageFailure));
  return { seed, statements, files, login, failsInOutage, converges, starts, token, footprints, secretPieces };
}
