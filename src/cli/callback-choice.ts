import type { Run } from '../engine/run.ts';
import type { Settings } from '../playbook/settings.ts';
import { pluginsIn } from '../python/plugin-folders.ts';
import { parseBoolean } from '../values/boolean.ts';
import type { PlainObject } from '../values/plain.ts';
import type { ExecFlags } from './exec.ts';
import { wantsJson } from './output-options.ts';

export type CallbackRole = 'stdout' | 'named' | 'found';

/** The options of Ansible's default callback that deployctl's own output lacks. */
const DEFAULT_OPTIONS = 'display_args_to_stdout check_mode_markers show_task_path_on_failure show_per_host_start';

function asksForAnsiblesOutput({ written }: Settings): boolean {
  const given = (key: string): string | undefined => written({ keys: key, variables: key.toUpperCase() });
  return (
    given('callback_result_format') === 'yaml' || DEFAULT_OPTIONS.split(' ').some((key) => parseBoolean(given(key)))
  );
}

/** The plugins to load, by name. */
export async function chooseCallbacks(
  { settings, setup }: Run,
  folders: readonly string[],
  flags: ExecFlags,
): Promise<Map<string, CallbackRole>> {
  const roles = new Map<string, CallbackRole>([...(await pluginsIn(folders)).keys()].map((name) => [name, 'found']));
  for (const name of settings.callbacksEnabled) roles.set(name.replace(/^ansible\.legacy\./, ''), 'named');
  const { stdoutCallback } = settings;
  const wantsAnsibles = flags.isShim && setup.ansible && asksForAnsiblesOutput(settings);
  const isOwnDefault = stdoutCallback === 'default' && !roles.has(stdoutCallback) && !wantsAnsibles;
  if (!isOwnDefault && !wantsJson(flags) && !flags.oneLine) roles.set(stdoutCallback, 'stdout');
  return roles;
}

/** Ansible's `context.CLIARGS`. The texts of `-e` and `-a` may hold secrets, and are left out. */
export function commandLineOf({ settings, setup, inventory, forks }: Run, flags: ExecFlags): PlainObject {
  return {
    check: setup.mode === 'check',
    diff: settings.diffAlways,
    verbosity: settings.verbosity,
    tags: settings.tagsRun.length > 0 ? settings.tagsRun : ['all'],
    skip_tags: settings.tagsSkip,
    inventory: inventory.sources,
    subset: setup.limit.pattern ?? null,
    extra_vars: [],
    forks,
    connection: settings.transport,
    remote_user: settings.remoteUser ?? null,
    timeout: settings.timeout,
    become: settings.become,
    become_method: settings.becomeMethod,
    become_user: flags.becomeUser ?? null,
    start_at_task: setup.startAtTask ?? null,
    module_name: flags.moduleName ?? settings.moduleName,
    module_args: '',
  };
}
