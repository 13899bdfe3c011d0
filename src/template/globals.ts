import { UserError } from '../errors.ts';
import { asInteger, asText, bindArguments } from '../values/callable.ts';
import { DateTime } from '../values/datetime.ts';
import { str, truthy } from '../values/python.ts';
import { noteAccess } from '../values/suspension.ts';
import { Undefined, type Value } from '../values/value.ts';
import type { CallContext, NamedArguments } from './contract.ts';
import { updateDict } from './methods/dict.ts';
import { Builtin, Namespace, Range, TemplateObject } from './objects.ts';
import type { Rules } from './rules.ts';

export interface GlobalContext extends CallContext {
  readonly rules: Rules;
  callLookup(positional: Value[], named: NamedArguments): Value;
}

class Cycler extends TemplateObject {
  readonly typeName = 'Cycler';
  private index = 0;

  constructor(private readonly choices: readonly Value[]) {
    super();
    if (choices.length === 0) throw new UserError('cycler() needs at least one item');
  }

  override attribute(name: string): Value | undefined {
    if (name === 'current') return this.choices[this.index % this.choices.length];
    if (name === 'next') return new Builtin(name, () => this.choices[this.index++ % this.choices.length] ?? null);
    if (name !== 'reset') return undefined;
    return new Builtin(name, () => {
      this.index = 0;
      return null;
    });
  }
}

function range(positional: Value[], named: NamedArguments): Value {
  const [first, second, step = 1n, ...rest] = positional.map((bound) => asInteger(bound, 'each argument of range()'));
  if (first === undefined || rest.length > 0 || named.size > 0)
    throw new UserError('range() takes one to three integers');
  return second === undefined ? new Range(0n, first, step) : new Range(first, second, step);
}

function joiner(positional: Value[], named: NamedArguments): Value {
  const { sep } = bindArguments({ sep: ', ' }, positional, named);
  let calls = 0;
  return new Builtin('joiner', () => (calls++ === 0 ? '' : sep));
}

function now(positional: Value[], named: NamedArguments): Value {
  const { utc, fmt } = bindArguments({ utc: false, fmt: null }, positional, named);
  noteAccess('read');
  const moment = DateTime.now(truthy(utc));
  return truthy(fmt) ? moment.strftime(asText(fmt, 'fmt')) : moment;
}

function undef(positional: Value[], named: NamedArguments): Value {
  const { hint } = bindArguments({ hint: null }, positional, named);
  return new Undefined(truthy(hint) ? str(hint) : 'Mandatory variable has not been overridden');
}

type Global = (positional: Value[], named: NamedArguments, context: GlobalContext) => Value;

const query: Global = (positional, named, context) =>
  context.callLookup(positional, new Map(named).set('wantlist', true));

const FUNCTIONS = new Map<string, Global>(
  Object.entries({
    range,
    joiner,
    now,
    undef,
    query,
    q: query,
    lookup: (positional, named, context) => context.callLookup(positional, named),
    dict: (positional, named) => updateDict(new Map(), positional, named),
    namespace: (positional, named) => new Namespace(updateDict(new Map(), positional, named), 'Namespace'),
    cycler: (positional) => new Cycler(positional),
  } satisfies Record<string, Global>),
);

export const LOOKUP_FUNCTIONS: ReadonlySet<string> = new Set(['lookup', 'query', 'q']);

export function isGlobal(name: string): boolean {
  return name === 'omit' || name === 'vars' || FUNCTIONS.has(name);
}

/** A name that every template knows, unless a variable hides it. */
export function findGlobal(name: string, context: GlobalContext): Value | undefined {
  if (name === 'omit') return context.rules.omit;
  if (name === 'vars') return context.view();
  const call = FUNCTIONS.get(name);
  return call && new Builtin(name, (positional, named) => call(positional, named, context));
}
