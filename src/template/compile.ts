import { locate, type Position } from '../errors.ts';
import type { Origin } from '../values/origin.ts';
import type { TemplateEnvironment } from './contract.ts';
import { deeper } from './evaluate/depth.ts';
import type { Template } from './evaluate/frame.ts';
import { compileTree } from './evaluate/statements.ts';
import { DEFAULT_DIALECT, type Dialect, readHeader } from './syntax/dialect.ts';
import { lexExpression, lexTemplate, TemplateSyntaxError } from './syntax/lexer.ts';
import { parseTokens } from './syntax/parser.ts';
import { type Body, positionAt } from './syntax/tree.ts';

/**
 * Where a piece of source was written, which decides how it is read: a value in YAML, a template file, a file that
 * another includes, a bare expression, or a bare condition.
 */
export type SourceKind = 'inline' | 'file' | 'included' | 'expression' | 'condition';

export interface Source {
  readonly kind: SourceKind;
  readonly text: string;
  readonly origin: Position | undefined;
  readonly dialect?: Dialect;
  /** `SECRET` for the text of a vault file. */
  readonly secrecy?: Origin;
}

export interface CompiledTemplate extends Template {
  /** With the settings of its `#jinja2:` header. */
  readonly dialect: Dialect;
  /** How many line breaks the source ends with. The result is given as many. */
  readonly finalBreaks: number;
}

type Extensions = Pick<TemplateEnvironment, 'extensions' | 'cache'>;

function reading<T>(origin: Position | undefined, read: () => T): T {
  try {
    return deeper(read);
  } catch (error) {
    throw locate(error, error instanceof TemplateSyntaxError ? positionAt(origin, error.place) : origin);
  }
}

export function parseSource(source: Source, { extensions }: Extensions): { tree: Body; dialect: Dialect } {
  const { kind, text, dialect: base = DEFAULT_DIALECT } = source;
  const options = { extensions, rawStrings: kind === 'inline' || kind === 'expression' };
  return reading(source.origin, () => {
    if (kind === 'expression' || kind === 'condition')
      return { tree: parseTokens(lexExpression(text, base), options), dialect: base };
    const { body, dialect, firstLine } =
      kind === 'included' ? { body: text, dialect: base, firstLine: 0 } : readHeader(text, base);
    return { tree: parseTokens(lexTemplate(body, dialect, firstLine), options), dialect };
  });
}

/** How many line feeds `text` ends with. Ansible counts those, whatever the `newline_sequence`. */
export function countFinal(text: string): number {
  let count = 0;
  while (text.endsWith('\n', text.length - count)) count++;
  return count;
}

/** Each text is parsed once a run. Files are known by their text too, since a play may rewrite one. */
export function compileSource(source: Source, environment: Extensions): CompiledTemplate {
  const { kind, dialect: given = DEFAULT_DIALECT } = source;
  const cache = environment.cache.templates(given === DEFAULT_DIALECT ? kind : JSON.stringify([kind, given]));
  let compiled = cache.get(source.text);
  if (!compiled) {
    const { tree, dialect } = parseSource(source, environment);
    const template = reading(source.origin, () => compileTree(tree, source.kind === 'condition'));
    compiled = { ...template, dialect, finalBreaks: countFinal(source.text.replace(/\r\n?/g, '\n')) };
    cache.set(source.text, compiled);
  }
  return compiled;
}
