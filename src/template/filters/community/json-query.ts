import { createRequire } from 'node:module';
import { messageOf, UserError } from '../../../errors.ts';
import { asText, REQUIRED } from '../../../values/callable.ts';
import type { Json } from '../../../values/plain.ts';
import { PyObject, Undefined, type Value } from '../../../values/value.ts';
import { define } from '../define.ts';

/**
 * Shows values to the JMESPath library as plain data, and finds them again in its result. That way a mapping keeps
 * its order and its keys' types, a number stays an int or a float, and only the entries that are asked for are read.
 */
class PlainView {
  private readonly originals = new Map<Json, Value>();

  show(value: Value): Json {
    const plain = this.convert(value);
    // A whole number that occurs as both an int and a float comes back as the int.
    if (typeof this.originals.get(plain) !== 'bigint') this.originals.set(plain, value);
    return plain;
  }

  restore(plain: Json | undefined): Value {
    if (plain === undefined || plain === null) return null;
    const original = this.originals.get(plain);
    if (original !== undefined) return original;
    if (typeof plain === 'number') return Number.isInteger(plain) ? BigInt(plain) : plain;
    if (typeof plain !== 'object') return plain;
    if (Array.isArray(plain)) return plain.map((item) => this.restore(item));
    return new Map(Object.entries(plain).map(([key, item]) => [key, this.restore(item)]));
  }

  private convert(value: Value): Json {
    if (typeof value === 'bigint') return Number(value);
    if (Array.isArray(value)) return value.map((item) => this.show(item));
    if (value instanceof Undefined) return value.raise();
    if (value instanceof PyObject) return value.items?.().map((item) => this.show(item)) ?? value.toString();
    if (!(value instanceof Map)) return value;
    const object: Record<string, Json> = Object.create(null);
    for (const key of value.keys()) {
      Object.defineProperty(object, String(key), {
        enumerable: true,
        configurable: true,
        get: () => this.show(value.get(key) ?? null),
      });
    }
    return object;
  }
}

export const jsonQuery = define({ expr: REQUIRED }, (input, { expr }) => {
  const library: typeof import('@jmespath-community/jmespath') = createRequire(import.meta.url)(
    '@jmespath-community/jmespath',
  );
  const view = new PlainView();
  try {
    return view.restore(
      library.search(view.show(input), asText(expr, 'the query'), { enable_legacy_literals: true }) as Json,
    );
  } catch (cause) {
    throw cause instanceof UserError
      ? cause
      : new UserError(`the query '${expr}' failed: ${messageOf(cause)}`, { cause });
  }
});
