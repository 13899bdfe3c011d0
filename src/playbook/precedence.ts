import { dirname, join, resolve } from 'node:path';
import { firstPath, isFile } from '../controller/files.ts';
import { expandUser } from '../controller/paths.ts';
import { UserError } from '../errors.ts';
import type { Templar } from '../template/contract.ts';
import { type Data, TemplateText } from '../values/data.ts';
import { str } from '../values/python.ts';
import { UndefinedError } from '../values/value.ts';
import type { UserFiles } from '../vars/files.ts';
import type { VariableLayer } from '../vars/layer.ts';
import { entriesAt } from './keywords.ts';
import type { Inherited, PlayHeader, RoleUse } from './model.ts';

/** The layers that come from the playbook's structure, each list weakest first. */
export interface StructureLayers {
  /** Weaker than the inventory. */
  readonly defaults: readonly VariableLayer[];
  /** Between the play's variables and `include_vars`. */
  readonly variables: readonly VariableLayer[];
  /** Stronger than `set_fact`. */
  readonly parameters: readonly VariableLayer[];
}

/** The role's ancestors, outermost first, and then the role. */
export function lineage(role: RoleUse | undefined): RoleUse[] {
  return role ? [...lineage(role.parent), role] : [];
}

export function dependenciesOf(role: RoleUse): RoleUse[] {
  return role.dependencies.flatMap((dependency) => [...dependenciesOf(dependency), dependency]);
}

/** A role that is used many times brings the same files each time, and only the strongest copy can win. */
function distinct(layers: readonly VariableLayer[]): VariableLayer[] {
  const seen = new Set<unknown>();
  return layers
    .toReversed()
    .filter(({ values }) => values.size > 0 && !seen.has(values) && seen.add(values))
    .reverse();
}

export function structureLayers(inherited: Inherited, publicRoles: readonly RoleUse[]): StructureLayers {
  const { role } = inherited;
  const exported = publicRoles.flatMap((use) => [...dependenciesOf(use), use]);
  const ancestors = lineage(role?.parent);
  const dependencies = role ? dependenciesOf(role) : [];
  const own = role ? [role] : [];
  return {
    defaults: distinct([...exported, ...dependencies, ...ancestors, ...own].flatMap((use) => use.defaults)),
    variables: distinct([
      ...exported.flatMap((use) => use.variables),
      ...ancestors.flatMap((use) => [use.entryVariables, ...use.variables]),
      ...dependencies.flatMap((use) => use.variables),
      ...own.flatMap((use) => [...use.variables, use.entryVariables]),
      ...inherited.variables,
    ]),
    parameters: distinct([...lineage(role).map((use) => use.parameters), ...inherited.includeParameters]),
  };
}

/** Where a task's relative paths are looked for: its roles from the inside out, its own folder, the playbook's. */
export function searchPathOf(inherited: Inherited, playbookFolder: string): string[] {
  const roles = lineage(inherited.role).map(({ path }) => path);
  return [...new Set([...roles.reverse(), ...inherited.files.slice(-1).map(dirname), playbookFolder])];
}

function isTemplated(data: Data): boolean {
  return data instanceof TemplateText || (Array.isArray(data) && data.some(isTemplated));
}

/** Whether the play's `vars_files` can differ between hosts. */
export function hasComputedVariableFiles(play: PlayHeader): boolean {
  return entriesAt(play.written, 'vars_files').some(({ data }) => isTemplated(data));
}

/**
 * The play's `vars_files`. A name may use the files before it, so `templarWith` is given those. As in Ansible, what cannot be
 * found is passed over while it may still turn up: a file until a task runs, and a variable until facts are gathered.
 */
export async function loadVariableFiles(
  play: PlayHeader,
  files: UserFiles,
  templarWith: (layers: readonly VariableLayer[]) => Promise<Templar>,
  stage: 'loading' | 'running' | 'gathered',
): Promise<VariableLayer[]> {
  const layers: VariableLayer[] = [];
  for (const { data, position } of entriesAt(play.written, 'vars_files')) {
    let names: string[];
    try {
      names = [isTemplated(data) ? await (await templarWith(layers)).render(data) : (data as string)].flat().map(str);
    } catch (error) {
      if (error instanceof UndefinedError && stage !== 'gathered') continue;
      throw error;
    }
    const candidates = (await Promise.all(names.map(expandUser))).flatMap((name) => [
      resolve(join(play.folder, 'vars'), name),
      resolve(play.folder, name),
    ]);
    const path = await firstPath(candidates, isFile);
    if (path) for (const values of await files.loadVariableSets(path)) layers.push({ label: 'vars_files', values });
    else if (stage !== 'loading') {
      throw new UserError(`The variable file ${names.join(' or ')} was not found.`, {
        position,
        hint: `Relative paths start in ${play.folder} and its vars folder.`,
      });
    }
  }
  return layers;
}
