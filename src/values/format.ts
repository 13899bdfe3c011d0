import { UserError } from '../errors.ts';
import { asDict, asFloat, asInteger, wrongType } from './callable.ts';
import { characterOf, type FormatSpec, formatFloat, formatInteger, formatText, formatValue } from './format-spec.ts';
import { defined, escapeCharacter, repr, str, typeName } from './python.ts';
import { characterCount } from './text.ts';
import { PyObject, Tuple, type Value } from './value.ts';

const PERCENT_FIELD = /%(?:\(([^)]*)\))?([-+ #0]*)(\*|\d+)?(?:\.(\*|\d*))?[hlL]?(.?)/gs;

/** Python's `text % values`, where `values` is a tuple, a mapping or a single value. */
export function percentFormat(text: string, values: Value): string {
  const queue = values instanceof Tuple ? [...values] : [values];
  const next = (): Value => {
    const value = queue.shift();
    if (value === undefined) throw new UserError('not enough arguments for format string');
    return value;
  };
  const amount = (written: string): number => Number(written === '*' ? asInteger(next(), 'the value for *') : written);
  const result = text.replace(
    PERCENT_FIELD,
    (field, key: string | undefined, flags: string, width = '0', precision: string | undefined, type: string) => {
      if (field === '%%') return '%';
      const signedWidth = amount(width);
      const isLeft = flags.includes('-') || signedWidth < 0;
      const hasZeros = !isLeft && flags.includes('0') && !/[srac]/.test(type);
      const spec: FormatSpec = {
        type,
        ...(hasZeros ? { fill: '0', align: '=' } : { align: isLeft ? '<' : '>' }),
        sign: ['+', ' '].find((sign) => flags.includes(sign)),
        alternate: flags.includes('#'),
        width: Math.abs(signedWidth),
        precision: precision === undefined ? undefined : amount(precision),
      };
      return percentField(
        key === undefined ? next() : member(asDict(values, 'the value for a named field'), key),
        spec,
      );
    },
  );
  const mayGoUnused = values instanceof Map || (Array.isArray(values) && !(values instanceof Tuple));
  if (queue.length > 0 && !mayGoUnused) throw new UserError('not all arguments converted during string formatting');
  return result;
}

function percentField(value: Value, spec: FormatSpec): string {
  const { type } = spec;
  if (/[sra]/.test(type)) return formatText(convert(value, type), spec);
  if (/[eEfFgG]/.test(type)) return formatFloat(asFloat(value, `the value for %${type}`), spec);
  if (/[oxX]/.test(type)) return formatInteger(asInteger(value, `the value for %${type}`), spec);
  if (/[diu]/.test(type)) {
    const whole = typeof value === 'number' && Number.isFinite(value) ? BigInt(Math.trunc(value)) : value;
    return formatInteger(asInteger(whole, `the value for %${type}`), spec);
  }
  if (type !== 'c') throw new UserError(type ? `unsupported format character '${type}'` : 'incomplete format');
  const character = typeof value === 'bigint' ? characterOf(value) : value;
  if (typeof character === 'string' && characterCount(character) === 1) return formatText(character, spec);
  throw wrongType('the value for %c', 'an integer or one character', value);
}

function convert(value: Value, conversion: string): string {
  if (conversion === 's') return str(value);
  if (conversion === 'r') return repr(value);
  if (conversion === 'a') return repr(value).replace(/\P{ASCII}/gu, escapeCharacter);
  throw new UserError(`Unknown conversion specifier ${conversion}`);
}

const BRACE_FIELD =
  /\{\{|\}\}|\{([^{}!:.[]*)((?:\.[^{}!:.[]+|\[[^\]]+\])*)(?:!(.))?(?::((?:[^{}]|\{[^{}]*\})*))?\}|[{}]/g;

/** Python's `text.format(*positional, **named)`. */
export function braceFormat(text: string, positional: readonly Value[], named: ReadonlyMap<string, Value>): string {
  let automatic = 0;
  let isNumbered = false;

  function argument(name: string): Value {
    const index = name === '' ? automatic++ : /^\d+$/.test(name) ? Number(name) : undefined;
    isNumbered ||= name !== '' && index !== undefined;
    if (isNumbered && automatic > 0) throw new UserError('cannot mix automatic and manual field numbering');
    const value = index === undefined ? named.get(name) : positional[index];
    if (value === undefined) throw new UserError(`the format has no argument for {${index ?? name}}`);
    return value;
  }

  function expand(template: string): string {
    return template.replace(BRACE_FIELD, (field, name: string | undefined, path: string, conversion, spec = '') => {
      if (field === '{{' || field === '}}') return field.charAt(0);
      if (name === undefined) throw new UserError(`Single '${field}' encountered in format string`);
      let value = argument(name);
      for (const [, attribute, key = ''] of path.matchAll(/\.([^.[]+)|\[([^\]]+)\]/g)) {
        value = member(value, attribute ?? (/^\d+$/.test(key) ? BigInt(key) : key));
      }
      return formatValue(conversion ? convert(value, conversion) : value, expand(spec));
    });
  }

  return expand(text);
}

function member(owner: Value, key: string | bigint): Value {
  let found: Value | undefined;
  if (owner instanceof Map) found = owner.get(key);
  else if (owner instanceof PyObject) found = defined(owner).attribute?.(String(key));
  else if (typeof key === 'bigint' && (Array.isArray(owner) || typeof owner === 'string'))
    found = [...owner][Number(key)];
  if (found === undefined) throw new UserError(`the format asks for ${repr(key)}, which this ${typeName(owner)} lacks`);
  return found;
}
