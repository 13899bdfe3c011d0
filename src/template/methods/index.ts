import { Tuple, type Value } from '../../values/value.ts';
import { Builtin } from '../objects.ts';
import { DICT_CHANGES, DICT_METHODS } from './dict.ts';
import { LIST_CHANGES, LIST_METHODS, TUPLE_METHODS } from './list.ts';
import type { Methods } from './table.ts';
import { TEXT_METHODS } from './text.ts';

export const MUTATING_METHODS: ReadonlySet<string> = new Set(Object.keys({ ...LIST_CHANGES, ...DICT_CHANGES }));

function bound<Self>(methods: Methods<Self>, self: Self, name: string): Builtin | undefined {
  const method = Object.hasOwn(methods, name) ? methods[name] : undefined;
  return method && new Builtin(name, (positional, named) => method(self, positional, named));
}

/** One of Python's methods of a string, list, tuple or mapping. */
export function findMethod(self: Value, name: string): Builtin | undefined {
  if (self instanceof Map) return bound(DICT_METHODS, self, name);
  if (Array.isArray(self)) return bound(self instanceof Tuple ? TUPLE_METHODS : LIST_METHODS, self, name);
  return typeof self === 'string' ? bound(TEXT_METHODS, self, name) : undefined;
}
