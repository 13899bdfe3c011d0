import { UserError } from '../../errors.ts';
import { checkVariableName } from '../../playbook/inheritance.ts';
import { parseBoolean } from '../../values/boolean.ts';
import { authored, positionOf } from '../../values/data.ts';
import { setTraced, traceEntry } from '../../values/origin.ts';
import { str } from '../../values/python.ts';
import type { Dict } from '../../values/value.ts';
import { defineModule } from '../contract.ts';

export default defineModule({
  name: 'ansible.builtin.set_fact',
  summary: 'Set variables of the host for the rest of the run',
  notes: ['Every other parameter is a variable to set. Its name may be a template.'],
  parameters: {
    cacheable: { type: 'bool', default: false, description: 'Also keep them as facts, in the fact cache.' },
  },
  returns: { ansible_facts: 'The variables that were set.' },
  openParameters: true,
  controllerOnly: true,
  async plan({ cacheable }, { givenArguments, writtenArguments, templar, templates }) {
    const values: Dict = new Map();
    for (const [key, value] of givenArguments) {
      if (key === 'cacheable') continue;
      const position = positionOf(writtenArguments, key);
      const name = writtenArguments.has(key) ? str(await templar.render(authored(String(key), position))) : String(key);
      checkVariableName(name, position);
      const isClassicBoolean = templates.classic && typeof value === 'string' && /^(true|false|yes|no)$/i.test(value);
      setTraced(
        values,
        name,
        isClassicBoolean ? (parseBoolean(value) ?? value) : traceEntry(givenArguments, key, value),
      );
    }
    if (values.size === 0) throw new UserError('set_fact needs at least one variable.');
    return { result: { ansible_facts: values }, effects: [{ kind: 'set-facts', values, cacheable }] };
  },
});
