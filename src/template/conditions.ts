import { type Position, UserError } from '../errors.ts';
import { type Data, TemplateText } from '../values/data.ts';
import { COMPOSED, type Origin, originOf, TRUSTED, type Traced, traced, untraced } from '../values/origin.ts';
import { defined, truthy, typeName } from '../values/python.ts';
import type { Source } from './compile.ts';
import { unblank } from './objects.ts';
import type { Scope } from './scope.ts';

const WHOLE_TEMPLATE = /^\s*\{[{%].*[}%]\}\s*$/s;

type BareKind = 'expression' | 'condition';

function notAuthored(kind: BareKind): UserError {
  return new UserError(`This ${kind} is not text from your own files, so it is not evaluated`, {
    hint: `Write the ${kind} itself, with variables named inside it and no {{ }} around them.`,
  });
}

/** An expression that was written with `{{ }}`: what that gives is evaluated in turn, if the user wrote all of it. */
function evaluateTemplated(scope: Scope, kind: BareKind, template: TemplateText, secrecy: Origin): Traced {
  const { source: text, position: origin } = template;
  const bare: Source = { kind, text, origin };
  const splices = kind === 'expression' || scope.rules.splicesConditions;
  const isWhole = WHOLE_TEMPLATE.test(text);
  // Templates inside a condition's strings are rendered as values, so that what they give is never parsed.
  if (kind === 'condition' && !isWhole && (!splices || scope.parses(bare))) return scope.run(bare);
  const rendered = scope.renderNow(traced(template, secrecy));
  const result = untraced(rendered);
  if (typeof result !== 'string' || (splices && result === '')) return rendered;
  if (!(originOf(rendered) & (splices ? COMPOSED : TRUSTED))) throw notAuthored(kind);
  if (!scope.environment.classic && !(originOf(rendered) & TRUSTED))
    scope.environment.warn('This expression is put together from pieces. Ansible 2.20 would fail the task.', origin);
  return scope.run({ kind, text: result, origin });
}

/** The value of a bare expression, as `when` and `debug: var=` take. */
export function evaluateBare(scope: Scope, kind: BareKind, given: Traced<Data>, origin: Position | undefined): Traced {
  const data = untraced(given);
  if (data instanceof TemplateText)
    return evaluateTemplated(scope, kind, new TemplateText(data.source, data.position ?? origin), originOf(given));
  if (typeof data !== 'string') return scope.renderNow(given);
  if (!(originOf(given) & (kind === 'expression' || scope.rules.splicesConditions ? COMPOSED : TRUSTED)))
    throw notAuthored(kind);
  return scope.run({ kind, text: data, origin });
}

export function decideCondition(scope: Scope, condition: Traced<Data>, origin: Position | undefined): boolean {
  if (untraced(condition) === null || untraced(condition) === '') {
    if (scope.rules.splicesConditions) return true;
    throw new UserError('A condition must not be empty');
  }
  const value = defined(unblank(untraced(evaluateBare(scope, 'condition', condition, origin))));
  const { environment, rules } = scope;
  const warn = (message: string): void => environment.warn(message, origin);
  if (typeof value === 'boolean' || environment.classic || !environment.allowsBrokenConditions)
    return rules.decide(value, warn);
  warn(`This condition gave a value of type '${typeName(value)}', which counts as ${truthy(value)}.`);
  return truthy(value);
}
