import type { Value } from '../../../values/value.ts';
import { defineModule, ModuleFailure } from '../../contract.ts';
import { ask, flags } from '../programs.ts';

const COLON_SEPARATED = ['passwd', 'shadow', 'group', 'gshadow'];
const KEY_NOT_FOUND = 2;
const FAILURES: Readonly<Record<number, string>> = {
  1: 'Missing arguments, or database unknown.',
  [KEY_NOT_FOUND]: 'One or more supplied key could not be found in the database.',
  3: 'Enumeration not supported on this database.',
};

/** A key with several entries gets a list of them. */
function tabulate(output: string, separator: string | RegExp): Map<string, Value> {
  const entries = new Map<string, string[][]>();
  for (const line of output.split('\n').filter(Boolean)) {
    const [key = '', ...fields] = (typeof separator === 'string' ? line : line.trim()).split(separator);
    entries.set(key, [...(entries.get(key) ?? []), fields]);
  }
  return new Map([...entries].map(([key, found]) => [key, found.length === 1 ? found.flat() : found]));
}

export default defineModule({
  name: 'ansible.builtin.getent',
  summary: 'Reads a name service database into `ansible_facts.getent_DATABASE`.',
  parameters: {
    database: { type: 'str', required: true, description: 'Such as `passwd`, `group` or `hosts`.' },
    key: { type: 'str', description: 'The entry to read; all of them by default.' },
    service: { type: 'str', description: 'The service to ask, in place of those in nsswitch.conf.' },
    split: { type: 'str', description: 'What separates fields. It depends on the database by default.' },
    fail_key: { type: 'bool', default: true, description: 'Fail if `key` is missing.' },
  },
  returns: { ansible_facts: '`getent_DATABASE`: the fields of each entry, by its key.' },
  plansTogether: true,
  async plan({ database, key, service, split, fail_key }, { host }) {
    const keys = key === undefined ? [] : [key];
    const { status, stdout, stderr } = await ask(host, ['getent', ...flags({ '-s': service }), database, ...keys]);
    const fact = `getent_${database}`;
    if (status === 0) {
      const separator = split ?? (COLON_SEPARATED.includes(database) ? ':' : /\s+/);
      return { result: { ansible_facts: { [fact]: tabulate(stdout, separator) } } };
    }
    const msg = FAILURES[status] ?? `getent failed: ${stderr.trim()}`;
    if (status !== KEY_NOT_FOUND || fail_key) throw new ModuleFailure(msg);
    return { result: { msg, ansible_facts: { [fact]: new Map([[key ?? null, null]]) } } };
  },
});
