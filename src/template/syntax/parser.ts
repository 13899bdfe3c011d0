import { didYouMean } from '../../suggest.ts';
import { ExpressionParser } from './expression-parser.ts';
import { TemplateSyntaxError, type Token } from './lexer.ts';
import { type Body, type Expression, makeNode, type Node, type Statement } from './tree.ts';

const INHERITED_TAGS = ['if', 'for', 'block', 'extends', 'include', 'set', 'macro', 'call', 'import', 'from', 'filter'];
const EXTENSION_OF_TAG = new Map([
  ['do', 'jinja2.ext.do'],
  ['break', 'jinja2.ext.loopcontrols'],
  ['continue', 'jinja2.ext.loopcontrols'],
]);

export interface ParseOptions {
  readonly rawStrings: boolean;
  readonly extensions: readonly string[];
}

/** Adds Jinja's statements, where Nunjucks lacks them or reads less of them. */
class TemplateParser extends ExpressionParser {
  private readonly openTags: Token[] = [];

  constructor(
    tokens: readonly Token[],
    private readonly options: ParseOptions,
  ) {
    super(tokens, options.rawStrings);
  }

  protected override parseStatement(): Statement | null {
    const tag = this.peek();
    if (tag.type !== 'symbol') this.unexpected('the name of a tag');
    if (this.breakOnBlocks?.includes(tag.value)) return null;
    this.openTags.push(tag);
    const statement = this.nested(() =>
      INHERITED_TAGS.includes(tag.value) ? super.parseStatement() : this.parseAddedTag(this.expect('symbol')),
    );
    this.openTags.pop();
    return statement;
  }

  private parseAddedTag(tag: Token): Statement {
    const extension = EXTENSION_OF_TAG.get(tag.value);
    if (extension && !this.options.extensions.includes(extension)) {
      const hint = `Add ${extension} to jinja2_extensions in ansible.cfg.`;
      throw new TemplateSyntaxError(`the '${tag.value}' tag is not enabled`, tag, hint);
    }
    switch (tag.value) {
      case 'with':
        return this.parseWith(tag);
      case 'print':
        return this.ended(makeNode('Output', tag, { children: [this.parseExpression()] }));
      case 'do':
        return this.ended(makeNode('Do', tag, { value: this.parseExpression() }));
      case 'break':
      case 'continue':
        if (!this.openTags.some((open) => open.value === 'for')) this.fail(`'${tag.value}' outside a loop`);
        return this.ended(makeNode('LoopControl', tag, { action: tag.value }));
      default: {
        const due = this.breakOnBlocks ?? [];
        const stillOpen =
          due.length > 0 ? `'${this.openTags.at(-2)?.value}' is still open, and needs '${due.at(-1)}'.` : undefined;
        const hint = didYouMean(tag.value, [...due, ...INHERITED_TAGS, 'with', 'raw']) ?? stillOpen;
        throw new TemplateSyntaxError(`unexpected tag '${tag.value}'`, tag, hint);
      }
    }
  }

  private ended<T>(node: T): T {
    this.expect('block-end');
    return node;
  }

  protected override advanceAfterBlockEnd(name?: string): Token {
    if (!name) this.expect('symbol');
    // Jinja allows Python's colon at the end of a tag that opens a block.
    this.skip('colon');
    return this.expect('block-end');
  }

  protected override parseUntilBlocks(...names: string[]): Body {
    const body = super.parseUntilBlocks(...names.filter((name) => name !== 'elseif'));
    const open = this.openTags.at(-1);
    if (!open || this.peekToken()) return body;
    throw new TemplateSyntaxError(`'${open.value}' is never closed with '${names.at(-1)}'`, open);
  }

  /** The rest of an opening tag, what it encloses, and its closing tag. */
  private parseBody(tag: Token): Body {
    this.advanceAfterBlockEnd(tag.value);
    const body = this.parseUntilBlocks(`end${tag.value}`);
    this.advanceAfterBlockEnd();
    return body;
  }

  private parseTarget(allowAttribute = false): Expression {
    return this.parseTuple(() => {
      if (this.skip('left-paren')) {
        const inner = this.nested(() => this.parseTarget());
        this.expect('right-paren');
        return inner;
      }
      const name = this.parsePrimary(true);
      if (name.typename !== 'Symbol') this.fail('only a name can be assigned to', name.lineno, name.colno);
      return allowAttribute && this.skipValue('operator', '.') ? this.parseAttribute(name) : name;
    });
  }

  protected override parseFor(): Statement {
    const tag = this.expect('symbol');
    const name = this.parseTarget();
    this.expectWord('in');
    const arr = this.parseTuple(() => this.parseOr());
    const test = this.skipSymbol('if') ? this.parseInlineIf() : null;
    const recursive = this.skipSymbol('recursive');
    this.advanceAfterBlockEnd(tag.value);
    const body = this.parseUntilBlocks('else', 'endfor');
    const else_ = this.skipSymbol('else') ? this.parseBody(tag) : null;
    if (!else_) this.advanceAfterBlockEnd();
    return makeNode('For', tag, { name, arr, test, recursive, body, else_ });
  }

  protected override parseSet(): Statement {
    const tag = this.expect('symbol');
    const target = this.parseTarget(true);
    const assigned = this.skipValue('operator', '=');
    const value = assigned ? this.ended(this.parseExpression()) : this.parseCapture(tag, this.skip('pipe'));
    return makeNode('Set', tag, { target, value });
  }

  protected override parseFilterStatement(): Statement {
    const tag = this.expect('symbol');
    return makeNode('Output', tag, { children: [this.parseCapture(tag, true)] });
  }

  /** A body as a value, passed through the filters that its opening tag names. */
  private parseCapture(tag: Token, filtered: boolean): Expression {
    const capture = makeNode('Capture', tag, { body: makeNode('NodeList', tag, { children: [] }) });
    let value: Expression = capture;
    for (let more = filtered; more; more = this.skip('pipe')) value = this.parseOneFilter(value);
    capture.body = this.parseBody(tag);
    return value;
  }

  private parseWith(tag: Token): Statement {
    const bindings: Node<'Pair'>[] = [];
    while (this.peek().type !== 'block-end') {
      if (bindings.length > 0) this.expect('comma');
      const key = this.parseTarget();
      if (!this.skipValue('operator', '=')) this.unexpected("'='");
      bindings.push(makeNode('Pair', key, { key, value: this.parseInlineIf() }));
    }
    return makeNode('With', tag, { bindings, body: this.parseBody(tag) });
  }

  protected override parseCall(): Statement {
    const tag = this.expect('symbol');
    const args = this.parseOptionalSignature();
    const call = this.parseInlineIf();
    if (call.typename !== 'FunCall') this.fail("'call' needs a call of a macro", tag.lineno, tag.colno);
    const value = makeNode('Caller', tag, { args, body: this.parseBody(tag) });
    call.args.named.push(makeNode('NamedArgument', tag, { name: 'caller', value }));
    return makeNode('Output', tag, { children: [call] });
  }

  protected override parseBlock(): Statement {
    const tag = this.expect('symbol');
    const name = this.expect('symbol').value;
    const [scoped, required] = [this.skipSymbol('scoped'), this.skipSymbol('required')];
    this.advanceAfterBlockEnd(tag.value);
    const body = this.parseUntilBlocks('endblock');
    this.expectWord('endblock');
    this.skipSymbol(name);
    return this.ended(makeNode('Block', tag, { name, scoped, required, body }));
  }

  protected override parseInclude(): Statement {
    const tag = this.expect('symbol');
    const template = this.parseInlineIf();
    const ignoreMissing = this.skipSymbol('ignore');
    if (ignoreMissing) this.expectWord('missing');
    return this.ended(
      makeNode('Include', tag, { template, ignoreMissing, withContext: this.parseWithContext() ?? true }),
    );
  }

  protected override parseFrom(): Statement {
    const tag = this.expect('symbol');
    const template = this.parseInlineIf();
    this.expectWord('import');
    const names: [string, string][] = [];
    let withContext: boolean | null = null;
    do {
      withContext = this.parseWithContext();
      if (withContext !== null) break;
      const name = this.expect('symbol').value;
      if (name.startsWith('_')) this.fail('a name that starts with an underscore cannot be imported');
      names.push([name, this.skipSymbol('as') ? this.expect('symbol').value : name]);
      withContext = this.parseWithContext();
    } while (withContext === null && this.skip('comma'));
    return this.ended(makeNode('FromImport', tag, { template, names, withContext: withContext ?? false }));
  }
}

export function parseTokens(tokens: readonly Token[], options: ParseOptions): Body {
  return new TemplateParser(tokens, options).parse();
}
