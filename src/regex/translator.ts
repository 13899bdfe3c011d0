import { UserError } from '../errors.ts';
import { MAX_NESTING } from '../values/limits.ts';
import { Effort } from './guard.ts';
import { type Alphabet, characterSet, classContents, literal, type SetMember } from './sets.ts';

export const CONTROL_ESCAPES: Readonly<Record<string, number>> = { a: 7, b: 8, f: 12, n: 10, r: 13, t: 9, v: 11 };

/**
 * Rewrites a Python pattern for JavaScript's `u` mode. Group N becomes the named group `gN`, because the helper groups
 * that stand in for atomic matching would shift the numbers.
 */
export class RegexTranslator {
  readonly source: string;
  /** Whether `source` needs the `i` flag. */
  readonly ignoreCase: boolean;
  readonly groupNames = new Map<string, number>();
  groupCount = 0;
  /** Of the whole pattern once it is read; until then, of the part that was read last. */
  effort = new Effort();
  private readonly closedGroups = new Map<number, string>();
  /** Node 20 has no flags for a part of a pattern, so then each letter is given in both cases. */
  private readonly foldsByHand: boolean;
  private helperCount = 0;
  private depth = 0;
  private at = 0;

  /** `flags` are Python's letters. */
  constructor(
    private readonly pattern: string,
    private flags: string,
    private readonly asciiText: boolean,
  ) {
    for (let found = this.takeGlobalFlags(); found; found = this.takeGlobalFlags()) this.flags += found[1];
    this.foldsByHand = /\(\?[a-z-]*[ia][a-z-]*:/.test(pattern) || this.flags.includes('a');
    this.ignoreCase = this.flags.includes('i') && !this.foldsByHand;
    this.source = this.alternatives();
    if (this.at < pattern.length) this.fail('unbalanced parenthesis');
  }

  private takeGlobalFlags(): RegExpExecArray | null {
    this.skipComments();
    return this.take(/\(\?([aimsux]+)\)/y);
  }

  private alternatives(): string {
    let source = '';
    let [earlier, branch] = [new Effort(0, 0), new Effort()];
    for (this.skipComments(); this.at < this.pattern.length && this.pattern[this.at] !== ')'; this.skipComments()) {
      this.effort = new Effort();
      if (this.take(/\|/y)) {
        source += '|';
        [earlier, branch] = [earlier.or(branch), new Effort()];
      } else {
        source += this.anchor() ?? this.repeated(this.atom());
        branch = branch.followedBy(this.effort);
      }
    }
    this.effort = earlier.or(branch);
    return source;
  }

  private skipComments(): void {
    this.take(this.flags.includes('x') ? /(?:[ \t-\r]|#[^\n]*|\(\?#[^)]*\))+/y : /(?:\(\?#[^)]*\))+/y);
  }

  private anchor(): string | undefined {
    const anchor = this.take(/[$^]|\\[AZzbB]/y)?.[0];
    if (anchor === undefined) return undefined;
    const multiline = this.flags.includes('m');
    if (anchor === '^') return multiline ? '(?<=^|\\n)' : '^';
    if (anchor === '$') return multiline ? '(?=\\n|$)' : '(?=\\n?$)';
    if (anchor === '\\A') return '^';
    if (anchor === '\\Z' || anchor === '\\z') return '$';
    if (this.alphabet !== 'unicode') return anchor;
    const word = `[${classContents('w', 'unicode')}]`;
    const edge = `(?<=${word})(?!${word})|(?<!${word})(?=${word})`;
    return anchor === '\\b' ? `(?:${edge})` : `(?!${edge})`;
  }

  private repeated(atom: string): string {
    this.skipComments();
    const found = this.takeQuantifier();
    if (!found) return atom;
    const [, count = '', manner = ''] = found;
    const [least, most] = count.match(/\d+/g)?.map(Number) ?? [];
    if (least !== undefined && most !== undefined && least > most) this.fail('min repeat greater than max repeat');
    const isOpen = /[*+]|,\}/.test(count);
    const fewest = count.startsWith('{,') ? 0 : (least ?? 0);
    this.effort = this.effort.repeated(fewest, isOpen ? Number.POSITIVE_INFINITY : (most ?? least ?? 1));
    const repeat = (/^\(\?<?[=!]/.test(atom) ? `(?:${atom})` : atom) + count.replace('{,', '{0,');
    return manner === '+' ? this.atomic(repeat) : repeat + manner;
  }

  private takeQuantifier(): RegExpExecArray | null {
    return this.take(/([*+?]|\{(?:\d+|\d*,\d*)\})([?+]?)/y);
  }

  /** A lookahead never gives back what it matched. */
  private atomic(source: string): string {
    const name = `h${this.helperCount++}`;
    return `(?:(?=(?<${name}>${source}))\\k<${name}>)`;
  }

  private atom(): string {
    if (this.takeQuantifier()) this.fail('nothing to repeat');
    if (this.take(/\(/y)) return this.group();
    if (this.take(/\[/y)) return this.set();
    if (this.take(/\./y)) return this.flags.includes('s') ? '[^]' : '[^\\n]';
    const reference = this.take(/\\(?![0-7]{3})([1-9]\d?)/y);
    if (reference) return this.backReference(Number(reference[1]));
    const member = this.member();
    if (typeof member === 'number' && !this.foldsCase) return literal(member);
    return characterSet([typeof member === 'number' ? [member, member] : member], false, this.alphabet, this.foldsCase);
  }

  private backReference(group: number | undefined): string {
    const body =
      this.closedGroups.get(group ?? 0)?.replace(/\\k<\w+>/g, '(?:)') ?? this.fail('invalid group reference');
    if (this.foldsCase) this.fail('a back reference is not supported where only a part of the pattern ignores case');
    this.effort = new Effort(1);
    const reference = `\\k<g${group}>`;
    // A group that took no part matches nothing in Python, and the empty text in JavaScript.
    const mayBeUnset = /\)[?*{]|\|/.test(this.pattern) && !new RegExp(`^(?:${body})$`, 'u').test('');
    return mayBeUnset ? `(?:${reference}(?![^]*$${reference}))` : reference;
  }

  private group(): string {
    if (this.pattern[this.at] !== '?') return this.capture();
    const [, kind, name = ''] = this.take(/\?P(<|=)([\p{L}_][\p{L}\p{N}_]*)[>)]/uy) ?? [];
    if (kind === '=') return this.backReference(this.groupNames.get(name));
    if (kind === '<') {
      if (this.groupNames.has(name)) this.fail(`redefinition of group name '${name}'`);
      this.groupNames.set(name, this.groupCount + 1);
      return this.capture();
    }
    const lookaround = this.take(/\?<?[=!]/y);
    if (lookaround) return `(${lookaround[0]}${this.groupBody()})`;
    if (this.take(/\?>/y)) return this.atomic(this.groupBody());
    const scoped = this.take(/\?([aimsux]*)(?:-([imsx]+))?:/y);
    if (scoped) return `(?:${this.groupBody(scoped[1], scoped[2])})`;
    if (this.take(/\?\(/y)) this.fail('conditional groups, (?(1)yes|no), are not supported');
    return this.fail(
      this.take(/\?[aimsux]+\)/y) ? 'global flags not at the start of the expression' : 'unknown extension',
    );
  }

  private capture(): string {
    const group = ++this.groupCount;
    const body = this.groupBody();
    this.closedGroups.set(group, body);
    return `(?<g${group}>${body})`;
  }

  private groupBody(added = '', removed = ''): string {
    if (++this.depth > MAX_NESTING) this.fail(`groups nest deeper than ${MAX_NESTING} levels`);
    const outer = this.flags;
    const dropped = added.includes('u') ? `${removed}a` : removed;
    this.flags = [...outer, ...added].filter((flag) => !dropped.includes(flag)).join('');
    const body = this.alternatives();
    if (!this.take(/\)/y)) this.fail('missing ), unterminated subpattern');
    this.flags = outer;
    this.depth--;
    return body;
  }

  private set(): string {
    const negated = this.take(/\^/y) !== null;
    const members: SetMember[] = [];
    do {
      if (this.at >= this.pattern.length) this.fail('unterminated character set');
      const first = this.member();
      const last = this.take(/-(?=[^\]])/y) ? this.member() : undefined;
      if (last === undefined) members.push(typeof first === 'number' ? [first, first] : first);
      else if (typeof first === 'number' && typeof last === 'number' && first <= last) members.push([first, last]);
      else this.fail('bad character range');
    } while (!this.take(/\]/y));
    return characterSet(members, negated, this.alphabet, this.foldsCase);
  }

  /** One code point, or the letter of a class. */
  private member(): number | string {
    const plain = this.take(/\\([^a-zA-Z\d])|([^\\])/uy);
    if (plain) return (plain[1] ?? plain[2])?.codePointAt(0) ?? 0;
    const [, hex, octal, letter = ''] =
      this.take(/\\(?:(x\p{AHex}{2}|u\p{AHex}{4}|U00(?:0\p{AHex}|10)\p{AHex}{4})|([0-7]{1,3})|(.))/uy) ?? [];
    if (hex) return Number.parseInt(hex.slice(1), 16);
    if (octal) return Number.parseInt(octal, 8);
    if (/[dsw]/i.test(letter)) return letter;
    if (letter === 'N') this.fail('characters by name, \\N{...}, are not supported');
    return CONTROL_ESCAPES[letter] ?? this.fail(`bad escape \\${letter}`);
  }

  private get alphabet(): Alphabet {
    if (this.flags.includes('a')) return 'ascii';
    return this.asciiText ? 'ascii-text' : 'unicode';
  }

  private get foldsCase(): boolean {
    return this.foldsByHand && this.flags.includes('i');
  }

  private take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.at;
    const found = token.exec(this.pattern);
    if (found) this.at = token.lastIndex;
    return found;
  }

  private fail(problem: string): never {
    throw new UserError(`invalid regular expression '${this.pattern}': ${problem} at position ${this.at}`);
  }
}
