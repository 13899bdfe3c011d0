import { dirname, join, resolve } from 'node:path';
import { firstPath, isFile } from '../controller/files.ts';
import { locate, ParseError, type Position, UserError } from '../errors.ts';
import { parseBoolean } from '../values/boolean.ts';
import { type DataMap, positionOf } from '../values/data.ts';
import { UndefinedError } from '../values/value.ts';
import type { UserFiles } from '../vars/files.ts';
import { inherit, type RenderEarly } from './inheritance.ts';
import {
  BLOCK_KEYWORDS,
  checkKeywords,
  listOf,
  mappingOf,
  OWN_KEYWORDS,
  ROLE_INCLUDE_PARAMETERS,
  TASKS_INCLUDE_PARAMETERS,
  writtenAt,
} from './keywords.ts';
import type { Block, Contributions, Inherited, RoleSteps, Step, Task, Written } from './model.ts';
import { tasksOf } from './model.ts';
import type { RoleSearch } from './role-files.ts';
import { loadIncludedRole, loadRoleEntry, type RoleLoading } from './role-loader.ts';
import { argumentsOf, parseTask, withoutBuiltinPrefix } from './task-parser.ts';

/** Task files, playbooks and roles inside one another. */
export const MAX_INCLUDE_DEPTH = 100;

export interface TaskLoading {
  readonly files: UserFiles;
  readonly search: RoleSearch;
  readonly render: RenderEarly;
  /** Unless the user has set it, only the variables of `include_role` are private. */
  readonly privateRoleVariables: boolean | undefined;
  /** Takes what the loaded roles add to the play. */
  readonly contributions: Contributions;
  /** Takes each error, so that all are reported at once. */
  readonly findings: UserError[];
  warn(message: string, position?: Position): void;
}

export function enterFile(inherited: Inherited, path: string): Inherited {
  if (inherited.files.length < MAX_INCLUDE_DEPTH) return { ...inherited, files: [...inherited.files, path] };
  throw new UserError(`Files are included more than ${MAX_INCLUDE_DEPTH} deep, ending in ${path}.`, {
    hint: "Look for a file that includes itself. To repeat a task, use 'until' or 'loop'.",
  });
}

/** Loads the entries one after the other. The error of one is noted, and not thrown. */
export async function collecting<Entry extends { readonly position: Position | undefined }, T>(
  findings: UserError[],
  entries: readonly Entry[],
  load: (entry: Entry) => Promise<T[]>,
): Promise<T[]> {
  const loaded: T[][] = [];
  for (const entry of entries) {
    try {
      loaded.push(await load(entry));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      findings.push(locate(error, entry.position));
    }
  }
  return loaded.flat();
}

/** For handlers, and the files that they include. */
export function refuseNestedBlocks(steps: readonly Step[]): void {
  const blocks = steps.filter((step) => step.kind === 'block');
  for (const block of blocks) {
    const inner = [...block.tasks, ...block.rescue, ...block.always].find(
      (step) => step.kind === 'block' && step.position?.file === block.position?.file,
    );
    if (inner?.kind !== 'block') continue;
    throw new ParseError('Among handlers, a block cannot stand inside another.', {
      position: inner.position,
      hint: 'Move it to a task file of its own, and include that.',
    });
  }
}

/** Turns lists of tasks into steps, following static imports. */
export class TaskLoader implements RoleLoading {
  readonly files: UserFiles;
  readonly search: RoleSearch;
  readonly render: RenderEarly;
  hasImportedTasks = false;

  constructor(private readonly loading: TaskLoading) {
    this.files = loading.files;
    this.search = loading.search;
    this.render = loading.render;
  }

  async steps(list: Written | undefined, inherited: Inherited, subject = 'A list of tasks'): Promise<Step[]> {
    return collecting(this.loading.findings, listOf(list, subject), (entry) =>
      this.step(mappingOf(entry, 'A task'), inherited),
    );
  }

  async loadTasks(path: string, inherited: Inherited): Promise<Step[]> {
    const list = { data: await this.files.load(path), position: { file: path, line: 1, column: 1 } };
    return this.steps(list, enterFile(inherited, path), 'A task file');
  }

  /** Takes a play's `roles` and `handlers`. As in Ansible, both go before what the imports in those roles have added. */
  async playRoles(
    roles: readonly Written[],
    handlers: Written | undefined,
    inherited: Inherited,
  ): Promise<RoleSteps[]> {
    const { contributions, findings, privateRoleVariables } = this.loading;
    const loaded = await collecting(findings, roles, async (entry) => [await loadRoleEntry(this, entry, inherited)]);
    const uses = loaded.map(({ use }) => use);
    contributions.roles.unshift(...uses);
    if (!privateRoleVariables) contributions.publicRoles.unshift(...uses);
    const own = await this.steps(handlers, inherited, "'handlers'");
    contributions.handlers.unshift(...this.handlersAmong([...loaded.flatMap((role) => role.handlers), ...own]));
    return loaded;
  }

  private handlersAmong(steps: readonly Step[]): Task[] {
    refuseNestedBlocks(steps);
    return steps.flatMap((step) => {
      if (step.kind === 'task' && step.control !== 'include_role') return [step];
      if (step.kind !== 'block') {
        throw new ParseError('A handler cannot be a role.', {
          position: step.kind === 'task' ? step.position : undefined,
          hint: 'Move it to a task file, and make the handler an include_tasks of that file.',
        });
      }
      const [unused] = tasksOf([...step.rescue, ...step.always]);
      if (unused) this.loading.warn("Among handlers, 'rescue' and 'always' never run, as in Ansible.", unused.position);
      return this.handlersAmong(step.tasks);
    });
  }

  /** The role of an `include_role` or `import_role` task. */
  async includedRole(
    task: Task,
    args: DataMap,
    inherited: Inherited,
    loopVariables: DataMap = new Map(),
  ): Promise<RoleSteps> {
    const { privateRoleVariables } = this.loading;
    const byDefault = !(privateRoleVariables ?? task.control !== undefined);
    // As in Ansible, the parameters of the role that includes beat the `vars` of its include.
    const outer = inherited.role?.parameters;
    const start = outer?.values.size
      ? { ...inherited, includeParameters: [...inherited.includeParameters, outer] }
      : inherited;
    return this.addRole(
      await loadIncludedRole(this, task, args, start, loopVariables),
      parseBoolean(args.get('public')) ?? byDefault,
    );
  }

  /** The file that an `include_tasks` or `import_tasks` task names. */
  async findTaskFile(task: Task, args: DataMap): Promise<string> {
    const name = args.get('file');
    if (typeof name !== 'string' || !name) throw new ParseError(`${task.action} needs a file's name.`, task);
    const { role, files } = task.inherited;
    const { playbookFolder } = this.search;
    const own = files.slice(-1).map(dirname);
    const inRole = role ? [join(role.path, 'tasks'), role.path] : [];
    const folders = [...new Set([...own, ...inRole, ...files.map(dirname).reverse(), playbookFolder])];
    const path = await firstPath(
      folders.map((folder) => resolve(folder, name)),
      isFile,
    );
    if (path) return path;
    throw new UserError(`The task file '${name}' was not found.`, {
      ...task,
      hint: `Looked in ${folders.join(', ')}.`,
    });
  }

  private addRole(steps: RoleSteps, isPublic: boolean): RoleSteps {
    const { roles, publicRoles, handlers } = this.loading.contributions;
    handlers.push(...this.handlersAmong(steps.handlers));
    roles.push(steps.use);
    if (isPublic) publicRoles.push(steps.use);
    return steps;
  }

  private async step(mapping: DataMap, outer: Inherited): Promise<Step[]> {
    if (['block', 'rescue', 'always'].some((part) => mapping.has(part))) return [await this.block(mapping, outer)];
    const task = await parseTask(mapping, outer, this.render);
    switch (withoutBuiltinPrefix(task.action)) {
      case 'import_tasks':
        return this.importTasks(task);
      case 'import_role':
        return [
          await this.includedRole(task, await this.importArguments(task, ROLE_INCLUDE_PARAMETERS), task.inherited),
        ];
      case 'include':
        throw new ParseError("'include' was removed from Ansible.", { hint: 'Use include_tasks or import_tasks.' });
      case 'import_playbook':
        throw new ParseError('import_playbook cannot stand among tasks.', { hint: 'Move it to the top level.' });
      default:
        return [task];
    }
  }

  private async block(mapping: DataMap, outer: Inherited): Promise<Block> {
    checkKeywords(mapping, BLOCK_KEYWORDS, 'a block');
    if (!mapping.has('block')) throw new ParseError("'rescue' and 'always' need a 'block' beside them.");
    const inherited = await inherit(outer, mapping, this.render, 'block vars');
    const part = (name: string): Promise<Step[]> => this.steps(writtenAt(mapping, name), inherited, `'${name}'`);
    return {
      kind: 'block',
      position: positionOf(mapping),
      tasks: await part('block'),
      rescue: await part('rescue'),
      always: await part('always'),
    };
  }

  private async importTasks(task: Task): Promise<Step[]> {
    const path = await this.findTaskFile(task, await this.importArguments(task, TASKS_INCLUDE_PARAMETERS, 'file'));
    if (task.inherited.files.includes(path) && task.inherited.includeParameters.length === 0) {
      throw new ParseError(`${path} imports itself.`, {
        hint: "Use include_tasks with a 'when' that ends the recursion.",
      });
    }
    this.hasImportedTasks = true;
    return this.loadTasks(path, task.inherited);
  }

  private async importArguments(task: Task, known: ReadonlySet<string>, freeForm?: string): Promise<DataMap> {
    const dynamic = withoutBuiltinPrefix(task.action).replace('import', 'include');
    if (task.loop) throw new ParseError(`${task.action} cannot loop.`, { hint: `Use ${dynamic}.` });
    for (const keyword of [...OWN_KEYWORDS, 'listen'].filter((name) => task.written.has(name))) {
      this.loading.warn(`'${keyword}' on an import reaches no task, as in Ansible.`, positionOf(task.written, keyword));
    }
    const { named, computed } = argumentsOf(task, { freeForm });
    if (named.has('apply') || computed.length > 0) {
      throw new ParseError(`${task.action} takes neither 'apply' nor computed arguments.`, { hint: `Use ${dynamic}.` });
    }
    checkKeywords(named, known, task.action);
    try {
      return (await this.render(named, task.inherited)) as DataMap;
    } catch (error) {
      if (!(error instanceof UndefinedError)) throw error;
      throw new ParseError(error.message, {
        position: error.position,
        cause: error,
        hint: `An import is read before any host is known, so it sees no inventory variables or facts. Use ${dynamic}.`,
      });
    }
  }
}
