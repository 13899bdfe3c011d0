import { UserError } from '../errors.ts';
import type { Lookup, PluginSource } from '../template/contract.ts';
import { parseBoolean } from '../values/boolean.ts';
import { str } from '../values/python.ts';
import { tuple } from '../values/value.ts';
import type { Settings } from './settings.ts';

const OPTIONS = ['on_missing', 'show_origin'];

/** The `config` lookup, for the settings that deployctl has. */
export function configLookup(settings: Settings): PluginSource {
  const config: Lookup = (terms, named, { environment }) => {
    for (const option of named.keys()) {
      if (!OPTIONS.includes(option)) throw new UserError(`The config lookup's option '${option}' is not supported.`);
    }
    const onMissing = str(named.get('on_missing') ?? 'error');
    if (!['error', 'warn', 'skip'].includes(onMissing)) throw new UserError('on_missing must be error, warn or skip.');
    return terms.flatMap((term) => {
      const found = settings.byName(str(term));
      if (found) return [parseBoolean(named.get('show_origin')) ? tuple([found.value, found.origin]) : found.value];
      const message = `The config lookup knows no setting called ${str(term)}.`;
      if (onMissing === 'error') throw new UserError(message);
      if (onMissing === 'warn') environment.warn(message);
      return [];
    });
  };
  return { lookup: (name) => (/^(ansible\.(builtin|legacy)\.)?config$/.test(name) ? config : undefined) };
}
