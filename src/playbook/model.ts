import type { Position } from '../errors.ts';
import type { Data, DataMap } from '../values/data.ts';
import type { Origin } from '../values/origin.ts';
import type { VariableLayer } from '../vars/layer.ts';

/** A keyword's value as the user wrote it. */
export interface Written {
  readonly data: Data;
  readonly position: Position | undefined;
  /** Whether its text may be evaluated as an expression, or is secret. */
  readonly origin?: Origin;
  /** The same keyword further out, which counts when this one renders as `omit`. */
  readonly outer?: Written;
}

/** What a task has from itself and from the play, roles, blocks and imports around it. */
export interface Inherited {
  /** For each keyword of which the innermost value wins. */
  readonly keywords: ReadonlyMap<string, Written>;
  readonly when: readonly Written[];
  readonly environment: readonly Written[];
  readonly moduleDefaults: readonly Written[];
  readonly tags: readonly string[];
  readonly collections: readonly string[];
  /** The collection that the playbook lies in. Roles from outside any collection search it too. */
  readonly defaultCollection?: string | undefined;
  /** Block and task variables, outermost first. */
  readonly variables: readonly VariableLayer[];
  /** The variables of dynamic includes, which beat `set_fact`. */
  readonly includeParameters: readonly VariableLayer[];
  readonly role: RoleUse | undefined;
  /** The task files that led here, outermost first. */
  readonly files: readonly string[];
}

export interface Loop {
  /** The lookup of `with_<lookup>`; absent for `loop`. */
  readonly lookup: string | undefined;
  readonly items: Written;
  readonly control: DataMap;
}

export interface Task {
  readonly kind: 'task';
  /** The module's name as written. */
  readonly action: string;
  /** `include_tasks`, `include_role` or `meta` for the actions that steer the play. */
  readonly control: ControlAction | undefined;
  /** Sources of arguments, weakest first: each a mapping, a template for one, or `key=value` and free-form text. */
  readonly arguments: readonly Written[];
  readonly loop: Loop | undefined;
  /** The whole task as written, for the keywords that are not inherited. */
  readonly written: DataMap;
  readonly position: Position | undefined;
  readonly inherited: Inherited;
  /** What the tasks of a dynamic include start from, since an include's own keywords do not reach them. */
  readonly surroundings: Inherited;
}

export type ControlAction = 'include_tasks' | 'include_role' | 'meta';

export interface Block {
  readonly kind: 'block';
  readonly position: Position | undefined;
  readonly tasks: readonly Step[];
  readonly rescue: readonly Step[];
  readonly always: readonly Step[];
}

/** A role's dependencies, then its own tasks. */
export interface RoleSteps {
  readonly kind: 'role';
  readonly use: RoleUse;
  readonly dependencies: readonly RoleSteps[];
  readonly tasks: readonly Step[];
  /** Those of its dependencies, then its own. */
  readonly handlers: readonly Step[];
}

export type Step = Task | Block | RoleSteps;

export interface RoleLocation {
  /** Without the collection. */
  readonly name: string;
  readonly collection: string | undefined;
  readonly path: string;
}

/** A role as one play, dependency or include uses it. */
export interface RoleUse extends RoleLocation {
  readonly defaults: readonly VariableLayer[];
  readonly variables: readonly VariableLayer[];
  /** The `vars` of its entry. */
  readonly entryVariables: VariableLayer;
  readonly parameters: VariableLayer;
  /** The role that depends on it or includes it. */
  readonly parent: RoleUse | undefined;
  /** Brought in by `include_role` or `import_role`. */
  readonly included: boolean;
  readonly dependencies: readonly RoleUse[];
  /** Uses with the same identity run once for each host and play, unless they allow duplicates. */
  readonly identity: string;
  readonly allowsDuplicates: boolean;
}

/** What roles add to their play besides tasks. */
export interface Contributions {
  readonly handlers: Task[];
  /** Under `roles`, imported and included; not their dependencies. */
  readonly roles: RoleUse[];
  /** The roles whose variables the whole play sees. */
  readonly publicRoles: RoleUse[];
}

export interface PlayHeader {
  readonly written: DataMap;
  /** The folder of the file that holds the play: `playbook_dir`. */
  readonly folder: string;
  /** The play's `vars`, then those of the imports that led to it. */
  readonly variables: readonly VariableLayer[];
  readonly inherited: Inherited;
}

export interface Play extends PlayHeader {
  readonly gatherFacts: Task;
  /** `pre_tasks`, roles with `tasks`, and `post_tasks`. Handlers run after each. */
  readonly sections: readonly (readonly Step[])[];
  readonly handlers: readonly Task[];
  readonly roles: readonly RoleUse[];
  readonly publicRoles: readonly RoleUse[];
}

export interface Playbook {
  /** As given on the command line. */
  readonly name: string;
  readonly plays: readonly Play[];
}

export function qualifiedName(role: RoleLocation): string {
  return role.collection ? `${role.collection}.${role.name}` : role.name;
}

/** What stands before the name of a role's task. As in Ansible, an `include_role` goes without. */
export function namePrefix({ control, inherited: { role } }: Task): string {
  return role && control !== 'include_role' ? `${qualifiedName(role)} : ` : '';
}

/** Every task among `steps`, in written order. */
export function* tasksOf(steps: readonly Step[]): Generator<Task> {
  for (const step of steps) {
    if (step.kind === 'task') yield step;
    else if (step.kind === 'role') yield* tasksOf([...step.dependencies, ...step.tasks]);
    else yield* tasksOf([...step.tasks, ...step.rescue, ...step.always]);
  }
}

/** The first role that a host comes to if nothing fails. */
export function firstRole(step: Step): RoleSteps | undefined {
  if (step.kind === 'block') return [...step.tasks, ...step.always].map(firstRole).find(Boolean);
  return step.kind === 'role' ? step : undefined;
}
