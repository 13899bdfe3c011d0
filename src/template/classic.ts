import { parseBoolean } from '../values/boolean.ts';
import { isNumeric } from '../values/compare.ts';
import type { Data } from '../values/data.ts';
import { parseLiteral } from '../values/literal.ts';
import { str, truthy } from '../values/python.ts';
import { Tuple, type Undefined, type Value } from '../values/value.ts';
import { type Finalizing, finalize, OMIT_TEXT } from './finalize.ts';
import { Range } from './objects.ts';
import type { Rules, Written } from './rules.ts';

const LONE_VARIABLE = /^\{\{\s*(\w+)\s*\}\}\n?$/;
const LOOKS_LIKE_DATA = /^(?:[[{]|(?:True|False)$)/;
/** What these give stays text even if it looks like data. Their fully qualified names have no such effect. */
const TEXT_FILTERS = new Set(['string', 'to_json', 'to_nice_json', 'to_yaml', 'to_nice_yaml']);
/** These hand on a value that they were given, mark and all. */
const FILTERS_CHOOSING = /(?:^|\.)(?:d|default|mandatory|ternary|first|last|extract|random)$/;
const FILTERS_PASSING_UNDEFINED = /(?:^|\.)(?:from_yaml|from_yaml_all|shuffle)$/;
const TESTS_FALSE_FOR_UNDEFINED =
  /(?:^|\.)(?:none|string|mapping|number|sequence|boolean|true|false|integer|float|sameas)$/;
const AS_WRITTEN: Finalizing = { keepTuples: true, keepOmit: true, unrollRanges: true, views: 'defined' };

/**
 * Ansible marks such text with a type of its own, which outlives `set_fact`. Ours are plain strings, so they are known
 * by their content: for the whole run if they are long enough to be told apart, else (`[]`, `True`) for one task.
 */
const keptForRun = new Set<string>();
const LONGEST_COMMON_TEXT = 'False'.length;

/** The templating of ansible-core 2.18 and before: a result is text, unless it looks like a list, mapping or boolean. */
export class ClassicRules implements Rules {
  readonly omit = OMIT_TEXT;
  readonly lazy = false;
  readonly splicesConditions = true;
  readonly results: Finalizing = { ...AS_WRITTEN, keepOmit: false };
  readonly loopItems = AS_WRITTEN;
  private keptForTask: Set<string> | undefined;
  /** The last result of any other filter, which has lost the mark even if it reads the same. */
  private reworked: string | undefined;

  /** With `jinja2_native`, a value that stands alone keeps its type, and any text that is a Python literal is read. */
  constructor(private readonly native = false) {}

  get none(): string | null {
    return this.native ? null : '';
  }

  /** `{{ name }}` alone keeps the type of a number, boolean or None that is stored as one. */
  shortcut(source: string, stored: (name: string) => Data | undefined): Value | undefined {
    const name = LONE_VARIABLE.exec(source)?.[1];
    const data = name === undefined ? undefined : stored(name);
    return data === null || (typeof data !== 'object' && data !== undefined && isNumeric(data)) ? data : undefined;
  }

  print(value: Value): string {
    return str(
      Array.isArray(value) || value instanceof Map || value instanceof Range ? finalize(value, AS_WRITTEN) : value,
    );
  }

  join(written: Written, inText = false): Value {
    if (inText) return written.text;
    const { count, first } = written;
    const wasReworked = first === this.reworked;
    this.reworked = undefined;
    if (count === 1 && !wasReworked && this.isKept(first)) return first;
    // Printing a list or mapping and reading it back would give the same.
    const isData =
      first instanceof Map || first instanceof Range || (Array.isArray(first) && !(first instanceof Tuple));
    const keepsType = count <= 1 && (isData || (this.native && typeof first !== 'string'));
    if (keepsType) return finalize(first, { ...AS_WRITTEN, views: 'lazy' });
    const { text } = written;
    if (!(this.native ? /^\S/ : LOOKS_LIKE_DATA).test(text)) return text;
    const literal = parseLiteral(text, { jsonWords: !this.native });
    return literal === undefined || typeof literal === 'string' ? text : literal;
  }

  private isKept(value: Value): boolean {
    return typeof value === 'string' && (this.keptForTask?.has(value) || keptForRun.has(value));
  }

  noteFiltered(filter: string, result: Value): void {
    if (typeof result !== 'string' || !(this.native || LOOKS_LIKE_DATA.test(result))) return;
    if (FILTERS_CHOOSING.test(filter)) return;
    this.reworked = TEXT_FILTERS.has(filter) ? undefined : result;
    if (this.reworked !== undefined) return;
    this.keptForTask ??= new Set();
    (result.length > LONGEST_COMMON_TEXT ? keptForRun : this.keptForTask).add(result);
  }

  onUndefined(kind: 'filter' | 'test', name: string, input: Undefined): Value {
    if (kind === 'test') return TESTS_FALSE_FOR_UNDEFINED.test(name) ? false : input.raise();
    return FILTERS_PASSING_UNDEFINED.test(name) ? input : input.raise();
  }

  call(_args: readonly Value[], compute: () => Value): Value {
    return compute();
  }

  decide(value: Value, warn: (message: string) => void): boolean {
    if (typeof value === 'string' && value !== '' && parseBoolean(value) === false) {
      warn(`This condition is the text '${value}', which counts as true. Use the bool filter to read it as false.`);
    }
    return truthy(value);
  }
}
