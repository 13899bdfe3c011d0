import type { Arguments, Parameters } from '../../contract.ts';

export const cacheRetryParameters = {
  update_cache_retries: { type: 'int', default: 5, description: 'How often to try updating the package lists.' },
  update_cache_retry_max_delay: { type: 'int', default: 12, description: 'The most seconds between those tries.' },
} as const satisfies Parameters;

export const aptParameters = {
  name: {
    type: 'list',
    elements: 'str',
    aliases: ['package', 'pkg'],
    description: 'Packages: `foo`, `foo=1.0`, `foo>=1.0`, with `*` in names and versions.',
  },
  state: {
    type: 'str',
    default: 'present',
    choices: ['absent', 'build-dep', 'fixed', 'latest', 'present'],
    description: '`build-dep` installs what the packages are built with, and `fixed` mends broken dependencies.',
  },
  deb: { type: 'path', description: 'Package files on the host, separated by commas, or the address of one.' },
  upgrade: {
    type: 'str',
    default: 'no',
    choices: ['dist', 'full', 'no', 'safe', 'yes'],
    description: 'Upgrade everything. `dist` and `full` may remove packages.',
  },
  update_cache: { type: 'bool', aliases: ['update-cache'], description: 'Update the package lists first.' },
  cache_valid_time: {
    type: 'int',
    default: 0,
    description: 'Update them only if they are older than this many seconds.',
  },
  ...cacheRetryParameters,
  default_release: { type: 'str', aliases: ['default-release'], description: 'The release to prefer.' },
  install_recommends: {
    type: 'bool',
    aliases: ['install-recommends'],
    description: 'Install recommended packages too.',
  },
  only_upgrade: { type: 'bool', default: false, description: 'Leave out packages that are not installed.' },
  purge: { type: 'bool', default: false, description: 'Remove configuration files too.' },
  autoremove: { type: 'bool', default: false, description: 'Remove dependencies that nothing needs.' },
  autoclean: { type: 'bool', default: false, description: 'Delete downloads that are out of date.' },
  clean: { type: 'bool', default: false, description: 'Delete all downloads.' },
  fail_on_autoremove: { type: 'bool', default: false, description: 'Fail rather than remove any package.' },
  force: { type: 'bool', default: false, description: 'Allow all that the three `allow_` parameters do.' },
  allow_unauthenticated: {
    type: 'bool',
    default: false,
    aliases: ['allow-unauthenticated'],
    description: 'Accept packages that are not signed.',
  },
  allow_downgrade: {
    type: 'bool',
    default: false,
    aliases: ['allow-downgrade', 'allow_downgrades', 'allow-downgrades'],
    description: 'Accept a lower version.',
  },
  allow_change_held_packages: { type: 'bool', default: false, description: 'Change packages that are on hold.' },
  dpkg_options: {
    type: 'str',
    default: 'force-confdef,force-confold',
    description: 'Options for dpkg, separated by commas.',
  },
  policy_rc_d: {
    type: 'int',
    description: 'The exit status of policy-rc.d meanwhile. 101 keeps services from starting.',
  },
  lock_timeout: { type: 'int', default: 60, description: 'Seconds to wait for another package manager to finish.' },
  force_apt_get: { type: 'bool', default: false, description: 'Use apt-get, not aptitude. That is always so.' },
  auto_install_module_deps: {
    type: 'bool',
    default: true,
    description: 'Install what the module needs, which is nothing.',
  },
} as const satisfies Parameters;

export type AptArguments = Arguments<typeof aptParameters>;
export type CacheRetries = Arguments<typeof cacheRetryParameters>;
