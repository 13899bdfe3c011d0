// Lists of tasks, and what holds such lists: blocks, includes, imports, roles and handlers.
import type { Draft, Mapping, Place, Yaml } from './draft.ts';
import { metaTask, simpleTasks } from './tasks.ts';
import { ownTrace, trace } from './traces.ts';

const MAX_DEPTH = 3;

export function statements(draft: Draft, place: Place, least: number, most: number): Yaml[] {
  const written = draft.random.several(least, most, () => statement(draft, place)).flat();
  return written.length > 0 || least === 0 ? written : [trace(draft)];
}

function statement(draft: Draft, place: Place): Yaml[] {
  if (draft.budget-- <= 0) return [];
  const nests = place.depth < MAX_DEPTH ? 1 : 0;
  const inner = { ...place, depth: place.depth + 1 };
  return draft.random.weighted<() => Yaml[]>([
    [14, () => simpleTasks(draft)],
    [2, () => [metaTask(draft, place)]],
    [5 * nests, () => [block(draft, inner)]],
    [2 * nests, () => [includeTasks(draft, inner)]],
    [nests, () => [importTasks(draft, inner)]],
    [place.inHandler ? 0 : 2 * nests, () => [includeRole(draft, inner)]],
    [place.inHandler ? 0 : nests, () => [importRole(draft, inner)]],
  ])();
}

function block(draft: Draft, place: Place): Mapping {
  return {
    block: statements(draft, place, 1, 3),
    ...draft.maybe(0.6, () => ({ rescue: statements(draft, place, 1, 2) })),
    ...draft.maybe(0.4, () => ({ always: statements(draft, place, 1, 2) })),
    ...draft.inheritedKeywords(),
    ...draft.vars(0.2, 'block'),
    ...draft.maybe(draft.topics.length > 0 ? 0.05 : 0, () => ({ notify: draft.random.pick(draft.topics) })),
  };
}

function taskFile(draft: Draft, place: Place): string {
  const name = `${draft.name('tasks')}.yml`;
  draft.files[`${place.folder}${name}`] = statements(draft, place, 1, 2);
  return name;
}

function includeKeywords(draft: Draft): Mapping {
  const items = draft.random.pick<Yaml>([['x', 'y'], ['x'], [], `{{ ['x', 'y'] if ${draft.someHosts()} else ['x'] }}`]);
  return {
    ...draft.maybe(0.25, () => ({ when: draft.condition() })),
    ...draft.maybe(0.25, () => ({ loop: items, loop_control: { loop_var: 'outer' } })),
    ...draft.maybe(0.05, () => ({ run_once: true })),
    ...draft.maybe(0.05, () => ({ ignore_errors: true })),
    ...draft.tags(0.3),
    ...draft.vars(0.3, 'include'),
  };
}

function apply(draft: Draft): Mapping {
  return draft.maybe(0.25, () => ({ apply: { ...draft.inheritedKeywords(), ...draft.vars(0.3, 'apply') } }));
}

function includeTasks(draft: Draft, place: Place): Mapping {
  const name = taskFile(draft, place);
  const other = draft.random.weighted<() => string | undefined>([
    [8, () => undefined],
    [1, () => taskFile(draft, place)],
    [1, () => 'absent.yml'],
  ])();
  const file = other ? `{{ '${other}' if ${draft.someHosts()} else '${name}' }}` : name;
  return { include_tasks: { file, ...apply(draft) }, ...includeKeywords(draft) };
}

function importTasks(draft: Draft, place: Place): Mapping {
  return { import_tasks: taskFile(draft, place), ...draft.inheritedKeywords(), ...draft.vars(0.3, 'import') };
}

function includeRole(draft: Draft, place: Place): Mapping {
  const options = {
    ...draft.maybe(0.25, () => ({ public: true })),
    ...draft.maybe(0.15, () => ({ allow_duplicates: false })),
  };
  return { include_role: { name: someRole(draft, place), ...options, ...apply(draft) }, ...includeKeywords(draft) };
}

function importRole(draft: Draft, place: Place): Mapping {
  return {
    import_role: { name: someRole(draft, place), ...draft.maybe(0.15, () => ({ allow_duplicates: false })) },
    ...draft.inheritedKeywords(),
    ...draft.vars(0.3, 'import'),
  };
}

/** An entry of `roles` or of `dependencies`. */
export function roleEntry(draft: Draft, place: Place): Mapping {
  return {
    role: someRole(draft, place),
    ...draft.maybe(0.5, () => draft.inheritedKeywords()),
    ...draft.vars(0.2, 'entry'),
    ...draft.maybe(0.2, () => draft.definitions('parameter')),
  };
}

function someRole(draft: Draft, outer: Place): string {
  const { random, files, roles } = draft;
  if (roles.length > 0 && random.chance(0.4)) return random.pick(roles);
  const name = draft.name('role');
  const root = `roles/${name}`;
  const place = { ...outer, depth: outer.depth + 1, folder: `${root}/tasks/`, inRole: true };
  const metadata = {
    ...draft.maybe(place.depth < MAX_DEPTH ? 0.35 : 0, () => ({ dependencies: [roleEntry(draft, place)] })),
    ...draft.maybe(0.1, () => ({ allow_duplicates: true })),
  };
  if (Object.keys(metadata).length > 0) files[`${root}/meta/main.yml`] = metadata;
  if (random.chance(0.5)) files[`${root}/defaults/main.yml`] = draft.definitions('defaults');
  if (random.chance(0.35)) files[`${root}/vars/main.yml`] = draft.definitions('role_vars');
  const { topics } = draft;
  if (random.chance(0.3)) {
    const handlerName = random.pick([draft.name('handler'), ...topics.slice(0, 1)]);
    draft.topics = [...topics, handlerName];
    files[`${root}/handlers/main.yml`] = [{ name: handlerName, ...ownTrace(draft) }];
  }
  files[`${root}/tasks/main.yml`] = [trace(draft), ...statements(draft, place, 0, 2)];
  draft.topics = topics;
  roles.push(name);
  return name;
}

/** A play's handlers. Each notifies only later ones, so that they end. Sets the topics of the play's tasks. */
export function handlers(draft: Draft, outer: Place): Yaml[] {
  const { random } = draft;
  const place = { ...outer, depth: MAX_DEPTH, inHandler: true };
  draft.topics = [];
  const written = random.several(0, 3, () => {
    const name = draft.name('handler');
    const task = random.weighted<() => Yaml | undefined>([
      [5, () => trace(draft)],
      [3, () => simpleTasks(draft)[0]],
      [1, () => includeTasks(draft, place)],
    ])() as Mapping;
    const listen = draft.maybe(0.25, () => ({ listen: 'topic' }));
    draft.topics.push(name);
    return { name, ...task, ...listen };
  });
  if (written.some((handler) => 'listen' in handler)) draft.topics.push('topic');
  return written.reverse();
}
