import type { Position } from '../errors.ts';
import { hasTemplateSyntax } from '../values/data.ts';
import { compileSource, parseSource, type Source } from './compile.ts';
import type { FileOptions, FunctionKind, TemplateEnvironment } from './contract.ts';
import { isGlobal, LOOKUP_FUNCTIONS } from './globals.ts';
import { dialectOf } from './syntax/dialect.ts';
import { TemplateSyntaxError } from './syntax/lexer.ts';
import { childrenOf, constantText, type Node, positionAt } from './syntax/tree.ts';

export interface Mention {
  readonly kind: FunctionKind | 'variable' | 'template';
  readonly name: string;
  readonly position: Position | undefined;
  /** Inside an `if`, where Jinja minds an unknown filter or test only if it is reached. */
  readonly conditional: boolean;
}

export interface InspectOptions {
  readonly environment: Pick<TemplateEnvironment, 'extensions' | 'cache'>;
  readonly position?: Position;
  /** A condition or other expression that is written without `{{ }}`. */
  readonly bare?: boolean;
  /** For the text of a template file: the switches that it is rendered with. */
  readonly file?: FileOptions;
}

/** Which argument of these filters names another filter or a test. */
const NAMING_ARGUMENT = new Map<string, readonly [FunctionKind, number]>([
  ['map', ['filter', 0]],
  ['select', ['test', 0]],
  ['reject', ['test', 0]],
  ['selectattr', ['test', 1]],
  ['rejectattr', ['test', 1]],
]);
/** What the first term of these lookups names. */
const NAMING_LOOKUPS = new Map<string, Mention['kind']>([
  ['template', 'template'],
  ['vars', 'variable'],
]);
const IMPLICIT_NAMES = ['loop', 'caller', 'varargs', 'kwargs', 'super', 'self'];

function targetNames(node: Node): string[] {
  if (node.typename === 'Symbol') return [node.value];
  return node.typename === 'Tuple' ? node.children.flatMap(targetNames) : [];
}

const parametersOf = ({ positional, named }: Node<'Arguments'>): string[] => [
  ...positional.flatMap(targetNames),
  ...named.map(({ name }) => name),
];

function namedBy(node: Node): [Mention['kind'], string | undefined][] {
  if (node.typename === 'Is') return [['test', node.name.value]];
  if (node.typename === 'Filter') {
    const [kind, index] = NAMING_ARGUMENT.get(node.name.value.replace(/^ansible\.builtin\./, '')) ?? ['filter', -1];
    return [
      ['filter', node.name.value],
      [kind, constantText(node.args.positional[index])],
    ];
  }
  if (node.typename === 'FunCall' && node.name.typename === 'Symbol' && LOOKUP_FUNCTIONS.has(node.name.value)) {
    const [lookup, term] = node.args.positional.map(constantText);
    const kind = NAMING_LOOKUPS.get(lookup?.replace(/^ansible\.builtin\./, '') ?? '');
    return kind
      ? [
          ['lookup', lookup],
          [kind, term],
        ]
      : [['lookup', lookup]];
  }
  return 'template' in node ? [['template', constantText(node.template)]] : [];
}

/** Walks a tree in the order in which it would run, keeping track of the names that the template binds itself. */
class Inspector {
  readonly mentions: Mention[] = [];

  constructor(private readonly origin: Position | undefined) {}

  visit(node: Node, bound: Set<string>, conditional: boolean): void {
    const visit = (child: Node | null, names = bound): void => void (child && this.visit(child, names, conditional));
    const within = (names: string[]): Set<string> => new Set([...bound, ...names]);
    const named = node.typename === 'Symbol' && !bound.has(node.value) && !isGlobal(node.value);
    for (const [kind, name] of named ? [['variable', node.value] as const] : namedBy(node)) {
      if (name !== undefined) this.mentions.push({ kind, name, conditional, position: positionAt(this.origin, node) });
    }
    switch (node.typename) {
      case 'Filter':
      case 'Is':
        for (const child of [node.input, node.args]) visit(child);
        break;
      case 'For':
        for (const child of [node.arr, node.else_]) visit(child);
        for (const child of [node.test, node.body]) visit(child, within(targetNames(node.name)));
        break;
      case 'Set':
        visit(node.value);
        for (const name of targetNames(node.target)) bound.add(name);
        break;
      case 'With':
        for (const { value } of node.bindings) visit(value);
        visit(node.body, within(node.bindings.flatMap(({ key }) => targetNames(key))));
        break;
      case 'Macro':
      case 'Caller':
        if (node.typename === 'Macro') for (const name of targetNames(node.name)) bound.add(name);
        for (const child of [node.args, node.body]) visit(child, within(parametersOf(node.args)));
        break;
      case 'Import':
      case 'FromImport':
        visit(node.template);
        for (const name of 'target' in node ? targetNames(node.target) : node.names.map(([, alias]) => alias))
          bound.add(name);
        break;
      default:
        for (const child of childrenOf(node)) this.visit(child, bound, conditional || 'cond' in node);
    }
  }
}

function inspect(source: Source, { environment }: InspectOptions): Mention[] {
  compileSource(source, environment);
  const inspector = new Inspector(source.origin);
  inspector.visit(parseSource(source, environment).tree, new Set(IMPLICIT_NAMES), false);
  return inspector.mentions;
}

/** The variables, filters, tests, lookups and other templates that a template names. Throws for a syntax error. */
export function inspectTemplate(text: string, options: InspectOptions): Mention[] {
  const origin = options.position;
  if (options.file) return inspect({ kind: 'file', text, origin, dialect: dialectOf(options.file) }, options);
  try {
    if (options.bare) return inspect({ kind: 'condition', text, origin }, options);
  } catch (error) {
    // A condition may also be a template that gives the expression.
    if (!(error instanceof TemplateSyntaxError && hasTemplateSyntax(text))) throw error;
  }
  return inspect({ kind: 'inline', text, origin }, options);
}
