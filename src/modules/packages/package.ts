import { str } from '../../values/python.ts';
import { planModule } from '../carry-out.ts';
import { defineModule, type Module, ModuleFailure } from '../contract.ts';
import { argumentsFor } from '../system/chosen-module.ts';
import { findPackageManager } from '../system/facts/package-manager.ts';
import apt from './apt/apt.ts';
import dnf from './dnf/dnf.ts';
import { apk, zypper } from './plain-managers.ts';

const MODULES = new Map<string, Module>(Object.entries({ apt, dnf, dnf4: dnf, dnf5: dnf, yum: dnf, zypper, apk }));

export default defineModule({
  name: 'ansible.builtin.package',
  summary: 'Installs and removes packages with the host’s own package manager.',
  notes: ['Other parameters go to `apt` or `dnf`. With zypper and apk, only `update_cache` does.'],
  parameters: {
    name: { type: 'raw', description: 'A package, or a list of them.' },
    state: { type: 'str', description: '`present`, `absent` or `latest`.' },
    use: { type: 'str', default: 'auto', description: `The package manager: auto, ${[...MODULES.keys()].join(', ')}.` },
  },
  openParameters: true,
  plansTogether: true,
  async plan({ use }, context) {
    const chosen = use === 'auto' ? await context.reachedVariable('ansible_package_use') : use;
    const manager = chosen ? str(chosen).replace(/.*\./, '') : await findPackageManager(context.host);
    const module = MODULES.get(manager);
    if (!module) {
      throw new ModuleFailure(
        `The package module cannot drive the package manager '${manager}'.`,
        {},
        'Use that package manager’s own module, or set `use`.',
      );
    }
    const given = await argumentsFor(module, [manager], context);
    return planModule(module, { ...context, givenArguments: given });
  },
});
