import { positionOf, TemplateText } from '../../values/data.ts';
import { getTraced, originOf, SECRET, type Traced, tracedMap, untraced } from '../../values/origin.ts';
import { str } from '../../values/python.ts';
import { type Dict, UndefinedError, type Value } from '../../values/value.ts';
import { defineModule, type ModuleContext } from '../contract.ts';

async function showVariable({ writtenArguments, givenArguments, templar, templates }: ModuleContext): Promise<Dict> {
  const given = getTraced(writtenArguments, 'var') ?? getTraced(givenArguments, 'var') ?? null;
  const written = untraced(given);
  const name = written instanceof TemplateText ? await templar.trace(given) : (given as Traced);
  // A secret's value stands here where braces were written around its name.
  const showing = (value: Value): Dict => tracedMap([[str(untraced(name)), value]], originOf(name) & SECRET);
  try {
    return showing(await templar.evaluate(given, positionOf(writtenArguments, 'var')));
  } catch (error) {
    if (!(error instanceof UndefinedError)) throw error;
    return showing(templates.classic ? 'VARIABLE IS NOT DEFINED!' : `<< error 1 - ${error.message} >>`);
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
    const result: Dict = args.var === undefined ? new Map([['msg', message]]) : await showVariable(context);
    // To show `ansible_facts` is not to return them.
    return { result, shown: true, effects: [] };
  },
});
