import { UserError } from '../errors.ts';
import { tuple, type Value } from '../values/value.ts';
import { type Effort, searchGuarded } from './guard.ts';
import type { Found } from './search.ts';
import { CONTROL_ESCAPES, RegexTranslator } from './translator.ts';

export interface RegexOptions {
  readonly ignoreCase?: boolean;
  readonly multiline?: boolean;
  readonly dotAll?: boolean;
}

/** Text, and the numbers of the groups that go between it. */
type Replacement = readonly (string | number)[];

export class RegexMatch {
  /** Offsets in UTF-16 units, as JavaScript's `slice` takes them. */
  readonly start: number;
  readonly end: number;
  readonly text: string;

  constructor(
    private readonly regex: PythonRegex,
    private readonly found: Found,
  ) {
    this.text = found.text;
    this.start = found.index;
    this.end = found.index + this.text.length;
  }

  /** `null` for a group that took no part in the match. */
  group(reference: number | string = 0): string | null {
    const group = this.regex.groupNumber(reference);
    return group === 0 ? this.text : (this.found.groups?.[`g${group}`] ?? null);
  }

  groups(): (string | null)[] {
    return Array.from({ length: this.regex.groupCount }, (_, index) => this.group(index + 1));
  }

  /** Fills in `\1` and `\g<name>`. */
  expand(template: string): string {
    return fill(parseReplacement(template, this.regex), this);
  }
}

/** How each way of matching wraps the pattern, and its JavaScript flag. */
const MODES = {
  search: ['', '', 'g'],
  match: ['', '', 'y'],
  full: ['', '$', 'y'],
  // After a match that took something, what is left is too short to be `rest` again.
  nonEmpty: ['(?=(?<rest>[^]*))', '(?!\\k<rest>)', 'y'],
} as const;

/** A pattern of Python's `re` module. Use a user's pattern within `evaluateSuspending`, where a runaway can be stopped. */
export class PythonRegex {
  readonly groupCount: number;
  readonly groupNames: ReadonlyMap<string, number>;
  private readonly effort: Effort;
  private readonly compiled = new Map<string, RegExp>();

  constructor(
    readonly pattern: string,
    private readonly flags: string,
  ) {
    ({
      groupCount: this.groupCount,
      groupNames: this.groupNames,
      effort: this.effort,
    } = new RegexTranslator(pattern, flags, true));
  }

  search(text: string): RegexMatch | undefined {
    return this.find('search', text, 1)[0];
  }

  match(text: string): RegexMatch | undefined {
    return this.find('match', text, 1)[0];
  }

  fullMatch(text: string): RegexMatch | undefined {
    return this.find('full', text, 1)[0];
  }

  /** Python's `finditer`. */
  matches(text: string, most = Number.POSITIVE_INFINITY): RegexMatch[] {
    return this.find('search', text, most);
  }

  /** Each match's text, its only group, or a tuple of its groups. */
  findAll(text: string): Value[] {
    return Array.from(this.matches(text), (match) =>
      this.groupCount > 1 ? tuple(match.groups().map((group) => group ?? '')) : (match.group(this.groupCount) ?? ''),
    );
  }

  /** The arguments are in Python's order. A `most` of 0 is no limit. */
  sub(replacement: string | ((match: RegexMatch) => string), text: string, most = 0): string {
    return this.subn(replacement, text, most).text;
  }

  subn(replacement: string | ((match: RegexMatch) => string), text: string, most = 0): { text: string; count: number } {
    const parts = typeof replacement === 'string' ? parseReplacement(replacement, this) : [];
    let [result, copied, count] = ['', 0, 0];
    for (const match of most < 0 ? [] : this.matches(text, most || undefined)) {
      result +=
        text.slice(copied, match.start) + (typeof replacement === 'string' ? fill(parts, match) : replacement(match));
      copied = match.end;
      count++;
    }
    return { text: result + text.slice(copied), count };
  }

  groupNumber(reference: number | string): number {
    const group = typeof reference === 'number' ? reference : this.groupNames.get(reference);
    if (group !== undefined && group <= this.groupCount) return group;
    throw new UserError(`invalid group reference: the regular expression '${this.pattern}' has no group ${reference}`);
  }

  private native(mode: keyof typeof MODES, asciiText: boolean): RegExp {
    const key = mode + asciiText;
    let native = this.compiled.get(key);
    if (!native) {
      const { source, ignoreCase } = new RegexTranslator(this.pattern, this.flags, asciiText);
      const [before, after, flag] = MODES[mode];
      native = new RegExp(`${before}(?:${source})${after}`, `u${flag}${ignoreCase ? 'i' : ''}`);
      this.compiled.set(key, native);
    }
    return native;
  }

  private find(mode: keyof typeof MODES, text: string, most: number): RegexMatch[] {
    const asciiText = !/[^\0-\x7f]/.test(text);
    // Only a choice or a lazy repeat can match something where it first matched nothing.
    const nonEmpty = most > 1 && /\||[*+?}]\?/.test(this.pattern) ? this.native('nonEmpty', asciiText) : undefined;
    const results = searchGuarded({ regex: this.native(mode, asciiText), nonEmpty, text, most }, this.effort);
    return results.map((found) => new RegexMatch(this, found));
  }
}

function parseReplacement(template: string, regex: PythonRegex): Replacement {
  const pieces = template.matchAll(/\\(?:g<([^>]+)>|(0[0-7]{0,2}|[1-3][0-7]{2})|(\d\d?)|([a-zA-Z\\]|$))|\\?[^\\]+/g);
  return Array.from(pieces, ([text, name, octal, number, letter]) => {
    const reference = name ?? number;
    if (reference) return regex.groupNumber(/^\d+$/.test(reference) ? Number(reference) : reference);
    if (octal) return String.fromCharCode(Number.parseInt(octal, 8));
    if (letter === undefined || letter === '\\') return letter ?? text;
    const code = CONTROL_ESCAPES[letter];
    if (code === undefined) throw new UserError(`bad escape ${text} in the replacement '${template}'`);
    return String.fromCharCode(code);
  });
}

function fill(replacement: Replacement, match: RegexMatch): string {
  return replacement.map((part) => (typeof part === 'string' ? part : (match.group(part) ?? ''))).join('');
}

const MAX_CACHED_PATTERNS = 1000;

/** Python's `re.compile`. Throws a `UserError` for a pattern that is invalid or cannot be translated. */
export function compileRegex(
  pattern: string,
  options: RegexOptions = {},
  cache?: Map<string, PythonRegex>,
): PythonRegex {
  const flags = (options.ignoreCase ? 'i' : '') + (options.multiline ? 'm' : '') + (options.dotAll ? 's' : '');
  const key = `${flags}/${pattern}`;
  const regex = cache?.get(key) ?? new PythonRegex(pattern, flags);
  if (cache && cache.size >= MAX_CACHED_PATTERNS) cache.clear();
  cache?.set(key, regex);
  return regex;
}

/** Python's `re.escape`. */
export function escapeRegex(text: string): string {
  return text.replace(/[()[\]{}?*+\-|^$\\.&~# \t-\r]/g, '\\$&');
}
