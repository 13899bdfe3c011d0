import { homedir } from 'node:os';
import type { AuditedTask } from '../engine/audit.ts';
import type { TaskOnHost } from '../engine/module-context.ts';
import type { RunSetup } from '../engine/setup.ts';
import { taskName } from '../engine/task.ts';
import type { Diff, Observer } from '../host/contract.ts';
import { checksumOf } from '../host/files/content.ts';
import { scriptOf } from '../host/shell.ts';
import type { Change } from '../modules/changes/executors.ts';
import type { Module, ModuleContext, Outcomes, Plan } from '../modules/contract.ts';
import { packageRoot } from '../package-root.ts';
import type { Play } from '../playbook/model.ts';
import { kindOf } from '../transport/kinds.ts';
import type { Dict, Value } from '../values/value.ts';
import type { VariableLayer } from '../vars/layer.ts';
import { shortName } from './task-traits.ts';

// What makes two changes, calls or tasks the same one, on any controller. Saved plans hold digests of these, so to
// alter one is to make a new version of the format.

export const UNAPPLIED: Outcomes = {
  applied: false,
  isRegistered: false,
  of: () => undefined,
  diffOf: () => undefined,
};

/** They say how a host is reached and where the inventory is, which differs between colleagues. */
const PERSONAL = /^(ansible_|inventory_(file|dir)$)/;

/** Without the places where this controller keeps the project, deployctl and its user's collections. */
export function portable(text: string, { folder }: Pick<Play, 'folder'>): string {
  const places = [
    [packageRoot, '<deployctl>'],
    [folder, '<playbook>'],
    [homedir(), '~'],
  ] as const;
  return places
    .toSorted(([a], [b]) => b.length - a.length)
    .reduce((rest, [place, name]) => rest.replaceAll(`${place}/`, `${name}/`), text);
}

export function machineName({ delegate, host }: TaskOnHost): string {
  return delegate?.name ?? host;
}

export function addressOf({ target }: Observer): string {
  return kindOf(target).place(target);
}

function substanceOf(change: Change, { host }: ModuleContext): unknown {
  switch (change.type) {
    case 'write':
      return [change.expects.path, change.sha1, change.attributes, change.validation, Boolean(change.backupFile)];
    case 'attributes':
      return change.adjustments.map(({ state, settings }) => [state.path, settings]);
    case 'times':
      return [change.expects.path, change.times, change.touches.length];
    case 'directory':
      return [change.expects.path, change.attributes, ...(change.interimMode === undefined ? [] : ['filled'])];
    case 'link':
      return [change.expects.path, change.target, change.hard, change.attributes];
    case 'remove':
      return change.expects.path;
    case 'mount':
      return [change.path, change.after];
    case 'unpack':
      return change.missing.map(({ entry: { facts }, state, settings }) => [
        [state.path, state.facts?.kind, state.facts?.sha1],
        [facts.kind, facts.sha1, facts.target, settings],
      ]);
    case 'object':
      return [change.access.host, change.access.context, change.reference, change.edit];
    case 'command': {
      const { command, cwd, environment, stdin } = change;
      return [scriptOf(command).code, cwd, host.environment, environment, stdin && checksumOf(stdin)];
    }
    case 'opaque':
      return change.procedure;
  }
}

/** Whether a run comes to the same change as a check, if the host is the same. The others are approved by their call. */
export function isExact({ type, kind }: Change): boolean {
  return type !== 'opaque' && !(type === 'object' && kind === 'system');
}

function placeOf(on: TaskOnHost, { host }: ModuleContext): unknown {
  return [taskName(on.task), machineName(on), host.become?.user];
}

export function changeIdentity(change: Change, on: TaskOnHost, context: ModuleContext): unknown {
  return ['change', placeOf(on, context), change.type, substanceOf(change, context)];
}

/** Whether the module reads variables beyond its arguments. */
export function rendersTemplate(module: Module, { givenArguments }: ModuleContext): boolean {
  return shortName(module) === 'template' || givenArguments.has('template');
}

export function callIdentity(module: Module, on: TaskOnHost, context: ModuleContext): unknown {
  const isRemote = context.givenArguments.get('remote_src') === true;
  const sources = ['template', ...(isRemote ? [] : ['src']), ...(shortName(module) === 'script' ? ['cmd'] : [])];
  // The name differs in each run. What the file holds is approved by its digest.
  const isTemporary = (path: string): boolean =>
    module.name === 'ansible.builtin.copy' && Boolean(on.variables.oversight.isTemporary?.(path));
  const sourceOf = (path: string): string => (isTemporary(path) ? '<temporary>' : portable(path, on.play));
  const args = [...context.givenArguments].map(([name, value]): [Value, Value] => [
    name,
    typeof value === 'string' && sources.includes(String(name)) ? sourceOf(value) : value,
  ]);
  const written = rendersTemplate(module, context) ? taskIdentity(on) : undefined;
  return ['call', placeOf(on, context), module.name, new Map(args), context.host.environment, written];
}

export function taskIdentity({ task }: Pick<AuditedTask, 'task'>): unknown {
  const { keywords, when, environment, moduleDefaults, variables } = task.inherited;
  return [
    'task',
    taskName(task),
    task.written,
    new Map([...keywords].map(([name, { data }]) => [name, data])),
    [when, environment, moduleDefaults].map((list) => list.map(({ data }) => data)),
    variables.map(({ values }) => values),
  ];
}

/** All that the user has written of the variables that a task sees. What hosts have said is not among it. */
export function variablesIdentity({ task, variables: { scope } }: Pick<AuditedTask, 'task' | 'variables'>): unknown {
  const own = new Set(task.inherited.variables.flatMap(({ values }) => [...values.values()]));
  const written = [...scope.names()]
    .filter((name) => !PERSONAL.test(name))
    .map((name) => [name, scope.definitions(name).find(isGiven)?.values.get(name)] as const);
  // The task's own are part of its identity. Without them, most tasks of a host share one digest.
  return new Map(written.filter(([, value]) => !(typeof value === 'object' && own.has(value))));
}

/** Only the run knows which files `include_vars` loads. Those are compared as files. */
function isGiven({ learnt, label }: VariableLayer): boolean {
  return !learnt && label !== 'include_vars';
}

export interface InventoryIdentity {
  readonly groups: Dict;
  readonly hosts: ReadonlyMap<string, unknown>;
}

/** What a task may read of other hosts, where their addresses count too. */
export async function inventoryIdentity({ inventory }: RunSetup): Promise<InventoryIdentity> {
  const isShared = (name: unknown): boolean => name === 'ansible_host' || !PERSONAL.test(String(name));
  const hosts = inventory.matchQuietly(['all']).map(async (host) => {
    const variables = (await inventory.loadLayers(host, [])).flatMap(({ values }) => [...values]);
    return [host, new Map(variables.filter(([name]) => isShared(name)))] as const;
  });
  return { groups: inventory.groups(), hosts: new Map(await Promise.all(hosts)) };
}

export function extraVariablesIdentity({ extraVariables }: RunSetup): unknown {
  return new Map(extraVariables.flatMap(({ values }) => [...values]).filter(([name]) => !PERSONAL.test(String(name))));
}

/** What a program's dry run said that it would do, if it said anything. */
export function previewOf(change: Change, plan: Plan): unknown {
  const own = change.type === 'command' && change.diff ? [change.diff] : [];
  const diffs: readonly Diff[] = change.type === 'opaque' ? (plan.reportedDiffs?.(UNAPPLIED) ?? []) : own;
  return diffs.length > 0 ? diffs.map(({ before, after }) => [before, after]) : undefined;
}
