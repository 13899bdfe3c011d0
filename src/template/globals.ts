import { noteAccess } from '../controller/suspension.ts';
import { UserError } from '../errors.ts';
import { asInteger, asText, bindArguments } from '../values/callable.ts';
import { DateTime } from '../values/datetime.ts';
import { COMPOSED, markEntries, mix, setTraced, type Traced, untraced } from '../values/origin.ts';
import { str, truthy } from '../values/python.ts';
import { type Dict, Undefined, type Value } from '../values/value.ts';
import type { CallContext, NamedArguments } from './contract.ts';
import { updateDict } from './methods/dict.ts';
import { Builtin, Namespace, Range, TemplateObject, TracedBuiltin } from './objects.ts';
import type { Rules } from './rules.ts';
import { mixedOrigin } from './tracing.ts';

export interface GlobalContext extends CallContext {
  readonly rules: Rules;
  callLookup(positional: Traced[], named: Map<string, Traced>): Traced;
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
  noteAccess('chance');
  const moment = DateTime.now(truthy(utc));
  return truthy(fmt) ? moment.strftime(asText(fmt, 'fmt')) : moment;
}

function undef(positional: Value[], named: NamedArguments): Value {
  const { hint } = bindArguments({ hint: null }, positional, named);
  return new Undefined(truthy(hint) ? str(hint) : 'Mandatory variable has not been overridden');
}

type Global = (positional: Value[], named: NamedArguments) => Value;

/** `dict()` and `namespace()`. */
function mappingOf(positional: Traced[], named: Map<string, Traced>): Dict {
  const mapping = updateDict(new Map(), positional.map(untraced), new Map());
  const origin = mixedOrigin(positional);
  markEntries(mapping, origin, mix(origin, COMPOSED));
  for (const [name, value] of named) setTraced(mapping, name, value);
  return mapping;
}

type TracedGlobal = (positional: Traced[], named: Map<string, Traced>, context: GlobalContext) => Traced;

const query: TracedGlobal = (positional, named, context) =>
  context.callLookup(positional, new Map(named).set('wantlist', true));

const TRACED_FUNCTIONS = new Map<string, TracedGlobal>([
  ['query', query],
  ['q', query],
  ['lookup', (positional, named, context) => context.callLookup(positional, named)],
  ['dict', mappingOf],
  ['namespace', (positional, named) => new Namespace(mappingOf(positional, named), 'Namespace')],
]);

const FUNCTIONS = new Map<string, Global>(
  Object.entries({
    range,
    joiner,
    now,
    undef,
    cycler: (positional) => new Cycler(positional),
  } satisfies Record<string, Global>),
);

export const LOOKUP_FUNCTIONS: ReadonlySet<string> = new Set(['lookup', 'query', 'q']);

export function isGlobal(name: string): boolean {
  return name === 'omit' || name === 'vars' || FUNCTIONS.has(name) || TRACED_FUNCTIONS.has(name);
}

/** A name that every template knows, unless a variable hides it. */
export function findGlobal(name: string, context: GlobalContext): Value | undefined {
  if (name === 'omit') return context.rules.omit;
  if (name === 'vars') return context.view();
  const tracing = TRACED_FUNCTIONS.get(name);
  if (tracing) return new TracedBuiltin(name, (positional, named) => tracing(positional, named, context));
  const call = FUNCTIONS.get(name);
  return call && new Builtin(name, call);
}
