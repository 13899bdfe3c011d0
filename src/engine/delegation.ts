import { type DataMap, TemplateText } from '../values/data.ts';
import { setTraced } from '../values/origin.ts';
import type { Dict } from '../values/value.ts';
import { warnOfOwnAddress } from './differences.ts';
import { isConnectionVariable } from './fallback-variables.ts';
import type { HostTask } from './item.ts';
import type { TaskOnHost } from './module-context.ts';
import { deferred } from './promises.ts';
import type { Variables } from './variables.ts';

/** Those of the connections' options, and the passwords that go with a machine. */
const REACHING = /^ansible_((ssh|docker|podman|kubectl|chroot)_|(become|sudo|su|doas)_pass)/;

/**
 * As in Ansible, a delegate's variables have the `inventory_hostname` of the task's own host. How the inventory says to
 * reach the delegate is still rendered with its own name, or the task would run on another machine.
 */
async function delegateVariables(
  { batch, task, host }: HostTask,
  name: string,
  delegating: Variables,
  loopVariables: Dict,
): Promise<Variables> {
  const { variables } = batch.run;
  const own = (await variables.forTask(batch, task.inherited, name, delegating.oversight)).with(loopVariables);
  if (name === host) return own;
  const renamed: DataMap = new Map();
  setTraced(renamed, 'inventory_hostname', delegating.scope.trace('inventory_hostname') ?? host);
  const seen = own.with(renamed);
  const kept: DataMap = new Map();
  for (const variable of own.scope.names()) {
    if (!isConnectionVariable(variable) && !REACHING.test(variable)) continue;
    const data = own.scope.defined(variable);
    if (!(data instanceof TemplateText)) continue;
    if (data !== (await variables.forHost(name, batch.play.folder)).scope.defined(variable)) continue;
    kept.set(variable, own.templar.reference(variable) ?? data);
    await warnOfOwnAddress(batch, variable, data, own, seen);
  }
  return seen.with(kept);
}

export async function delegateOf(
  hostTask: HostTask,
  name: string | undefined,
  delegating: Variables,
  loopVariables: Dict,
): Promise<TaskOnHost['delegate']> {
  if (!name) return undefined;
  return { name, variables: await deferred(delegateVariables(hostTask, name, delegating, loopVariables)) };
}
