import { entriesOf, tracedData, writtenAt } from '../../playbook/keywords.ts';
import type { Written } from '../../playbook/model.ts';
import { TemplateText, writtenText } from '../../values/data.ts';
import { originOf, untraced } from '../../values/origin.ts';
import { Exact } from '../../values/plain.ts';
import { defineModule, type ModuleContext } from '../contract.ts';

async function conditionsOf({ writtenArguments, givenArguments, templar }: ModuleContext): Promise<Written[]> {
  const written = writtenAt(writtenArguments, 'that') ??
    writtenAt(givenArguments, 'that') ?? { data: null, position: undefined };
  const { data } = written;
  // A lone variable may hold the list of conditions.
  const held =
    data instanceof TemplateText && /^\{\{[\s\w.]+\}\}$/.test(data.source) ? await templar.trace(data) : null;
  return entriesOf(
    Array.isArray(untraced(held)) ? { ...written, data: untraced(held), origin: originOf(held) } : written,
  );
}

async function firstUnmet(context: ModuleContext): Promise<Written | undefined> {
  for (const condition of await conditionsOf(context)) {
    if (!(await context.templar.condition(tracedData(condition), condition.position))) return condition;
  }
  return undefined;
}

export default defineModule({
  name: 'ansible.builtin.assert',
  summary: 'Fail unless conditions hold',
  parameters: {
    that: { type: 'raw', required: true, description: 'A condition or a list of them, written as for `when`.' },
    fail_msg: { type: 'raw', aliases: ['msg'], description: 'The message when one does not hold.' },
    success_msg: { type: 'raw', description: 'The message when all hold.' },
    quiet: { type: 'bool', default: false, description: 'Do not show the message of a success.' },
  },
  returns: { assertion: 'The condition that did not hold.', evaluated_to: 'What it gave.' },
  unrendered: ['that'],
  controllerOnly: true,
  async plan(args, context) {
    const unmet = await firstUnmet(context);
    if (!unmet) return { result: { msg: new Exact(args.success_msg ?? 'All assertions passed') }, shown: !args.quiet };
    const msg = new Exact(args.fail_msg ?? 'Assertion failed');
    return {
      result: { failed: true, evaluated_to: false, assertion: writtenText(unmet.data) ?? false, msg },
      shown: !args.quiet,
    };
  },
});
