import { step } from '../controller/suspension.ts';
import { UserError } from '../errors.ts';
import type { Lookup, PluginSource } from '../template/contract.ts';
import { parseBoolean } from '../values/boolean.ts';
import { str } from '../values/python.ts';
import { tuple, type Value } from '../values/value.ts';
import type { Settings } from './settings.ts';
import { ANSIBLE_FORKS } from './settings-table.ts';

const OPTIONS = ['on_missing', 'show_origin'];
const hint = 'With Ansible installed, it is asked for the settings that deployctl does not have.';

/** The `config` lookup. The settings that deployctl lacks, and those of plugins, are asked of `python`. */
export function configLookup(settings: Settings, python: PluginSource): PluginSource {
  const config: Lookup = (terms, named, context) => {
    const askAnsible = (asked: Value[]): Value[] | undefined =>
      step(() => python.lookup?.('ansible.builtin.config'))?.(asked, named, context);
    const option = [...named.keys()].find((name) => !OPTIONS.includes(name));
    if (option !== undefined) {
      const answer = askAnsible(terms);
      if (!answer) throw new UserError(`The config lookup's option '${option}' needs Ansible.`, { hint });
      return answer;
    }
    const onMissing = str(named.get('on_missing') ?? 'error');
    if (!['error', 'warn', 'skip'].includes(onMissing)) throw new UserError('on_missing must be error, warn or skip.');
    return terms.flatMap((term) => {
      const found = settings.byName(str(term));
      if (found) {
        const value = found.value ?? (term === 'DEFAULT_FORKS' ? BigInt(ANSIBLE_FORKS) : null);
        return [parseBoolean(named.get('show_origin')) ? tuple([value, found.origin]) : value];
      }
      const answer = askAnsible([term]);
      if (answer) return answer;
      const message = `The config lookup knows no setting called ${str(term)}.`;
      if (onMissing === 'error') throw new UserError(message, { hint });
      if (onMissing === 'warn') context.environment.warn(message);
      return [];
    });
  };
  return { lookup: (name) => (/^(ansible\.(builtin|legacy)\.)?config$/.test(name) ? config : undefined) };
}
