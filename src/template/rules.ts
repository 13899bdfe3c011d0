import { UserError } from '../errors.ts';
import type { Data } from '../values/data.ts';
import { type Origin, type Traced, traced } from '../values/origin.ts';
import { str, typeName } from '../values/python.ts';
import { OMIT, Undefined, type Value } from '../values/value.ts';
import { type Finalizing, finalize } from './finalize.ts';
import { BLANK, orUndefined } from './objects.ts';

/** What has been written so far by a template, a macro or a captured block. */
export interface Written {
  /** How many pieces of text and values there were. */
  readonly count: number;
  readonly first: Traced;
  readonly text: string;
  /** Of the text, once that has been read. */
  readonly origin: Origin;
}

/** All that differs between the templating of ansible-core 2.20 and the classic one (see classic.ts). */
export interface Rules {
  readonly omit: Value;
  /** Whether the parts of a variable are rendered only when read. */
  readonly lazy: boolean;
  /** Whether a condition may be put together from pieces, as in `{{ name }} > 1`. */
  readonly splicesConditions: boolean;
  readonly results: Finalizing;
  readonly loopItems: Finalizing;
  /** What `{{ none }}` adds to the output. */
  readonly none: Value | undefined;
  /** The result of a template that needs no rendering, if it is one. */
  shortcut?(source: string, stored: (name: string) => Traced<Data> | undefined): Traced | undefined;
  /** A value as it appears within text. */
  print(value: Value): string;
  /** The value of a template, a macro or a captured block. `inText` is set within a file that is rendered to text. */
  join(written: Written, inText?: boolean): Traced;
  /** What a filter or test gives for an undefined input. */
  onUndefined(kind: 'filter' | 'test', name: string, input: Undefined): Value;
  /** Calls a function, method, filter, test or lookup, which may come across an undefined value. */
  call<T extends Traced>(args: readonly Value[], compute: () => T): T | Value;
  /** Whether a task runs, given the value of its condition. */
  decide(value: Value, warn: (message: string) => void): boolean;
}

export const CURRENT_RULES: Rules = {
  omit: OMIT,
  lazy: true,
  splicesConditions: false,
  results: {},
  loopItems: {},
  none: undefined,
  print(value) {
    if (value === OMIT) return '';
    return str(Array.isArray(value) || value instanceof Map ? finalize(value, {}) : value);
  },
  join: (written) => (written.count > 1 ? traced(written.text, written.origin) : written.first),
  onUndefined: (_kind, _name, input) => input,
  call: (args, compute) =>
    args.find((argument) => argument instanceof Undefined && argument !== BLANK) ?? orUndefined(compute),
  decide(value) {
    if (typeof value === 'boolean') return value;
    throw new UserError(`A condition must be true or false, but this one gave a value of type '${typeName(value)}'`, {
      hint:
        "Use the bool filter for text such as 'false', or a comparison such as '| length > 0'. " +
        'With --ansible-version 2.18, conditions go by truthiness.',
    });
  },
};
