import { dirname, join, relative } from 'node:path';
import { statPathSync } from '../controller/blocking.ts';
import { readInclusion } from '../engine/includes.ts';
import { flatMapInOrder } from '../engine/promises.ts';
import { type Position, UserError } from '../errors.ts';
import { checkKeywords, ROLE_INCLUDE_PARAMETERS, TASKS_INCLUDE_PARAMETERS } from '../playbook/keywords.ts';
import type { Step } from '../playbook/model.ts';
import { findRole } from '../playbook/role-files.ts';
import { argumentsOf, withoutBuiltinPrefix } from '../playbook/task-parser.ts';
import { type Data, type DataMap, TemplateText } from '../values/data.ts';
import { type Dict, UndefinedError, type Value } from '../values/value.ts';
import { type Reason, reasonFor, unknowable } from './reasons.ts';
import { guessFiles, namesAt, type Site } from './site.ts';
import { hasClue, isGuess, loopVariable, matchingFiles, matchingPaths, writtenItems } from './targets.ts';

/** The arguments of an include, as a run might render them. */
export interface Target {
  readonly args: Dict;
  readonly loopVariables: DataMap;
  /** The task names it outright, so that it is a fault if it is not there. */
  readonly isWritten: boolean;
  /** It is the only one that the variables, as they are written, lead to. */
  readonly isKnown: boolean;
}

/** A guess may also hit a playbook, a variable file or a README. */
async function isTaskFile({ run }: Site, path: string): Promise<boolean> {
  if (!/\.(ya?ml|json)$/.test(path)) return false;
  const isPlay = (entry: DataMap): boolean =>
    [...entry.keys()].some((key) => ['hosts', 'import_playbook'].includes(withoutBuiltinPrefix(String(key))));
  try {
    const data = await run.setup.files.load(path);
    return Array.isArray(data) && data.every((entry) => entry instanceof Map && !isPlay(entry));
  } catch (error) {
    // Reading it as tasks reports the mistake.
    if (error instanceof UserError) return true;
    throw error;
  }
}

function taskFilesAmong(site: Site, paths: readonly string[]): Promise<string[]> {
  return flatMapInOrder(paths, async (path) => ((await isTaskFile(site, path)) ? [path] : []));
}

async function taskFiles(site: Site, named: DataMap): Promise<Dict[]> {
  const names = [true, false].flatMap((trusts) => namesAt(site, named.get('file'), trusts));
  const isOther = (path: string): boolean => !site.task.inherited.files.includes(path);
  const files = await flatMapInOrder(names, async (name) =>
    isGuess(name) ? taskFilesAmong(site, guessFiles(site, 'tasks', name).filter(isOther)) : [name],
  );
  return [...new Set(files)].map((file) => new Map([['file', file]]));
}

function roleNames(site: Site, named: DataMap): string[] {
  const { run, play, task } = site;
  const siblings = task.inherited.role ? [dirname(task.inherited.role.path)] : [];
  const folders = [join(play.folder, 'roles'), ...run.settings.rolesPath, ...siblings];
  const names = [true, false].flatMap((trusts) => namesAt(site, named.get('name') ?? named.get('role'), trusts));
  return [...new Set(names)].flatMap((name) => {
    if (!isGuess(name)) return [name];
    const isRole = (path: string): boolean => ['tasks', 'meta'].some((part) => statPathSync(join(path, part)));
    return (hasClue(name) ? folders : []).flatMap((folder) =>
      matchingPaths(name, [folder], false)
        .filter(isRole)
        .map((path) => relative(folder, path)),
    );
  });
}

async function entryPoints(site: Site, role: string, named: DataMap): Promise<string[]> {
  const { run, play, task } = site;
  const search = { playbookFolder: play.folder, rolesPath: run.settings.rolesPath, collections: run.setup.collections };
  return flatMapInOrder(namesAt(site, named.get('tasks_from') ?? 'main', false), async (entry) => {
    if (!isGuess(entry)) return [entry];
    const folder = join((await findRole(role, search, task.inherited)).path, 'tasks');
    const paths = [entry, `${entry}.yml`, `${entry}.yaml`].flatMap((name) => matchingFiles(name, [folder], true));
    return (await taskFilesAmong(site, paths)).map((path) => relative(folder, path));
  });
}

async function roles(site: Site, named: DataMap): Promise<Dict[]> {
  const written = [...named].filter((entry): entry is [string, string | boolean] =>
    ['string', 'boolean'].includes(typeof entry[1]),
  );
  return flatMapInOrder(roleNames(site, named), async (name) =>
    (await entryPoints(site, name, named)).map((entry): Dict => {
      const args: Dict = new Map([...written, ['name', name]]);
      return named.has('tasks_from') ? args.set('tasks_from', entry) : args;
    }),
  );
}

/** The task once for each item that is written out in its loop, with the loop's variable. */
function itemsOf(site: Site): [Site, DataMap][] {
  const { loop } = site.task;
  const items = loop ? writtenItems(loop) : [];
  if (!loop || items.length === 0) return [[site, new Map()]];
  return items.map((item) => {
    const single = { ...loop, lookup: undefined, items: { ...loop.items, data: [item] } };
    return [{ ...site, task: { ...site.task, loop: single } }, new Map([[loopVariable(loop), item]])];
  });
}

/** What an `include_tasks` or `include_role` may bring in. Throws for arguments that no run would accept. */
export async function targetsOf(site: Site): Promise<Target[]> {
  const { task } = site;
  const isRole = task.control === 'include_role';
  const { named } = argumentsOf(task, { freeForm: isRole ? undefined : 'file' });
  checkKeywords(named, isRole ? ROLE_INCLUDE_PARAMETERS : TASKS_INCLUDE_PARAMETERS, task.action);
  const isWritten = ![...named.values()].some((data) => data instanceof TemplateText);
  return flatMapInOrder(itemsOf(site), async ([narrowed, loopVariables]) => {
    const leadsOnlyTo = (data: Data | undefined, name: Value | undefined): boolean => {
      const names = new Set(namesAt(narrowed, data, true));
      return data === undefined || (names.size === 1 && names.has(String(name)));
    };
    return (await (isRole ? roles(narrowed, named) : taskFiles(narrowed, named))).map((args) => {
      const isKnown = ['file', 'name', 'tasks_from'].every((key) => leadsOnlyTo(named.get(key), args.get(key)));
      return { args, loopVariables, isWritten, isKnown };
    });
  });
}

/** An import or a tag inside an include may use a variable that only the run has. */
function reasonForFinding(error: unknown, position?: Position): Reason {
  const reason = reasonFor(error, 'include', position);
  const needsVariable = [error, (error as UserError).cause].some((each) => each instanceof UndefinedError);
  return needsVariable ? unknowable('include', `This was not followed: ${reason.message}`, reason.position) : reason;
}

export interface Followed {
  readonly steps: readonly Step[];
  readonly reasons: readonly Reason[];
}

/** Reads a target. There is nothing to follow if it was only a guess, and is not there. */
export async function follow(site: Site, target: Target): Promise<Followed | undefined> {
  const { position } = site.task;
  const findings: UserError[] = [];
  try {
    const { steps } = await readInclusion(site, site.task, target, findings);
    return { steps, reasons: findings.map((finding) => reasonForFinding(finding)) };
  } catch (error) {
    const reason = reasonForFinding(error, position);
    return reason.position === position && !target.isWritten ? undefined : { steps: [], reasons: [reason] };
  }
}
