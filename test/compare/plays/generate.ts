import { Draft, HOSTS, type Mapping, type Place, type PlayCase, TAGS, type Yaml } from './draft.ts';
import { handlers, roleEntry, statements } from './structures.ts';
import { trace } from './traces.ts';

const TOP: Place = { depth: 0, folder: '', inRole: false, inHandler: false };

function writeInventory(draft: Draft): void {
  const hosts = (...names: string[]): Mapping =>
    Object.fromEntries(names.map((name) => [name, draft.maybe(0.1, () => draft.definitions('host'))]));
  const groups = {
    left: { hosts: hosts('h1', 'h2'), ...draft.vars(0.15, 'left') },
    right: { hosts: hosts('h2', 'h3'), ...draft.vars(0.15, 'right') },
  };
  const vars = { ansible_connection: 'local', ...draft.maybe(0.2, () => draft.definitions('all')) };
  draft.files['inventory/hosts.yml'] = { all: { children: groups, vars } };
  for (const folder of ['', 'inventory/'])
    for (const file of ['group_vars/all', 'group_vars/left', 'group_vars/right', 'host_vars/h2'])
      if (draft.random.chance(0.07)) draft.files[`${folder}${file}.yml`] = draft.definitions('file');
}

function variablesFile(draft: Draft): string {
  const path = `vars/${draft.name('file')}.yml`;
  draft.files[path] = draft.definitions('vars_files');
  return path;
}

function play(draft: Draft): Mapping {
  const { random } = draft;
  // A role's tasks notify the handlers of the play that they were written for.
  draft.roles.length = 0;
  const written = handlers(draft, TOP);
  return {
    hosts: random.pick(['all', 'all', 'all', 'left', 'right']),
    gather_facts: false,
    ...draft.vars(0.3, 'play'),
    ...draft.maybe(0.1, () => ({ vars_files: [variablesFile(draft)] })),
    ...draft.maybe(0.2, () => ({ serial: random.pick<Yaml>([1, 2, [1, 2], '50%']) })),
    ...draft.maybe(0.07, () => ({ max_fail_percentage: random.pick([0, 34, 50]) })),
    ...draft.maybe(0.07, () => ({ any_errors_fatal: true })),
    ...draft.maybe(0.12, () => ({ force_handlers: true })),
    ...draft.maybe(0.04, () => ({ ignore_unreachable: true })),
    ...draft.maybe(0.05, () => ({ order: 'reverse_sorted' })),
    ...draft.tags(0.05),
    ...draft.maybe(0.15, () => ({ pre_tasks: statements(draft, TOP, 1, 2) })),
    ...draft.maybe(0.3, () => ({ roles: random.several(1, 2, () => roleEntry(draft, TOP)) })),
    tasks: [...statements(draft, TOP, 2, 4), trace(draft)],
    ...draft.maybe(0.15, () => ({ post_tasks: statements(draft, TOP, 1, 1) })),
    handlers: written,
  };
}

function flags(draft: Draft): string[] {
  const { random } = draft;
  const sometimes = (probability: number, ...words: string[]): string[] => (random.chance(probability) ? words : []);
  return [
    ...sometimes(0.08, '--tags', random.pick([...TAGS, 'tagged', 'untagged', 'all,never', 'ta,untagged'])),
    ...sometimes(0.1, '--skip-tags', random.pick([...TAGS, 'always', 'tagged'])),
    ...sometimes(0.05, '--limit', `!${random.pick(HOSTS)}`),
    ...sometimes(0.04, '-e', 'v2=extra'),
    ...sometimes(0.04, '--check'),
  ];
}

export function generatePlay(seed: string, classic: boolean): PlayCase {
  const draft = new Draft(`play ${seed}`, classic);
  const { random } = draft;
  writeInventory(draft);
  const plays = [play(draft)];
  if (random.chance(0.15)) plays.push(play(draft));
  else if (random.chance(0.35)) plays.push({ hosts: 'all', gather_facts: false, tasks: [trace(draft)] });
  if (random.chance(0.08)) {
    draft.files['imported.yml'] = plays.splice(0, 1);
    const condition = draft.maybe(0.3, () => ({ when: draft.someHosts() }));
    plays.unshift({
      import_playbook: 'imported.yml',
      ...condition,
      ...draft.tags(0.3),
      ...draft.vars(0.5, 'playbook'),
    });
  }
  return { classic, files: { ...draft.files, 'site.yml': plays }, flags: flags(draft) };
}
