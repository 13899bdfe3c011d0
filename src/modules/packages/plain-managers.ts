import type { Observer } from '../../host/contract.ts';
import { type Script, sh } from '../../transport/script.ts';
import { defineModule, type Module, ModuleFailure } from '../contract.ts';
import { programChange } from '../system/programs.ts';
import { commaSeparated } from './dnf/dnf-command.ts';

/** A package manager that only `package` drives, with the parameters that all of them share. */
interface Manager {
  /** Shell code that succeeds if the package is installed. */
  isInstalled(name: string): Script;
  /** Shell code that prints what is installed, with versions. */
  readonly list: Script;
  readonly refresh: readonly string[];
  readonly commands: Readonly<Record<'install' | 'upgrade' | 'remove', readonly string[]>>;
}

const ZYPPER = ['zypper', '--non-interactive', '--quiet'];

function packageModule(name: string, manager: Manager): Module {
  const list = async (host: Observer): Promise<string> =>
    (await host.query(sh`${manager.list} | sort`)).stdout.toString();
  return defineModule({
    name: `ansible.builtin.package (${name})`,
    summary: `Installs and removes packages with ${name}.`,
    parameters: {
      name: { type: 'list', elements: 'str', default: [], aliases: ['pkg'], description: 'The packages.' },
      state: {
        type: 'str',
        default: 'present',
        choices: ['absent', 'installed', 'latest', 'present', 'removed'],
        description: 'Their state.',
      },
      update_cache: { type: 'bool', default: false, description: 'Refresh the repositories first.' },
    },
    async plan({ name: given, state, update_cache }, { host }) {
      const names = commaSeparated(given);
      if (names.some((one) => !/^\w/.test(one)))
        throw new ModuleFailure(`Only plain package names can be given to ${name}.`);
      const [before, ...installed] = await Promise.all([
        list(host),
        ...names.map(async (one) => (await host.query(manager.isInstalled(one))).status === 0),
      ]);
      const present = names.filter((_, index) => installed[index]);
      const missing = names.filter((one) => !present.includes(one));
      const work =
        state === 'absent' || state === 'removed'
          ? { remove: present }
          : { install: missing, upgrade: state === 'latest' ? present : [] };
      const steps = Object.entries(work).flatMap(([action, packages]) => {
        const argv = [...manager.commands[action as keyof Manager['commands']], ...packages];
        return packages.length > 0 ? [programChange({ summary: `${action} ${packages.join(' ')}`, argv })] : [];
      });
      const refresh = update_cache
        ? [programChange({ summary: 'refresh the repositories', argv: manager.refresh })]
        : [];
      return {
        changes: [...refresh, ...steps],
        result: async ({ applied }) => ({ changed: steps.length > 0 && (!applied || (await list(host)) !== before) }),
      };
    },
  });
}

export const zypper = packageModule('zypper', {
  isInstalled: (name) => sh`rpm -q ${name} || rpm -q --whatprovides ${name}`,
  list: sh`rpm -qa`,
  refresh: [...ZYPPER, 'refresh'],
  commands: {
    install: [...ZYPPER, 'install', '--auto-agree-with-licenses', '--no-recommends'],
    upgrade: [...ZYPPER, 'update', '--auto-agree-with-licenses', '--no-recommends'],
    remove: [...ZYPPER, 'remove'],
  },
});

export const apk = packageModule('apk', {
  isInstalled: (name) => sh`apk info --installed ${name}`,
  list: sh`apk info -v`,
  refresh: ['apk', 'update'],
  commands: { install: ['apk', 'add'], upgrade: ['apk', 'add', '--upgrade'], remove: ['apk', 'del', '--purge'] },
});
