import { defineModule, ModuleFailure } from '../../contract.ts';
import { programChange } from '../../system/programs.ts';
import { findPackage, listPackages } from './dpkg.ts';

export default defineModule({
  name: 'ansible.builtin.dpkg_selections',
  summary: 'Sets what dpkg is to do with a package, such as holding it.',
  parameters: {
    name: { type: 'str', required: true, description: 'A package that dpkg knows.' },
    selection: {
      type: 'str',
      required: true,
      choices: ['install', 'hold', 'deinstall', 'purge'],
      description: 'Its selection.',
    },
  },
  returns: { before: 'The selection that it had.', after: 'The one that it has now.' },
  plansTogether: true,
  returnsNoDiff: true,
  async plan({ name, selection: after }, { host }) {
    const before = findPackage(await listPackages(host), name)?.selection;
    if (before === undefined)
      throw new ModuleFailure(`Failed to find package '${name}' to perform selection '${after}'.`);
    const change = programChange({
      summary: `select ${after} for ${name}`,
      argv: ['dpkg', '--set-selections'],
      stdin: Buffer.from(`${name} ${after}\n`),
      states: { subject: name, before, after },
    });
    return { changes: before === after ? [] : [change], result: { before, after } };
  },
});
