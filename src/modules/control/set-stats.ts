import { UserError } from '../../errors.ts';
import { checkVariableName } from '../../playbook/inheritance.ts';
import { authored, positionOf } from '../../values/data.ts';
import { setTraced, traceEntries } from '../../values/origin.ts';
import { dictFromPlain } from '../../values/plain.ts';
import { str, truthy } from '../../values/python.ts';
import { type Dict, isDict } from '../../values/value.ts';
import { defineModule, type Effect } from '../contract.ts';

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
    data: { type: 'dict', required: true, description: 'The values by name. A name may be a template.' },
    per_host: { type: 'bool', default: false, description: 'Keep them for the host, not for the whole run.' },
    aggregate: { type: 'bool', default: true, description: 'Add to the earlier values, rather than replace them.' },
  },
  returns: { ansible_stats: 'The three parameters.' },
  controllerOnly: true,
  async plan({ data, per_host, aggregate }, { writtenArguments, templar }) {
    const written = writtenArguments.get('data');
    const position = positionOf(writtenArguments, 'data');
    const values: Dict = new Map();
    for (const [key, value] of traceEntries(data)) {
      const isWritten = written instanceof Map && written.has(key);
      const name = isWritten ? str(await templar.render(authored(String(key), position))) : String(key);
      checkVariableName(name, position);
      setTraced(values, name, value);
    }
    const statistics = dictFromPlain({ data: values, per_host, aggregate });
    return { result: { ansible_stats: statistics }, effects: [statisticsEffect(statistics)] };
  },
});
