import { join } from 'node:path';
import type { AuditedTask } from '../engine/audit.ts';
import { renderItem } from '../engine/item.ts';
import { loopVariablesOf } from '../engine/loop.ts';
import { lazyHost, type TaskOnHost } from '../engine/module-context.ts';
import type { ModuleCall } from '../engine/run-module.ts';
import { unlessUsersFault } from '../errors.ts';
import type { Observer } from '../host/contract.ts';
import { searchPathOf } from '../playbook/precedence.ts';
import { fingerprint } from '../playbook/written-text.ts';
import { getTraced } from '../values/origin.ts';
import { str } from '../values/python.ts';
import { OWN_TEMPLATES } from './controller-files.ts';
import { shortName } from './task-traits.ts';

const TARGETS = ['dest', 'path'];
/** They say what a file is to hold, and not which file it is. */
const CONTENTS = ['content', 'line', 'block', 'regexp', 'replace', 'search_string', 'value', 'key'];
const SOURCE_ARGUMENT = /"(src|template)":|lookup|query|\bq\(/;

export function targetsOf({ module, args }: ModuleCall): string[] {
  const names = shortName(module) === 'file' ? [...TARGETS, 'name'] : TARGETS;
  return names.flatMap((name) => args.get(name) ?? []).filter((path) => typeof path === 'string');
}

/** Whether the paths of a call may tell a secret. */
export function hasSecretPaths({ args }: ModuleCall, { noLog, services }: TaskOnHost): boolean {
  const isSecret = (name: string): boolean => services.setup.secrets.holds(getTraced(args, name) ?? null);
  return noLog || [...args.keys()].map(String).some((name) => !CONTENTS.includes(name) && isSecret(name));
}

/** Whether the task may remove a folder with all that is in it. */
export function mayRemoveTree({ action }: AuditedTask): boolean {
  if (!action || shortName(action.module) !== 'file') return false;
  const { named, computed } = action.written;
  return computed.length > 0 || /absent|\{/.test(fingerprint(named.get('state')));
}

/** The folders in which a task that has not been played may find its sources, and those that they include. */
export function sourceFolders({ batch, task, action }: AuditedTask): string[] {
  const bases = searchPathOf(task.inherited, batch.play.folder);
  if (action && shortName(action.module) === 'include_vars') return bases.map((base) => join(base, 'vars'));
  const isScript = action && shortName(action.module) === 'script';
  const written = action && fingerprint([action.written.named, task.written]);
  if (written && !isScript && action.written.computed.length === 0 && !SOURCE_ARGUMENT.test(written)) return [];
  return [OWN_TEMPLATES, ...bases.flatMap((base) => [join(base, 'templates'), join(base, 'files')])];
}

interface NamedPaths {
  readonly on: TaskOnHost;
  readonly host: Observer;
  readonly targets: readonly string[];
  /** On the controller. */
  readonly source: string | undefined;
  readonly areSecret: boolean;
}

/** The paths that an undecided task names, as far as they can be worked out without its `when` and its other arguments. */
export async function namedPaths(audited: AuditedTask): Promise<NamedPaths[]> {
  const { task, action, variables } = audited;
  if (!action || action.module.controllerOnly) return [];
  const kind = shortName(action.module);
  const sourceName = kind === 'script' ? 'cmd' : 'src';
  const pathsIn = async (
    wanted: readonly string[],
    item: AuditedTask['variables'],
  ): Promise<NamedPaths | undefined> => {
    const named = new Map([...action.written.named].filter(([name]) => wanted.includes(String(name))));
    if (named.size === 0) return undefined;
    const { ready } = await renderItem(
      {
        ...audited,
        task: { ...task, inherited: { ...task.inherited, when: [], moduleDefaults: [] } },
        action: { ...action, written: { named, computed: [] } },
      },
      item,
    );
    if (!ready) return undefined;
    const { call, on } = ready;
    const given = call.args.has('remote_src') ? '' : str(call.args.get(sourceName) ?? '').trim();
    const name = sourceName === 'cmd' ? given.split(/\s/)[0] : given;
    const isSent = name && !['file', 'mount', 'slurp', 'fetch'].includes(kind);
    const source = isSent ? await item.templar.findFile(kind === 'template' ? 'templates' : 'files', name) : undefined;
    const host = (await lazyHost(call, on)).get().observer;
    return { on, host, targets: targetsOf(call), source, areSecret: hasSecretPaths(call, on) };
  };
  const rounds = task.loop && (await loopVariablesOf(task.loop, variables, task.action).catch(unlessUsersFault));
  const found: (NamedPaths | undefined)[] = [];
  // Apart, since one may be known where the other is not.
  for (const item of rounds?.map((round) => variables.with(round)) ?? [variables])
    for (const wanted of [kind === 'file' ? [...TARGETS, 'name'] : TARGETS, [sourceName, 'remote_src']])
      found.push(await pathsIn(wanted, item).catch(unlessUsersFault));
  return found.filter((paths) => paths !== undefined);
}
