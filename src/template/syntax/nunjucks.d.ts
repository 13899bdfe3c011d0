// Nunjucks ships no types. These describe the parts of its parser and nodes that are used, at the pinned version.

declare module 'nunjucks/src/nodes.js' {
  interface NodeClass {
    new (lineno: number, colno: number): object;
    extend(name: string, properties: { fields: string[] }): NodeClass;
  }
  const nodes: { readonly Node: NodeClass; readonly [name: string]: NodeClass | undefined };
  export default nodes;
}

declare module 'nunjucks/src/parser.js' {
  type Token = import('./lexer.ts').Token;
  type Expression = import('./tree.ts').Expression;
  type Statement = import('./tree.ts').Statement;
  type Node<K extends import('./tree.ts').Kind> = import('./tree.ts').Node<K>;

  class Parser {
    constructor(tokens: { nextToken(): Token | null; readonly tags: Record<string, string> });
    protected breakOnBlocks: string[] | null;
    protected nextToken(): Token | null;
    protected peekToken(): Token | null;
    protected skip(type: Token['type']): boolean;
    protected skipValue(type: Token['type'], value: string): boolean;
    protected skipSymbol(name: string): boolean;
    protected expect(type: Token['type']): Token;
    protected error(message: string, lineno?: number, colno?: number): Error;
    protected fail(message: string, lineno?: number, colno?: number): never;
    protected advanceAfterBlockEnd(name?: string): Token;
    protected advanceAfterVariableEnd(): void;

    protected parseExpression(): Expression;
    protected parseInlineIf(): Expression;
    protected parseOr(): Expression;
    protected parseIn(): Expression;
    protected parsePow(): Expression;
    protected parseUnary(noFilters?: boolean): Expression;
    protected parsePrimary(noPostfix?: boolean): Expression;
    protected parsePostfix(node: Expression): Expression;
    protected parseFilter(node: Expression): Expression;
    protected parseFilterName(): Node<'Symbol'>;
    protected parseSignature(): Node<'Arguments'>;

    protected parseStatement(): Statement | null;
    protected parseUntilBlocks(...names: string[]): Node<'NodeList'>;
    protected parseWithContext(): boolean | null;
    protected parseFor(): Statement;
    protected parseSet(): Statement;
    protected parseCall(): Statement;
    protected parseBlock(): Statement;
    protected parseInclude(): Statement;
    protected parseFrom(): Statement;
    protected parseFilterStatement(): Statement;
    parse(): Node<'NodeList'>;
  }
  const parser: { readonly Parser: typeof Parser };
  export default parser;
}
