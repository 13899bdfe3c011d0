import { locate, ParseError, type Position, UserError } from '../errors.ts';
import { parseBoolean } from '../values/boolean.ts';
import { type DataMap, subset, writtenText } from '../values/data.ts';
import { str } from '../values/python.ts';
import type { UserFiles } from '../vars/files.ts';
import { validationTask } from './argument-specs.ts';
import { inherit, type RenderEarly, variablesAt } from './inheritance.ts';
import { checkKeywords, listOf, mappingOf, ROLE_KEYWORDS, writtenAt } from './keywords.ts';
import type { Inherited, RoleLocation, RoleSteps, RoleUse, Step, Task, Written } from './model.ts';
import { lineage } from './precedence.ts';
import { argumentSpecs, findRole, type RoleSearch, roleFiles, roleMetadata, roleVariables } from './role-files.ts';
import { fingerprint } from './written-text.ts';

const METADATA_KEYWORDS = new Set(['allow_duplicates', 'argument_specs', 'collections', 'dependencies', 'galaxy_info']);
const ROLE_PARTS = ['tasks', 'vars', 'defaults', 'handlers'] as const;

/** What loading a role needs from the loader of tasks. */
export interface RoleLoading {
  readonly files: UserFiles;
  readonly search: RoleSearch;
  readonly render: RenderEarly;
  loadTasks(path: string, inherited: Inherited): Promise<Step[]>;
}

interface RoleRequest {
  readonly name: string;
  readonly position: Position | undefined;
  readonly variables: DataMap;
  readonly parameters: DataMap;
  /** What sets this use apart from others of the same role. */
  readonly distinction: string;
  /** The rendered arguments of `include_role` or `import_role`. */
  readonly include?: DataMap;
}

/** An entry of a play's `roles` or a role's `dependencies`. */
export async function loadRoleEntry(loading: RoleLoading, entry: Written, outer: Inherited): Promise<RoleSteps> {
  const isBare = !(entry.data instanceof Map);
  const mapping: DataMap = isBare ? new Map([['role', entry.data]]) : mappingOf(entry, 'A role');
  const name = mapping.get('role') ?? mapping.get('name') ?? mapping.get('src') ?? null;
  if (name === null || Array.isArray(name)) {
    throw new ParseError('This entry names no role.', { position: entry.position, hint: "Add 'role: NAME'." });
  }
  const parameters = subset(mapping, (key) => !ROLE_KEYWORDS.has(String(key)));
  const request: RoleRequest = {
    name: str(await loading.render(name, outer)),
    position: entry.position,
    variables: variablesAt(mapping),
    parameters,
    distinction: [parameters, ...['vars', 'when', 'tags'].map((key) => mapping.get(key))].map(fingerprint).join(),
  };
  return loadRole(loading, request, await inherit(outer, mapping, loading.render));
}

/** The role of an `include_role` or `import_role` task, whose arguments are rendered. */
export async function loadIncludedRole(
  loading: RoleLoading,
  task: Task,
  include: DataMap,
  outer: Inherited,
  loopVariables: DataMap,
): Promise<RoleSteps> {
  const name = include.get('name') ?? include.get('role');
  if (typeof name !== 'string') throw new ParseError(`${task.action} needs the role's 'name'.`, task);
  const variables = variablesAt(task.written);
  const distinction = [variables, loopVariables, ...ROLE_PARTS.map((part) => include.get(`${part}_from`)), true]
    .map(fingerprint)
    .join();
  const request = { name, position: task.position, variables, parameters: new Map(), distinction, include };
  return loadRole(loading, request, outer);
}

function refuseCycle(use: RoleUse, position: Position | undefined): void {
  const chain = lineage(use);
  const dependents = chain.slice(
    Math.max(
      0,
      chain.findLastIndex(({ included }) => included),
    ),
    -1,
  );
  if (!dependents.some(({ path }) => path === use.path)) return;
  throw new UserError(
    `Roles depend on each other in a circle: ${[...dependents, use].map(({ name }) => name).join(' > ')}.`,
    {
      position,
      hint: "Remove one of the entries under 'dependencies'.",
    },
  );
}

/** A role searches its own collections, not those of the play that uses it. */
function roleCollections({ collection }: RoleLocation, { collections, defaultCollection }: Inherited): string[] {
  const names = [collection ?? defaultCollection, ...collections];
  return [...new Set(names.filter((name) => name !== undefined))];
}

async function loadRole(loading: RoleLoading, request: RoleRequest, outer: Inherited): Promise<RoleSteps> {
  const { files } = loading;
  const { include, position } = request;
  const location = await findRole(request.name, loading.search, outer, position);
  const entryOf = (part: string): string | undefined => writtenText(include?.get(`${part}_from`));
  try {
    const metadata = await roleMetadata(files, location);
    checkKeywords(metadata, METADATA_KEYWORDS, "a role's meta/main.yml");
    const dependencies: RoleUse[] = [];
    const use: RoleUse = {
      ...location,
      defaults: await roleVariables(files, location, 'defaults', entryOf('defaults')),
      variables: await roleVariables(files, location, 'vars', entryOf('vars')),
      entryVariables: { label: `vars given to role ${location.name}`, values: request.variables },
      parameters: { label: `parameters of role ${location.name}`, values: request.parameters },
      parent: outer.role,
      included: include !== undefined,
      dependencies,
      identity: `${location.path} ${location.name} ${request.distinction}`,
      allowsDuplicates: parseBoolean((include ?? metadata).get('allow_duplicates')) ?? include !== undefined,
    };
    refuseCycle(use, position);
    const named = await inherit(
      { ...outer, role: use, collections: [] },
      subset(metadata, (key) => key === 'collections'),
      loading.render,
    );
    const inside = { ...named, collections: roleCollections(location, named) };
    const before: RoleSteps[] = [];
    for (const entry of listOf(writtenAt(metadata, 'dependencies'), "'dependencies'")) {
      const steps = await loadRoleEntry(loading, entry, inside);
      dependencies.push(steps.use);
      before.push(steps);
    }
    const handlers = before.flatMap((dependency) => dependency.handlers);
    for (const path of await roleFiles(location, 'handlers', entryOf('handlers')))
      handlers.push(...(await loading.loadTasks(path, inside)));
    const [taskFile] = await roleFiles(location, 'tasks', entryOf('tasks'));
    const tasks = taskFile ? await loading.loadTasks(taskFile, inside) : [];
    const entry = entryOf('tasks') ?? 'main';
    const spec =
      parseBoolean(include?.get('rolespec_validate')) !== false &&
      (await argumentSpecs(files, location, metadata)).get(entry);
    if (spec) {
      const owner = { type: 'role', name: use.name, path: use.path } as const;
      tasks.unshift(await validationTask({ entry, spec, owner, provided: request.parameters }, inside, loading.render));
    }
    return { kind: 'role', use, dependencies: before, tasks, handlers };
  } catch (error) {
    throw locate(error, position);
  }
}
