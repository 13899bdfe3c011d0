import { asWritten } from '../../playbook/written-text.ts';
import type { Data, DataMap } from '../../values/data.ts';
import { str, truthy } from '../../values/python.ts';
import { type Dict, isDict } from '../../values/value.ts';
import { defineModule } from '../contract.ts';
import { specErrors } from './argument-spec.ts';

/** Descriptions and defaults document a spec. They may hold braces that are no template, or one that cannot render. */
function withoutDocumentation(options: Data): Data {
  if (!(options instanceof Map)) return options;
  const stripped = (spec: DataMap): DataMap =>
    new Map(
      [...spec]
        .filter(([key]) => key !== 'description' && key !== 'default')
        .map(([key, data]) => [key, key === 'options' ? withoutDocumentation(data) : data]),
    );
  return new Map([...options].map(([name, spec]) => [name, spec instanceof Map ? stripped(spec) : spec]));
}

export default defineModule({
  name: 'ansible.builtin.validate_argument_spec',
  summary: 'Check variables against an argument spec',
  notes: ['A role that has `meta/argument_specs.yml` starts with this task.'],
  parameters: {
    argument_spec: { type: 'raw', required: true, description: 'The options, as in an argument spec.' },
    provided_arguments: { type: 'dict', description: "Values to check besides the task's variables." },
    validate_args_context: { type: 'dict', description: 'Returned as given, to say what was checked.' },
  },
  returns: { argument_errors: 'What is wrong.', argument_spec_data: 'The spec, after a failure.' },
  unrendered: ['argument_spec'],
  controllerOnly: true,
  async plan(args, { writtenArguments, templar, templates }) {
    const written = writtenArguments.get('argument_spec') ?? args.argument_spec;
    const options = await templar.render(withoutDocumentation(written));
    if (!isDict(options)) return { result: { failed: true, msg: 'argument_spec must be a mapping.' } };
    const given: Dict = new Map(args.provided_arguments);
    for (const [name, spec] of options) {
      const value = given.has(name) ? given.get(name) : await templar.variable(String(name));
      if (value === undefined) continue;
      given.set(name, value);
      if (value !== null && isDict(spec) && truthy(spec.get('no_log') ?? false)) templates.markSecret(str(value));
    }
    const errors = specErrors(options, given);
    const context = { validate_args_context: args.validate_args_context ?? {} };
    if (errors.length === 0) return { result: { ...context, msg: 'The arg spec validation passed' } };
    return {
      result: {
        ...context,
        failed: true,
        argument_errors: errors,
        argument_spec_data: written instanceof Map ? asWritten(written) : options,
        msg: `Validation of arguments failed:\n${errors.join('\n')}`,
      },
    };
  },
});
