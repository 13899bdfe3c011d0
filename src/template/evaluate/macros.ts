import { step } from '../../controller/suspension.ts';
import { UserError } from '../../errors.ts';
import { type Traced, tracedList, tracedMap } from '../../values/origin.ts';
import { Tuple, tuple, Undefined, type Value } from '../../values/value.ts';
import { TemplateObject } from '../objects.ts';
import { TemplateSyntaxError } from '../syntax/lexer.ts';
import { type Body, type Expression, mentions, type Node } from '../syntax/tree.ts';
import { deeper } from './depth.ts';
import type { Evaluate, Execute, Frame } from './frame.ts';

interface Definition {
  readonly name: string;
  readonly parameters: readonly string[];
  readonly defaults: ReadonlyMap<string, Evaluate>;
  readonly body: Execute;
  /** Which of `varargs`, `kwargs` and `caller` the body uses. Only then may a call pass them. */
  readonly specials: ReadonlySet<string>;
}

class Macro extends TemplateObject {
  readonly typeName = 'Macro';

  constructor(
    private readonly definition: Definition,
    private readonly home: Frame,
  ) {
    super();
  }

  override attribute(name: string): Value | undefined {
    if (name === 'name') return this.definition.name;
    return name === 'arguments' ? tuple(this.definition.parameters) : undefined;
  }

  override callTraced(positional: Traced[], named: Map<string, Traced>): Traced {
    const frame = step(() => this.home.child());
    step(() => {
      const surplus = new Map(named);
      this.bindParameters(frame, positional, surplus);
      this.bindSpecials(frame, positional.slice(this.definition.parameters.length), surplus);
    });
    return deeper(() => frame.capture(this.definition.body));
  }

  private bindParameters(frame: Frame, positional: Traced[], named: Map<string, Traced>): void {
    this.definition.parameters.forEach((parameter, index) => {
      let value = positional[index];
      if (value === undefined) {
        value = named.has(parameter) ? named.get(parameter) : this.definition.defaults.get(parameter)?.(frame);
        named.delete(parameter);
      }
      frame.locals.set(
        parameter,
        value === undefined ? new Undefined(`parameter '${parameter}' was not provided`) : value,
      );
    });
  }

  private bindSpecials(frame: Frame, positional: Traced[], named: Map<string, Traced>): void {
    const { name, parameters, specials } = this.definition;
    if (specials.has('caller')) {
      frame.locals.set(
        'caller',
        named.get('caller') ?? new Undefined(`macro '${name}' was not called with {% call %}`),
      );
      named.delete('caller');
    }
    const [unknown] = named.keys();
    if (specials.has('kwargs')) frame.locals.set('kwargs', tracedMap(named));
    else if (unknown !== undefined) throw new UserError(`macro '${name}' takes no keyword argument '${unknown}'`);
    if (specials.has('varargs')) frame.locals.set('varargs', tracedList(positional, new Tuple()));
    else if (positional.length > 0)
      throw new UserError(`macro '${name}' takes not more than ${parameters.length} argument(s)`);
  }
}

/** The name that a node declares, such as a macro's parameter or an import's alias. */
export function declaredName(node: Expression): string {
  if (node.typename !== 'Symbol') throw new TemplateSyntaxError('expected a name', node);
  return node.value;
}

export function compileMacro(
  name: string,
  { args, body }: Node<'Macro' | 'Caller'>,
  compile: (node: Expression) => Evaluate,
  compileBody: (body: Body) => Execute,
): Evaluate {
  if (args.spread || args.spreadNamed) {
    throw new TemplateSyntaxError('a macro declares no * or ** parameter', args, 'Use varargs and kwargs in its body.');
  }
  const defaults = new Map(args.named.map((parameter) => [parameter.name, compile(parameter.value)]));
  const parameters = [...args.positional.map(declaredName), ...defaults.keys()];
  const used = ['varargs', 'kwargs', 'caller'].filter((each) => !parameters.includes(each) && mentions(body, each));
  const definition = { name, parameters, defaults, body: compileBody(body), specials: new Set(used) };
  return (frame) => new Macro(definition, frame);
}
