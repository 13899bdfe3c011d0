import type { Observer } from '../../host/contract.ts';
import type { PlainObject } from '../../values/plain.ts';
import { defineModule, ModuleFailure } from '../contract.ts';
import { ask, hasProgram } from '../system/programs.ts';
import { isUnpacked, listPackages } from './apt/dpkg.ts';

type Installed = PlainObject & { readonly name: string };

async function debianPackages(host: Observer): Promise<Installed[]> {
  const [present, packages] = await Promise.all([
    hasProgram(host, 'dpkg-query'),
    listPackages(host).catch((error: unknown) => error as Error),
  ]);
  if (!present) return [];
  if (packages instanceof Error) throw packages;
  return packages.filter(isUnpacked).map(({ name, architecture: arch, version, section: category, foreign }) => {
    return { name: foreign ? `${name}:${arch}` : name, version, arch, category, origin: '', source: 'apt' };
  });
}

async function rpmPackages(host: Observer): Promise<Installed[]> {
  const { stdout } = await ask(host, ['rpm', '-qa', '--qf', '%{NAME} %{VERSION} %{RELEASE} %{EPOCH} %{ARCH}\\n']);
  return [...stdout.matchAll(/^(\S+) (\S+) (\S+) (\S+) (\S+)$/gm)].map(
    ([, name = '', version, release, epoch, arch]) => {
      return {
        name,
        version,
        release,
        epoch: epoch === '(none)' ? null : Number(epoch),
        arch: arch === '(none)' ? null : arch,
        source: 'rpm',
      };
    },
  );
}

async function alpinePackages(host: Observer): Promise<Installed[]> {
  const { stdout } = await ask(host, ['apk', 'info', '-v']);
  return [...stdout.matchAll(/^(\S+)-([^-]+)-([^-\n]+)$/gm)].map(([, name = '', version, release]) => ({
    name,
    version,
    release,
    source: 'apk',
  }));
}

async function archPackages(host: Observer): Promise<Installed[]> {
  const { stdout } = await ask(host, ['pacman', '-Q']);
  return [...stdout.matchAll(/^(\S+) (\S+)$/gm)].map(([, name = '', version]) => ({ name, version, source: 'pacman' }));
}

const LISTERS = {
  ...{ apt: debianPackages, apk: alpinePackages, pacman: archPackages },
  ...{ rpm: rpmPackages, dnf: rpmPackages, dnf5: rpmPackages, yum: rpmPackages, zypper: rpmPackages },
};
const MANAGERS = Object.keys(LISTERS) as (keyof typeof LISTERS)[];

export default defineModule({
  name: 'ansible.builtin.package_facts',
  summary: 'Gathers the installed packages into `ansible_facts.packages`.',
  notes: ['The `origin` of a Debian package is always empty.'],
  parameters: {
    manager: {
      type: 'list',
      elements: 'str',
      default: ['auto'],
      description: `Which to ask: auto, ${MANAGERS.join(', ')}.`,
    },
    strategy: {
      type: 'str',
      default: 'first',
      choices: ['first', 'all'],
      description: 'Stop at the first that has packages, or ask all.',
    },
  },
  returns: { ansible_facts: '`packages`: for each name, a list of the installed versions.' },
  async plan({ manager, strategy }, { host }) {
    const names = manager.flatMap((name) => (name.toLowerCase() === 'auto' ? MANAGERS : [name.toLowerCase()]));
    const unknown = names.filter((name) => !Object.hasOwn(LISTERS, name));
    if (unknown.length > 0) throw new ModuleFailure(`Unsupported package managers requested: ${unknown.join(', ')}`);
    const listers = new Set(names.map((name) => LISTERS[name as keyof typeof LISTERS]));
    const lists = (await Promise.all([...listers].map((list) => list(host)))).filter((list) => list.length > 0);
    if (lists.length === 0)
      throw new ModuleFailure(
        `Could not detect a supported package manager from the following list: ${manager.join(', ')}`,
      );
    const packages = new Map<string, Installed[]>();
    for (const one of lists.slice(0, strategy === 'first' ? 1 : undefined).flat())
      packages.set(one.name, [...(packages.get(one.name) ?? []), one]);
    return { result: { ansible_facts: { packages: Object.fromEntries(packages) } } };
  },
});
