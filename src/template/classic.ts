import { parseBoolean } from '../values/boolean.ts';
import { isNumeric } from '../values/compare.ts';
import type { Data } from '../values/data.ts';
import { parseLiteral } from '../values/literal.ts';
import { KEY_MARKS, originOf, STAYS_TEXT, type Traced, traced, untraced } from '../values/origin.ts';
import { str, truthy } from '../values/python.ts';
import { isMissing, Tuple, type Undefined, type Value } from '../values/value.ts';
import type { TemplateEnvironment } from './contract.ts';
import { type Finalizing, finalize, OMIT_TEXT } from './finalize.ts';
import { Range } from './objects.ts';
import type { Rules, Written } from './rules.ts';

const LONE_VARIABLE = /^\{\{\s*(\w+)\s*\}\}\n?$/;
const LOOKS_LIKE_DATA = /^(?:[[{]|(?:True|False)$)/;
const FILTERS_PASSING_UNDEFINED = /(?:^|\.)(?:from_yaml|from_yaml_all|shuffle)$/;
const TESTS_FALSE_FOR_UNDEFINED =
  /(?:^|\.)(?:none|string|mapping|number|sequence|boolean|true|false|integer|float|sameas)$/;
const AS_WRITTEN: Finalizing = { keepTuples: true, keepOmit: true, unrollRanges: true, views: 'defined' };

function looksLikeSet(text: string): boolean {
  const items = /^\{(.+)\}\s*$/s.exec(text)?.[1];
  return items !== undefined && Array.isArray(parseLiteral(`[${items}]`, { jsonWords: false }));
}

/** The templating of ansible-core 2.18 and before: a result is text, unless it looks like a list, mapping or boolean. */
export class ClassicRules implements Rules {
  readonly omit = OMIT_TEXT;
  readonly lazy = false;
  readonly splicesConditions = true;
  readonly results: Finalizing = {
    ...AS_WRITTEN,
    keepOmit: false,
    onOmittedItem: () =>
      this.environment.warn("'omit' is left out of a list. Ansible 2.18 would put a text in its place."),
  };
  readonly loopItems = AS_WRITTEN;

  constructor(private readonly environment: Pick<TemplateEnvironment, 'native' | 'warn'>) {}

  /** With `jinja2_native`, a value that stands alone keeps its type, and any text that is a Python literal is read. */
  private get native(): boolean {
    return this.environment.native ?? false;
  }

  get none(): string | null {
    return this.native ? null : '';
  }

  /** `{{ name }}` alone keeps the type of a number, boolean or None that is stored as one. */
  shortcut(source: string, stored: (name: string) => Traced<Data> | undefined): Traced | undefined {
    const name = LONE_VARIABLE.exec(source)?.[1];
    const found = name === undefined ? undefined : stored(name);
    if (found === undefined) return undefined;
    const data = untraced(found);
    return data === null || (typeof data !== 'object' && isNumeric(data)) ? traced(data, originOf(found)) : undefined;
  }

  print(value: Value): string {
    return str(
      Array.isArray(value) || value instanceof Map || value instanceof Range ? finalize(value, AS_WRITTEN) : value,
    );
  }

  join(written: Written, inText = false): Traced {
    if (inText) return traced(written.text, written.origin);
    const { count } = written;
    const first = untraced(written.first);
    if (count === 1 && typeof first === 'string') {
      const staysText = originOf(written.first) & STAYS_TEXT;
      if (staysText || !this.looksLikeData(first)) return written.first;
    }
    // Printing a list or mapping and reading it back would give the same.
    const isData =
      first instanceof Map || first instanceof Range || (Array.isArray(first) && !(first instanceof Tuple));
    if (count <= 1 && (isData || (this.native && typeof first !== 'string'))) {
      const drops = this.native ? 0 : STAYS_TEXT;
      return traced(finalize(written.first, { ...AS_WRITTEN, views: 'lazy', drops }), originOf(written.first) & ~drops);
    }
    const { text, origin } = written;
    const literal = this.looksLikeData(text) ? parseLiteral(text, { jsonWords: !this.native }) : undefined;
    if (literal !== undefined && typeof literal !== 'string') return traced(literal, origin);
    if (looksLikeSet(text)) this.environment.warn('This text looks like a set. Ansible 2.18 would turn it into one.');
    return traced(text, origin | (count === 1 && typeof first === 'string' ? originOf(written.first) & KEY_MARKS : 0));
  }

  private looksLikeData(text: string): boolean {
    return (this.native ? /^\S/ : LOOKS_LIKE_DATA).test(text);
  }

  onUndefined(kind: 'filter' | 'test', name: string, input: Undefined): Value {
    if (kind === 'test') return TESTS_FALSE_FOR_UNDEFINED.test(name) && isMissing(input) ? false : input.raise();
    return FILTERS_PASSING_UNDEFINED.test(name) ? input : input.raise();
  }

  call<T>(_args: readonly Value[], compute: () => T): T {
    return compute();
  }

  decide(value: Value, warn: (message: string) => void): boolean {
    if (typeof value === 'string' && value !== '' && parseBoolean(value) === false) {
      warn(`This condition is the text '${value}', which counts as true. Use the bool filter to read it as false.`);
    }
    return truthy(value);
  }
}
