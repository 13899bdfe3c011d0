import type { Arguments, Parameters } from '../../contract.ts';

export const dnfParameters = {
  name: {
    type: 'list',
    elements: 'str',
    default: [],
    aliases: ['pkg'],
    description: 'Packages, what they provide, `@groups`, or `.rpm` files and addresses.',
  },
  state: {
    type: 'str',
    choices: ['absent', 'installed', 'latest', 'present', 'removed'],
    description: '`present` by default, or `absent` with `autoremove`.',
  },
  update_cache: {
    type: 'bool',
    default: false,
    aliases: ['expire-cache'],
    description: 'Fetch the repositories’ metadata afresh.',
  },
  update_only: {
    type: 'bool',
    default: false,
    description: 'Leave out packages that are not installed. dnf 4 upgrades the others under `present` too.',
  },
  security: { type: 'bool', default: false, description: 'Take only packages that are security updates.' },
  bugfix: { type: 'bool', default: false, description: 'Take only packages that are bug fixes.' },
  autoremove: { type: 'bool', default: false, description: 'Remove dependencies that nothing needs.' },
  allow_downgrade: {
    type: 'bool',
    default: false,
    description: 'Install a named version although a later one is installed.',
  },
  allowerasing: { type: 'bool', default: false, description: 'Remove packages that are in the way.' },
  best: { type: 'bool', description: 'Fail unless the latest version can be installed.' },
  nobest: { type: 'bool', description: 'The opposite of `best`.' },
  skip_broken: { type: 'bool', default: false, description: 'Leave out packages that cannot be installed.' },
  install_weak_deps: { type: 'bool', default: true, description: 'Install recommended packages too.' },
  exclude: { type: 'list', elements: 'str', default: [], description: 'Packages to leave alone.' },
  disable_excludes: { type: 'str', description: 'Ignore the configured exclusions: `all`, `main` or a repository.' },
  enablerepo: { type: 'list', elements: 'str', default: [], description: 'Repositories to use for this task.' },
  disablerepo: { type: 'list', elements: 'str', default: [], description: 'Repositories not to use for this task.' },
  enable_plugin: { type: 'list', elements: 'str', default: [], description: 'Plugins to use for this task.' },
  disable_plugin: { type: 'list', elements: 'str', default: [], description: 'Plugins not to use for this task.' },
  disable_gpg_check: { type: 'bool', default: false, description: 'Accept packages that are not signed.' },
  sslverify: { type: 'bool', default: true, description: 'Check the repositories’ certificates.' },
  validate_certs: { type: 'bool', default: true, description: 'Check the certificate of an address in `name`.' },
  cacheonly: { type: 'bool', default: false, description: 'Use only the metadata that the host has.' },
  conf_file: { type: 'str', description: 'The configuration file.' },
  installroot: { type: 'str', default: '/', description: 'The root to install under.' },
  releasever: { type: 'str', description: 'The release to take packages from.' },
  download_only: { type: 'bool', default: false, description: 'Download and do not install.' },
  download_dir: { type: 'str', description: 'Where to put such downloads.' },
  use_backend: {
    type: 'str',
    default: 'auto',
    choices: ['auto', 'dnf', 'dnf4', 'dnf5', 'yum', 'yum4'],
    description: 'The program to run.',
  },
  lock_timeout: { type: 'int', default: 30, description: 'Seconds to wait for another dnf to finish.' },
} as const satisfies Parameters;

export type DnfArguments = Arguments<typeof dnfParameters>;
