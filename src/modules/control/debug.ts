import { positionOf, TemplateText } from '../../values/data.ts';
import { getTraced, untraced } from '../../values/origin.ts';
import { str } from '../../values/python.ts';
import { type Key, UndefinedError, type Value } from '../../values/value.ts';
import { defineModule, type ModuleContext } from '../contract.ts';

async function showVariable({
  writtenArguments,
  givenArguments,
  templar,
  templates,
}: ModuleContext): Promise<[Key, Value]> {
  const given = getTraced(writtenArguments, 'var') ?? getTraced(givenArguments, 'var') ?? null;
  const written = untraced(given);
  const name = str(written instanceof TemplateText ? await templar.render(written) : (written as Value));
  try {
    return [name, await templar.evaluate(given, positionOf(writtenArguments, 'var'))];
  } catch (error) {
    if (!(error instanceof UndefinedError)) throw error;
    return [name, templates.classic ? 'VARIABLE IS NOT DEFINED!' : `<< error 1 - ${error.message} >>`];
  }
}

export default defineModule({
  name: 'ansible.builtin.debug',
  summary: 'Show a message or a variable',
  parameters: {
    msg: { type: 'raw', description: 'What to show. The default is `Hello world!`.' },
    var: { type: 'raw', description: 'An expression to show, written without braces.' },
    verbosity: { type: 'int', default: 0, description: 'Skip the task unless there are this many `-v`.' },
  },
  mutuallyExclusive: [['msg', 'var']],
  unrendered: ['var'],
  controllerOnly: true,
  async plan(args, context) {
    if (args.verbosity > context.verbosity)
      return { result: { skipped: true, skipped_reason: 'Verbosity threshold not met.' } };
    const message = context.givenArguments.has('msg') ? (args.msg ?? null) : 'Hello world!';
    return { result: new Map([args.var === undefined ? ['msg', message] : await showVariable(context)]), shown: true };
  },
});
