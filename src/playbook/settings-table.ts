import { flag, integer, type Kind, list, oneOf, path, paths, text } from './settings-kinds.ts';

/** Where a setting may be given. Of several keys or variables, the last one that is set wins. */
export interface SettingSource {
  /** Keys of ansible.cfg as `section.key`, or bare for `[defaults]`, separated by spaces. */
  readonly keys: string;
  /** Environment variables separated by spaces. Ansible's stand without their `ANSIBLE_` prefix. */
  readonly variables: string;
}

export interface Setting<T> extends SettingSource {
  /** As `ansible-config` and the `config` lookup call it. */
  readonly name: string;
  readonly kind: Kind<T>;
  /** Written as in ansible.cfg. */
  readonly fallback: string | undefined;
}

function setting<T>(name: string, keys: string, variables: string, kind: Kind<T>, fallback: string): Setting<T> {
  return { name, keys, variables, kind, fallback };
}

function optional<T>(name: string, keys: string, variables: string, kind: Kind<T>): Setting<T | undefined> {
  return { name, keys, variables, kind, fallback: undefined };
}

/** The usual case: `forks` is `DEFAULT_FORKS` and `ANSIBLE_FORKS`. */
function names(key: string, prefix: 'DEFAULT_' | '' = 'DEFAULT_'): [string, string, string] {
  const variable = key.replace(/.*\./, '').toUpperCase();
  return [prefix + variable, key, variable];
}

function pluginPath(type: string): Setting<readonly string[]> {
  const name = type.toUpperCase();
  const fallback = `$ANSIBLE_HOME/plugins/${type}:/usr/share/ansible/plugins/${type}`;
  return setting(`DEFAULT_${name}_PLUGIN_PATH`, `${type}_plugins`, `${name}_PLUGINS`, paths(':'), fallback);
}

/** Mitogen's strategies are Ansible's with a faster transport, so they order tasks in the same way. */
const strategy: Kind<string> = (written, origin) => text(written, origin).replace(/^mitogen(?:_|$)/, '') || 'linear';

const pluginName: Kind<string> = (written, origin) => text(written, origin).replace(/^ansible\.(builtin|legacy)\./, '');

export const HOME_SETTING: Setting<string> = setting('ANSIBLE_HOME', 'home', 'HOME', path, '~/.ansible');

/** Ansible's default. deployctl has none, but shims keep to it and content that asks for it expects a number. */
export const ANSIBLE_FORKS = 5;

// biome-ignore format: one setting a line
export const SETTINGS = {
  home: HOME_SETTING,

  inventory: optional('DEFAULT_HOST_LIST', 'inventory', 'INVENTORY', paths(',')),
  inventoryIgnoreExtensions: setting('INVENTORY_IGNORE_EXTS', 'inventory_ignore_extensions inventory.ignore_extensions', 'INVENTORY_IGNORE', list, '.pyc, .pyo, .swp, .bak, ~, .rpm, .md, .txt, .rst, .orig, .cfg, .retry'),
  inventoryIgnorePatterns: setting('INVENTORY_IGNORE_PATTERNS', 'inventory_ignore_patterns inventory.ignore_patterns', 'INVENTORY_IGNORE_REGEX', list, ''),
  inventoryEnabled: setting('INVENTORY_ENABLED', 'inventory.enable_plugins', 'INVENTORY_ENABLED', list, 'host_list, script, auto, yaml, ini, toml'),
  inventoryRequired: setting('INVENTORY_UNPARSED_IS_FAILED', 'inventory.unparsed_is_failed', 'INVENTORY_UNPARSED_FAILED', flag, 'no'),
  inventoryExport: setting('INVENTORY_EXPORT', 'inventory.export', 'INVENTORY_EXPORT', flag, 'no'),
  forceValidGroupNames: setting('TRANSFORM_INVALID_GROUP_CHARS', 'force_valid_group_names', 'TRANSFORM_INVALID_GROUP_CHARS', oneOf('never', 'ignore', 'always', 'silently'), 'never'),
  hostPatternMismatch: setting(...names('inventory.host_pattern_mismatch', ''), oneOf('warning', 'error', 'ignore'), 'warning'),
  playbookVarsRoot: setting(...names('playbook_vars_root', ''), oneOf('top', 'bottom', 'all'), 'top'),
  playbookDir: optional(...names('playbook_dir', ''), path),

  transport: setting(...names('transport'), pluginName, 'ssh'),
  remoteUser: optional(...names('remote_user'), text),
  remotePort: optional(...names('remote_port'), integer(1)),
  privateKeyFile: optional(...names('private_key_file'), path),
  timeout: setting('DEFAULT_TIMEOUT', 'timeout ssh_connection.timeout', 'TIMEOUT SSH_TIMEOUT', integer(0), '10'),
  hostKeyChecking: setting('HOST_KEY_CHECKING', 'host_key_checking ssh_connection.host_key_checking', 'HOST_KEY_CHECKING SSH_HOST_KEY_CHECKING', flag, 'yes'),
  sshArgs: setting(...names('ssh_connection.ssh_args', ''), text, ''),
  sshCommonArgs: setting(...names('ssh_connection.ssh_common_args', ''), text, ''),
  sshExtraArgs: setting(...names('ssh_connection.ssh_extra_args', ''), text, ''),
  sshExecutable: optional(...names('ssh_connection.ssh_executable', ''), text),
  sshRetries: setting('SSH_RETRIES', 'connection.retries ssh_connection.retries', 'SSH_RETRIES', integer(0), '0'),
  askPass: setting(...names('ask_pass'), flag, 'no'),
  connectionPasswordFile: optional(...names('connection_password_file', ''), path),
  pipelining: setting('ANSIBLE_PIPELINING', 'pipelining connection.pipelining', 'PIPELINING', flag, 'no'),
  executable: setting(...names('executable'), text, '/bin/sh'),

  become: setting(...names('privilege_escalation.become'), flag, 'no'),
  becomeMethod: setting(...names('privilege_escalation.become_method'), pluginName, 'sudo'),
  becomeUser: setting(...names('privilege_escalation.become_user'), text, 'root'),
  becomeExe: optional(...names('privilege_escalation.become_exe'), text),
  becomeFlags: optional(...names('privilege_escalation.become_flags'), text),
  becomeAskPass: setting(...names('privilege_escalation.become_ask_pass'), flag, 'no'),
  becomePassword: optional('BECOME_PASS', '', 'BECOME_PASS', String),
  becomePasswordFile: optional(...names('become_password_file', ''), path),

  rolesPath: setting(...names('roles_path'), paths(':'), '$ANSIBLE_HOME/roles:/usr/share/ansible/roles:/etc/ansible/roles'),
  collectionsPath: setting('COLLECTIONS_PATHS', 'collections_paths collections_path', 'COLLECTIONS_PATHS COLLECTIONS_PATH', paths(':'), '$ANSIBLE_HOME/collections:/usr/share/ansible/collections'),
  collectionsScanSysPath: setting(...names('collections_scan_sys_path', ''), flag, 'yes'),
  library: setting('DEFAULT_MODULE_PATH', 'library', 'LIBRARY', paths(':'), '$ANSIBLE_HOME/plugins/modules:/usr/share/ansible/plugins/modules'),
  moduleUtils: setting('DEFAULT_MODULE_UTILS_PATH', 'module_utils', 'MODULE_UTILS', paths(':'), '$ANSIBLE_HOME/plugins/module_utils:/usr/share/ansible/plugins/module_utils'),
  actionPlugins: pluginPath('action'),
  filterPlugins: pluginPath('filter'),
  testPlugins: pluginPath('test'),
  lookupPlugins: pluginPath('lookup'),
  inventoryPlugins: pluginPath('inventory'),
  varsPlugins: pluginPath('vars'),
  cachePlugins: pluginPath('cache'),
  callbackPlugins: pluginPath('callback'),
  varsPluginsEnabled: setting('VARIABLE_PLUGINS_ENABLED', 'vars_plugins_enabled', 'VARS_ENABLED', list, 'host_group_vars'),
  pluginFilters: optional('PLUGIN_FILTERS_CFG', 'plugin_filters_cfg', '', path),
  interpreterPython: setting('INTERPRETER_PYTHON', 'interpreter_python', 'PYTHON_INTERPRETER', text, 'auto'),

  /** Unset, all hosts run at once. */
  forks: optional(...names('forks'), integer(1)),
  strategy: setting(...names('strategy'), strategy, 'linear'),
  forceHandlers: setting(...names('force_handlers'), flag, 'no'),
  anyErrorsFatal: setting(...names('any_errors_fatal', ''), flag, 'no'),
  errorOnMissingHandler: setting(...names('error_on_missing_handler', ''), flag, 'yes'),
  taskTimeout: setting(...names('task_timeout', ''), integer(0), '0'),
  pollInterval: setting(...names('poll_interval'), integer(0), '15'),
  noLog: setting(...names('no_log'), flag, 'no'),
  tagsRun: setting('TAGS_RUN', 'tags.run', 'RUN_TAGS', list, ''),
  tagsSkip: setting('TAGS_SKIP', 'tags.skip', 'SKIP_TAGS', list, ''),
  lock: setting('DEPLOYCTL_LOCK', 'deployctl.lock', 'DEPLOYCTL_LOCK', flag, 'no'),
  moduleName: setting('DEFAULT_MODULE_NAME', 'module_name', '', text, 'command'),
  moduleArgs: setting(...names('module_args'), text, ''),

  gathering: setting(...names('gathering'), oneOf('implicit', 'explicit', 'smart'), 'implicit'),
  factCaching: setting('CACHE_PLUGIN', 'fact_caching', 'CACHE_PLUGIN', pluginName, 'memory'),
  factCachingConnection: optional('CACHE_PLUGIN_CONNECTION', 'fact_caching_connection', 'CACHE_PLUGIN_CONNECTION', path),
  factCachingPrefix: setting('CACHE_PLUGIN_PREFIX', 'fact_caching_prefix', 'CACHE_PLUGIN_PREFIX', text, ''),
  factCachingTimeout: setting('CACHE_PLUGIN_TIMEOUT', 'fact_caching_timeout', 'CACHE_PLUGIN_TIMEOUT', integer(0), '86400'),
  injectFactsAsVars: setting('INJECT_FACTS_AS_VARS', 'inject_facts_as_vars', 'INJECT_FACT_VARS', flag, 'yes'),
  hashBehaviour: setting(...names('hash_behaviour'), oneOf('replace', 'merge'), 'replace'),
  privateRoleVars: setting(...names('private_role_vars'), flag, 'no'),

  jinja2Extensions: setting(...names('jinja2_extensions'), list, ''),
  /** Matters only under the classic rules; later ones always keep types. */
  jinja2Native: setting(...names('jinja2_native'), flag, 'no'),
  allowBrokenConditionals: setting(...names('allow_broken_conditionals', ''), flag, 'no'),
  ansibleManaged: setting('DEFAULT_MANAGED_STR', 'ansible_managed', '', text, 'Ansible managed'),

  verbosity: setting(...names('verbosity'), integer(0), '0'),
  logPath: optional(...names('log_path'), path),
  diffAlways: setting('DIFF_ALWAYS', 'diff.always', 'DIFF_ALWAYS', flag, 'no'),
  diffContext: setting('DIFF_CONTEXT', 'diff.context', 'DIFF_CONTEXT', integer(0), '3'),
  displaySkippedHosts: setting(...names('display_skipped_hosts', ''), flag, 'yes'),
  displayOkHosts: setting(...names('display_ok_hosts', ''), flag, 'yes'),
  displayFailedStderr: setting(...names('display_failed_stderr', ''), flag, 'no'),
  stdoutCallback: setting(...names('stdout_callback'), pluginName, 'default'),
  callbacksEnabled: setting('CALLBACKS_ENABLED', 'callback_whitelist callbacks_enabled', 'CALLBACKS_ENABLED', list, ''),
  adHocCallbacks: setting('DEFAULT_LOAD_CALLBACK_PLUGINS', 'bin_ansible_callbacks', 'LOAD_CALLBACK_PLUGINS', flag, 'no'),
  callbackTimeout: setting('DEPLOYCTL_CALLBACK_TIMEOUT', 'deployctl.callback_timeout', 'DEPLOYCTL_CALLBACK_TIMEOUT', integer(1), '10'),
  secretArtifacts: setting('DEPLOYCTL_SECRET_ARTIFACTS', 'deployctl.secret_artifacts', 'DEPLOYCTL_SECRET_ARTIFACTS', flag, 'no'),
  showCustomStats: setting(...names('show_custom_stats', ''), flag, 'no'),
  noColor: setting('ANSIBLE_NOCOLOR', 'nocolor', 'NOCOLOR', flag, 'no'),
  forceColor: setting('ANSIBLE_FORCE_COLOR', 'force_color', 'FORCE_COLOR', flag, 'no'),

  askVaultPass: setting(...names('ask_vault_pass'), flag, 'no'),
  vaultPasswordFile: optional(...names('vault_password_file'), path),
  vaultIdentity: setting(...names('vault_identity'), text, 'default'),
  vaultIdentityList: setting(...names('vault_identity_list'), list, ''),
  vaultIdMatch: setting(...names('vault_id_match'), flag, 'no'),
  vaultEncryptIdentity: optional(...names('vault_encrypt_identity'), text),
  vaultEncryptSalt: optional(...names('vault_encrypt_salt', ''), text),
  editor: optional('EDITOR', 'editor', 'EDITOR', text),

  galaxyServer: setting('GALAXY_SERVER', 'galaxy.server', 'GALAXY_SERVER', text, 'https://galaxy.ansible.com'),
  galaxyServerList: setting('GALAXY_SERVER_LIST', 'galaxy.server_list', 'GALAXY_SERVER_LIST', list, ''),
  galaxyServerTimeout: setting('GALAXY_SERVER_TIMEOUT', 'galaxy.server_timeout', 'GALAXY_SERVER_TIMEOUT', integer(1), '60'),
};
