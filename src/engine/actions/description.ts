import { join } from 'node:path';
import { unlessUsersFault } from '../../errors.ts';
import { nativeNames } from '../../modules/registry.ts';
import type { PlainObject } from '../../values/plain.ts';
import { Keywords } from '../keyword-values.ts';
import { connectionTo, reachedVariables, type TaskOnHost } from '../module-context.ts';
import type { ModuleCall } from '../run-module.ts';
import { describeTask } from '../task-description.ts';

export interface Description {
  /** What Python makes the task, the play context and the connection of. It holds no password. */
  readonly details: PlainObject;
  readonly becomeUser: string | undefined;
  readonly showsDiffs: boolean;
  /** Where the plugin's temporary folder on the host is made. */
  readonly temporaryParent: string;
}

export async function describeAction({ module }: ModuleCall, on: TaskOnHost): Promise<Description> {
  const { task, play, info, noLog } = on;
  const { plugins } = on.services;
  const { settings } = on.services.setup;
  const reached = on.delegate?.name ?? on.host;
  const keywords = Keywords.inherited(task.inherited, on.variables);
  // A plugin that never reaches the host does not fail for a mistake in its connection settings.
  const { target, become } = (await connectionTo(reached, reachedVariables(on), on).catch(unlessUsersFault)) ?? {};
  const folder = await reachedVariables(on).templar.variable('ansible_remote_tmp').catch(unlessUsersFault);
  const diff = (await keywords.flag('diff')) ?? settings.diffAlways;
  const remote = target && 'address' in target ? target : undefined;
  const shared = {
    check_mode: on.mode === 'check',
    diff,
    no_log: noLog,
    connection: target?.kind ?? settings.transport,
    become: become !== undefined,
    become_user: become?.user,
    become_method: become?.method,
    remote_user: remote?.user || undefined,
    port: remote && 'port' in remote ? remote.port : undefined,
  };
  const background = module.supportsAsync ? on.async : undefined;
  const own = {
    async_val: background?.limit ?? 0,
    poll: background?.poll,
    delegate_to: on.delegate?.name,
    delegate_facts: await keywords.flag('delegate_facts'),
    run_once: await keywords.flag('run_once'),
  };
  return {
    becomeUser: become?.user,
    showsDiffs: diff && !noLog,
    temporaryParent: typeof folder === 'string' && folder.startsWith('/') ? folder : '/var/tmp',
    details: {
      playbookFolder: play.folder,
      libraries: [...[...plugins.homes].map((home) => join(home, 'library')), ...settings.library],
      verbosity: settings.verbosity,
      natives: nativeNames(),
      playContext: { ...shared, remote_addr: remote?.address ?? reached, executable: settings.executable },
      task: describeTask(task, { play, name: info.name, module: module.name, keywords: { ...shared, ...own } }),
    },
  };
}
