import nunjucks from 'nunjucks/src/parser.js';
import { withoutEscapes } from '../../values/literal.ts';
import type { Key } from '../../values/value.ts';
import { MAX_SYNTAX_DEPTH } from '../limits.ts';
import { TemplateSyntaxError, type Token } from './lexer.ts';
import { type Comparison, type Expression, makeNode, type Node, type Place } from './tree.ts';

const CONSTANTS = new Map<string, Key>([
  ['true', true],
  ['True', true],
  ['false', false],
  ['False', false],
  ['none', null],
  ['None', null],
]);
const COMPARISONS: readonly Comparison[] = ['==', '!=', '<', '<=', '>', '>='];
/** From the loosest to the tightest. In Jinja `~` binds more tightly than `+`. */
const BINARY_LEVELS: readonly Readonly<
  Record<string, 'Add' | 'Sub' | 'Concat' | 'Mul' | 'Div' | 'FloorDiv' | 'Mod'>
>[] = [{ '+': 'Add', '-': 'Sub' }, { '~': 'Concat' }, { '*': 'Mul', '/': 'Div', '//': 'FloorDiv', '%': 'Mod' }];
const TEST_ARGUMENT_STARTS = ['symbol', 'string', 'int', 'float', 'left-bracket', 'left-curly'];
const TUPLE_ENDS = ['variable-end', 'block-end', 'right-paren'];
const TOKEN_NAMES: Partial<Record<Token['type'], string>> = {
  'variable-end': 'the end of the expression',
  'block-end': 'the end of the tag',
  symbol: 'a name',
  colon: "':'",
  comma: "','",
  'left-paren': "'('",
  'right-paren': "')'",
};
// The lexer has applied all whitespace control, so Nunjucks finds none to apply, whatever the delimiters are.
const NO_DELIMITERS = { VARIABLE_START: '', VARIABLE_END: '' };

/** Nunjucks' parser with Jinja's expression grammar: its precedence, tuples, slices, tests and call arguments. */
export class ExpressionParser extends nunjucks.Parser {
  private depth = 0;
  private readonly end: Place;
  private keepsBackslashes = false;

  /** With `rawStrings`, a backslash in a string between `{{` and `}}` is an ordinary character, as in YAML files. */
  constructor(
    tokens: readonly Token[],
    private readonly rawStrings: boolean,
  ) {
    let next = 0;
    super({ nextToken: () => tokens[next++] ?? null, tags: NO_DELIMITERS });
    this.end = tokens.at(-1) ?? { lineno: 0, colno: 0 };
  }

  protected override error(message: string, lineno?: number, colno?: number): Error {
    const place = lineno === undefined || colno === undefined ? (this.peekToken() ?? this.end) : { lineno, colno };
    return new TemplateSyntaxError(message.replace(/^parse\w+: /, ''), place);
  }

  protected override nextToken(): Token | null {
    const token = super.nextToken();
    if (token?.type === 'variable-start') this.keepsBackslashes = this.rawStrings;
    else if (token?.type === 'block-start') this.keepsBackslashes = false;
    return token;
  }

  protected peek(): Token {
    return this.peekToken() ?? this.fail('unexpected end of the template');
  }

  protected unexpected(wanted: string): never {
    const token = this.peek();
    const found = token.type.endsWith('-end') ? TOKEN_NAMES[token.type] : `'${token.value}'`;
    const hint = token.type === 'left-curly' ? 'Inside an expression, name variables without {{ }}.' : undefined;
    throw new TemplateSyntaxError(`expected ${wanted}, got ${found}`, token, hint);
  }

  protected override expect(type: Token['type']): Token {
    const token = this.peek();
    return this.skip(type) ? token : this.unexpected(TOKEN_NAMES[type] ?? type);
  }

  protected expectWord(word: string): void {
    if (!this.skipSymbol(word)) this.unexpected(`'${word}'`);
  }

  protected override advanceAfterVariableEnd(): void {
    this.expect('variable-end');
  }

  protected nested<T>(parse: () => T): T {
    if (++this.depth > MAX_SYNTAX_DEPTH) this.fail(`nested more than ${MAX_SYNTAX_DEPTH} deep`);
    const node = parse();
    this.depth--;
    return node;
  }

  protected override parseExpression(): Expression {
    return this.parseTuple(() => this.parseInlineIf());
  }

  /** One item, or several with commas between them. */
  protected parseTuple(parseItem: () => Expression): Expression {
    const first = parseItem();
    if (this.peek().type !== 'comma') return first;
    const children = [first];
    while (this.skip('comma') && !TUPLE_ENDS.includes(this.peek().type)) children.push(parseItem());
    return makeNode('Tuple', first, { children });
  }

  protected override parseInlineIf(): Expression {
    return this.nested(() => {
      let body = this.parseOr();
      while (this.skipSymbol('if')) {
        const cond = this.parseOr();
        body = makeNode('InlineIf', body, { cond, body, else_: this.skipSymbol('else') ? this.parseInlineIf() : null });
      }
      return body;
    });
  }

  /** In Jinja `in` is one of the comparisons, and they chain. */
  protected override parseIn(): Expression {
    const expr = this.parseBinary(0);
    const ops: Node<'CompareOperand'>[] = [];
    for (let type = this.takeComparison(); type; type = this.takeComparison()) {
      ops.push(makeNode('CompareOperand', expr, { type, expr: this.parseBinary(0) }));
    }
    return ops.length > 0 ? makeNode('Compare', expr, { expr, ops }) : expr;
  }

  private takeComparison(): Comparison | undefined {
    const symbol = COMPARISONS.find((each) => this.skipValue('operator', each));
    if (symbol) return symbol;
    if (this.skipSymbol('in')) return 'in';
    if (!this.skipSymbol('not')) return undefined;
    this.expectWord('in');
    return 'not in';
  }

  private parseBinary(level: number): Expression {
    const operators = BINARY_LEVELS[level];
    if (!operators) return this.parsePow();
    let left = this.parseBinary(level + 1);
    for (;;) {
      const { type, value } = this.peek();
      const kind = type === 'operator' || type === 'tilde' ? operators[value] : undefined;
      if (!kind) return left;
      this.nextToken();
      left = makeNode(kind, left, { left, right: this.parseBinary(level + 1) });
    }
  }

  protected override parsePrimary(noPostfix = false): Expression {
    const atom = this.parseAtom();
    return noPostfix ? atom : this.parsePostfix(atom);
  }

  private parseAtom(): Expression {
    const token = this.peek();
    if (this.skip('symbol')) {
      const value = CONSTANTS.get(token.value);
      return value === undefined
        ? makeNode('Symbol', token, { value: token.value })
        : makeNode('Literal', token, { value });
    }
    if (token.type === 'string') return this.parseString(token);
    if (this.skip('int')) return makeNode('Literal', token, { value: BigInt(token.value.replaceAll('_', '')) });
    if (this.skip('float')) return makeNode('Literal', token, { value: Number(token.value.replaceAll('_', '')) });
    if (this.skip('left-bracket')) {
      return makeNode('Array', token, { children: this.parseList('right-bracket', () => this.parseInlineIf()) });
    }
    if (this.skip('left-curly')) {
      return makeNode('Dict', token, { children: this.parseList('right-curly', () => this.parsePair()) });
    }
    if (!this.skip('left-paren')) return this.unexpected('an expression');
    const inner =
      this.peek().type === 'right-paren' ? makeNode('Tuple', token, { children: [] }) : this.parseExpression();
    this.expect('right-paren');
    return inner;
  }

  private parseString(first: Token): Expression {
    let value = '';
    while (this.peek().type === 'string') {
      const written = this.expect('string').value;
      const text = this.keepsBackslashes ? written : withoutEscapes(written);
      value += text ?? this.fail('a string has a malformed \\x, \\u or \\N escape', first.lineno, first.colno);
    }
    return makeNode('Literal', first, { value });
  }

  private parsePair(): Node<'Pair'> {
    if (this.peek().type === 'left-curly') this.unexpected('a key');
    const key = this.parseInlineIf();
    this.expect('colon');
    return makeNode('Pair', key, { key, value: this.parseInlineIf() });
  }

  /** Items with commas between them, and perhaps one after the last. */
  private parseList<T>(closer: Token['type'], parseItem: () => T): T[] {
    const items: T[] = [];
    while (!this.skip(closer)) {
      items.push(parseItem());
      if (this.peek().type !== closer) this.expect('comma');
    }
    return items;
  }

  protected override parsePostfix(start: Expression): Expression {
    for (let node = start; ; ) {
      if (this.skipValue('operator', '.')) node = this.parseAttribute(node);
      else if (this.skip('left-bracket')) node = this.parseSubscript(node);
      else if (this.peek().type === 'left-paren')
        node = makeNode('FunCall', node, { name: node, args: this.parseSignature() });
      else return node;
    }
  }

  protected parseAttribute(target: Expression): Expression {
    const token = this.peek();
    const dotted = token.type !== 'int';
    const val = dotted ? makeNode('Literal', token, { value: this.expect('symbol').value }) : this.parseAtom();
    return makeNode('LookupVal', target, { target, val, dotted });
  }

  private parseSubscript(target: Expression): Expression {
    const bound = (): Expression | null =>
      ['colon', 'right-bracket'].includes(this.peek().type) ? null : this.parseInlineIf();
    const start = bound();
    let node: Expression;
    if (this.skip('colon')) {
      node = makeNode('Slice', target, { target, start, stop: bound(), step: this.skip('colon') ? bound() : null });
    } else {
      node = makeNode('LookupVal', target, { target, val: start ?? this.unexpected('an index'), dotted: false });
    }
    return this.skip('right-bracket') ? node : this.unexpected("']'");
  }

  protected emptyArguments(): Node<'Arguments'> {
    return makeNode('Arguments', this.peek(), { positional: [], named: [], spread: null, spreadNamed: null });
  }

  protected override parseSignature(): Node<'Arguments'> {
    const args = this.emptyArguments();
    this.expect('left-paren');
    this.parseList('right-paren', () => this.parseArgument(args));
    return args;
  }

  protected parseOptionalSignature(): Node<'Arguments'> {
    return this.peek().type === 'left-paren' ? this.parseSignature() : this.emptyArguments();
  }

  private parseArgument(args: Node<'Arguments'>): void {
    if (args.spreadNamed) this.fail('no argument may follow **');
    if (this.skipValue('operator', '**')) args.spreadNamed = this.parseInlineIf();
    else if (!args.spread && this.skipValue('operator', '*')) args.spread = this.parseInlineIf();
    else {
      const first = this.parseInlineIf();
      if (first.typename === 'Symbol' && this.skipValue('operator', '=')) {
        if (args.named.some(({ name }) => name === first.value)) this.fail(`argument '${first.value}' is given twice`);
        args.named.push(makeNode('NamedArgument', first, { name: first.value, value: this.parseInlineIf() }));
      } else if (args.named.length > 0 || args.spread) this.fail('an argument without a name follows a named one');
      else args.positional.push(first);
    }
  }

  /** Filters and tests bind equally tightly, and their result may be called. */
  protected override parseFilter(start: Expression): Expression {
    for (let node = start; ; ) {
      if (this.skip('pipe')) node = this.parseOneFilter(node);
      else if (this.skipSymbol('is')) node = this.parseTest(node);
      else if (this.peek().type === 'left-paren')
        node = makeNode('FunCall', node, { name: node, args: this.parseSignature() });
      else return node;
    }
  }

  protected parseOneFilter(input: Expression): Expression {
    const name = this.parseFilterName();
    return makeNode('Filter', name, { name, input, args: this.parseOptionalSignature() });
  }

  private parseTest(input: Expression): Expression {
    const negated = this.skipSymbol('not');
    const name = this.parseFilterName();
    const { type, value } = this.peek();
    const args = this.parseOptionalSignature();
    if (TEST_ARGUMENT_STARTS.includes(type) && !(type === 'symbol' && ['else', 'or', 'and'].includes(value))) {
      if (type === 'symbol' && value === 'is') this.fail("tests cannot be chained with 'is'");
      args.positional.push(this.parsePrimary());
    }
    const test = makeNode('Is', name, { name, input, args });
    return negated ? makeNode('Not', name, { target: test }) : test;
  }
}
