import nodes from 'nunjucks/src/nodes.js';
import type { Position } from '../../errors.ts';
import type { Key } from '../../values/value.ts';

/** Where a token or node begins. Both count from 0, as in Nunjucks. */
export interface Place {
  readonly lineno: number;
  readonly colno: number;
}

/** Where a place is in the user's file, given where the template's text begins there. */
export function positionAt(origin: Position | undefined, { lineno, colno }: Place): Position | undefined {
  return origin && { file: origin.file, line: origin.line + lineno, column: origin.column + colno };
}

type Unary = { target: Expression };
type Binary = { left: Expression; right: Expression };
type Items = { children: Expression[] };
type Applied = { name: Node<'Symbol'>; input: Expression; args: Node<'Arguments'> };
export type Body = Node<'NodeList'>;
export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | 'not in';
type ArithmeticKind = 'Add' | 'Sub' | 'Mul' | 'Div' | 'FloorDiv' | 'Mod' | 'Pow';

interface ExpressionFields extends Record<ArithmeticKind | 'And' | 'Or' | 'Concat', Binary> {
  Literal: { value: Key };
  Symbol: { value: string };
  Array: Items;
  Tuple: Items;
  Dict: { children: Node<'Pair'>[] };
  /** `dotted` tells `a.b`, which tries methods first, from `a['b']`. */
  LookupVal: { target: Expression; val: Expression; dotted: boolean };
  Slice: { target: Expression; start: Expression | null; stop: Expression | null; step: Expression | null };
  FunCall: { name: Expression; args: Node<'Arguments'> };
  Filter: Applied;
  Is: Applied;
  InlineIf: { cond: Expression; body: Expression; else_: Expression | null };
  Compare: { expr: Expression; ops: Node<'CompareOperand'>[] };
  Not: Unary;
  Neg: Unary;
  Pos: Unary;
  Capture: { body: Body };
  Caller: { args: Node<'Arguments'>; body: Body };
}

interface StatementFields {
  Output: { children: [Expression | Node<'TemplateData'>] };
  NodeList: { children: Statement[] };
  If: { cond: Expression; body: Body; else_: Body | Node<'If'> | null };
  For: {
    name: Expression;
    arr: Expression;
    test: Expression | null;
    recursive: boolean;
    body: Body;
    else_: Body | null;
  };
  Set: { target: Expression; value: Expression };
  With: { bindings: Node<'Pair'>[]; body: Body };
  Do: { value: Expression };
  LoopControl: { action: 'break' | 'continue' };
  Macro: { name: Expression; args: Node<'Arguments'>; body: Body };
  Block: { name: string; scoped: boolean; required: boolean; body: Body };
  Extends: { template: Expression };
  Include: { template: Expression; ignoreMissing: boolean; withContext: boolean };
  Import: { template: Expression; target: Expression; withContext: boolean | null };
  FromImport: { template: Expression; names: [name: string, alias: string][]; withContext: boolean };
}

interface Fields extends ExpressionFields, StatementFields {
  TemplateData: { value: string };
  Pair: { key: Expression; value: Expression };
  CompareOperand: { type: Comparison; expr: Expression };
  Arguments: {
    positional: Expression[];
    named: Node<'NamedArgument'>[];
    /** `*list` and `**mapping`. */
    spread: Expression | null;
    spreadNamed: Expression | null;
  };
  NamedArgument: { name: string; value: Expression };
}

export type Kind = keyof Fields;
export type Node<K extends Kind = Kind> = K extends Kind ? { readonly typename: K } & Place & Fields[K] : never;
export type Expression = Node<keyof ExpressionFields>;
export type Statement = Node<keyof StatementFields>;

const addedClasses = new Map<Kind, typeof nodes.Node>();

/** Makes one of Nunjucks' nodes, extending its set of classes for what only Jinja has. */
export function makeNode<K extends Kind>(kind: K, place: Place, fields: Fields[K]): Node<K> {
  let NodeClass = nodes[kind] ?? addedClasses.get(kind);
  if (!NodeClass) {
    NodeClass = nodes.Node.extend(kind, { fields: Object.keys(fields) });
    addedClasses.set(kind, NodeClass);
  }
  return Object.assign(new NodeClass(place.lineno, place.colno), fields) as unknown as Node<K>;
}

export function childrenOf(node: Node): Node[] {
  // Every template is walked several times, and `flat()` is slow.
  const children: unknown[] = [];
  for (const field of Object.values(node)) {
    if (Array.isArray(field)) children.push(...field);
    else children.push(field);
  }
  return children.filter((child): child is Node => child instanceof nodes.Node);
}

/** Whether the node, or any below it, passes the test. */
export function someNode(node: Node, test: (node: Node) => boolean): boolean {
  return test(node) || childrenOf(node).some((child) => someNode(child, test));
}

export function mentions(node: Node, name: string): boolean {
  return someNode(node, (each) => each.typename === 'Symbol' && each.value === name);
}

/** The text of a string literal. */
export function constantText(node: Node | undefined): string | undefined {
  return node?.typename === 'Literal' && typeof node.value === 'string' ? node.value : undefined;
}
