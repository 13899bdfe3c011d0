import type { AuditedTask } from '../engine/audit.ts';
import { renderItem } from '../engine/item.ts';
import { lazyHost, type TaskOnHost } from '../engine/module-context.ts';
import { handlesSecret } from '../engine/secrecy/outcomes.ts';
import type { Observer } from '../host/contract.ts';
import { str } from '../values/python.ts';
import type { Dict } from '../values/value.ts';
import { shortName } from './task-traits.ts';

const TARGETS = ['dest', 'path'];

export function targetsIn(args: Dict): string[] {
  return TARGETS.flatMap((name) => args.get(name) ?? []).filter((path) => typeof path === 'string');
}

interface NamedPaths {
  readonly on: TaskOnHost;
  readonly host: Observer;
  readonly targets: readonly string[];
  /** On the controller. */
  readonly source: string | undefined;
  readonly holdsSecret: boolean;
}

/** The paths that an undecided task names, as far as they can be worked out without its `when` and its other arguments. */
export async function namedPaths(audited: AuditedTask): Promise<NamedPaths | undefined> {
  const { task, action, variables } = audited;
  if (!action || action.module.controllerOnly) return undefined;
  const { module } = action;
  const sourceName = shortName(module) === 'script' ? 'cmd' : 'src';
  const named = new Map([...action.written.named].filter(([name]) => [...TARGETS, sourceName].includes(String(name))));
  if (named.size === 0) return undefined;
  const { ready } = await renderItem(
    {
      ...audited,
      task: { ...task, inherited: { ...task.inherited, when: [], moduleDefaults: [] } },
      action: { ...action, written: { named, computed: [] } },
    },
    variables,
  );
  if (!ready) return undefined;
  const { call, on } = ready;
  const given = str(call.args.get(sourceName) ?? '').trim();
  const name = sourceName === 'cmd' ? given.split(/\s/)[0] : given;
  const folder = shortName(module) === 'template' ? 'templates' : 'files';
  const source = name ? await variables.templar.findFile(folder, name) : undefined;
  const holdsSecret = handlesSecret(call, on);
  return { on, host: (await lazyHost(call, on)).get().observer, targets: targetsIn(call.args), source, holdsSecret };
}
