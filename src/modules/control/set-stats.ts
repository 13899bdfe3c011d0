import { UserError } from '../../errors.ts';
import { checkVariableName } from '../../playbook/inheritance.ts';
import { parseBoolean } from '../../values/boolean.ts';
import { authored, positionOf } from '../../values/data.ts';
import { setTraced, traceEntries } from '../../values/origin.ts';
import { dictFromPlain } from '../../values/plain.ts';
import { str, truthy } from '../../values/python.ts';
import { type Dict, isDict } from '../../values/value.ts';
import { defineModule, type Effect, ModuleFailure } from '../contract.ts';
import { convert } from '../convert.ts';

/** What the return value `ansible_stats` asks for. */
export function statisticsEffect(statistics: Dict): Effect {
  const data = statistics.get('data') ?? new Map();
  if (!isDict(data)) throw new UserError("The 'data' of ansible_stats must be a mapping.");
  const [perHost, aggregates] = [statistics.get('per_host') ?? false, statistics.get('aggregate') ?? true];
  return { kind: 'set-stats', variables: data, perHost: truthy(perHost), aggregates: truthy(aggregates) };
}

export default defineModule({
  name: 'ansible.builtin.set_stats',
  summary: 'Keep figures of your own for the end of the run',
  notes: ['They go to callback plugins and JSON output, and below the recap with the `show_custom_stats` setting.'],
  parameters: {
    data: { type: 'raw', required: true, description: 'A mapping of the values by name. A name may be a template.' },
    per_host: { type: 'raw', default: false, description: 'Keep them for the host, not for the whole run.' },
    aggregate: { type: 'raw', default: true, description: 'Add to the earlier values, rather than replace them.' },
  },
  returns: { ansible_stats: 'The three parameters.' },
  controllerOnly: true,
  async plan(args, { writtenArguments, templar, warn }) {
    const data = typeof args.data === 'string' ? convert(args.data, 'dict', "The parameter 'data'") : args.data;
    if (!isDict(data)) throw new ModuleFailure("The 'data' option needs to be a dictionary/hash");
    const flag = (name: 'per_host' | 'aggregate'): boolean => {
      const value = parseBoolean(args[name]);
      if (value === undefined) warn(`'${name}' is neither true nor false, and counts as false.`);
      return value ?? false;
    };
    const written = writtenArguments.get('data');
    const position = positionOf(writtenArguments, 'data');
    const values: Dict = new Map();
    for (const [key, value] of traceEntries(data)) {
      const isWritten = written instanceof Map && written.has(key);
      const name = isWritten ? str(await templar.render(authored(String(key), position))) : String(key);
      checkVariableName(name, position);
      setTraced(values, name, value);
    }
    const statistics = dictFromPlain({ data: values, per_host: flag('per_host'), aggregate: flag('aggregate') });
    return { result: { ansible_stats: statistics }, effects: [statisticsEffect(statistics)] };
  },
});
