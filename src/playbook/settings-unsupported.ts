import type { SettingSource } from './settings-table.ts';

/** A setting of Ansible's that deployctl lacks, at least for some values. */
export interface UnsupportedSetting extends SettingSource {
  /** The values that ask for nothing but what deployctl does anyway. */
  readonly harmless: RegExp;
  /** A setting that would change a run's results is refused. One that only adds output earns a warning. */
  readonly refused: boolean;
  readonly hint: string;
}

const OFF = /^(|0|f|false|n|no|off|none)$/i;
const ON = /^(1|t|true|y|yes|on)$/i;
const EMPTY = /^$/;

function each(names: string): RegExp {
  return new RegExp(`^(\\s*(ansible\\.\\w+\\.|community\\.general\\.)?(${names})\\s*(,|$))*$`);
}

function refused(keys: string, variables: string, harmless: RegExp, hint: string): UnsupportedSetting {
  return { keys, variables, harmless, hint, refused: true };
}

function noted(keys: string, variables: string, harmless: RegExp, hint: string): UnsupportedSetting {
  return { keys, variables, harmless, hint, refused: false };
}

const BECOME_PLUGIN_OPTIONS = ['sudo', 'su', 'doas'].flatMap((method) =>
  Object.entries({ user: 'USER', executable: 'EXE', flags: 'FLAGS', password: 'PASS' }).map(([key, variable]) =>
    refused(
      `${method}_become_plugin.${key}`,
      `${method.toUpperCase()}_${variable}`,
      EMPTY,
      'Give it under [privilege_escalation], or as an ansible_become_* variable.',
    ),
  ),
);

const DEFAULT_PRECEDENCE =
  /^all_inventory\W+groups_inventory\W+all_plugins_inventory\W+all_plugins_play\W+groups_plugins_inventory\W+groups_plugins_play$/;

// biome-ignore format: one setting a line
export const UNSUPPORTED_SETTINGS: readonly UnsupportedSetting[] = [
  refused('facts_modules', 'FACTS_MODULES', each('smart|setup'), 'Run the other fact modules as tasks.'),
  refused('precedence', 'PRECEDENCE', DEFAULT_PRECEDENCE, "Group variables have Ansible's default precedence."),
  refused('yaml_valid_extensions', 'YAML_FILENAME_EXT', /^\.yml\W+yaml\W+json$/, 'Variable files end in .yml, .yaml, .json or nothing.'),
  refused('error_on_undefined_vars', 'ERROR_ON_UNDEFINED_VARS', ON, "Use the 'default' filter where a variable may be missing."),
  refused('allow_unsafe_lookups', '', OFF, 'What a lookup returns is never evaluated as a template.'),
  refused('null_representation', 'NULL_REPRESENTATION', /^(|none)$/i, "Use the 'default' filter where a value may be null."),
  refused('enable_task_debugger', 'ENABLE_TASK_DEBUGGER', OFF, "Mend the failed task and continue with 'run --resume'."),
  refused('connection.ssh_agent', 'SSH_AGENT', /^none$/, 'Start an agent yourself and set SSH_AUTH_SOCK.'),
  refused('ssh_connection.pkcs11_provider', 'PKCS11_PROVIDER', EMPTY, "Load the token into your agent with 'ssh-add -s'."),
  ...BECOME_PLUGIN_OPTIONS,
  noted('retry_files_enabled', 'RETRY_FILES_ENABLED', OFF, "Continue a failed run with 'run --resume'."),
  noted('keep_remote_files', 'KEEP_REMOTE_FILES', OFF, 'No module file is left on a host.'),
  noted('duplicate_dict_key', 'DUPLICATE_YAML_DICT_KEY', /^(warn|ignore)$/, 'Of two equal keys the later one wins.'),
];
