import { Composer, CST, type Document, Lexer, Parser, type YAMLError } from 'yaml';
import { ParseError } from '../errors.ts';
import { MAX_NESTING, MAX_YAML_TOKENS } from '../values/limits.ts';
import type { YamlSource } from './yaml-builder.ts';
import { yamlError } from './yaml-errors.ts';

/** The library only gives the structure: the types of scalars, merges and aliases follow Ansible's rules, not its own. */
const OPTIONS = { schema: 'failsafe', uniqueKeys: false, strict: false };

const LEXER_MARKS: readonly string[] = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];

/** The syntax trees of a text's documents. */
export function parseSyntax(source: YamlSource): Document.Parsed[] {
  refuseTooManyTokens(source);
  const strict = composeStrictly(source);
  if (Array.isArray(strict)) return strict;
  const { message, pos } = strict;
  const lenient = compose(source, lenientLexer());
  if (lenient.every((document) => document.errors.length === 0)) return lenient;
  // The strict reading is the one that finds where a quote or bracket was left open.
  const quote = /^Missing closing (["'])/.exec(message)?.[1];
  const offset = quote ? lastQuoteStart(source.text.slice(0, pos[0])) : pos[0];
  const hint = quote ? 'Close the quote that starts here.' : 'Check the indentation of this line and those around it.';
  throw yamlError(message, source.text, source.positionAt(offset), hint);
}

/** The documents or their first error, so that a second reading finds the memory of this one free. */
function composeStrictly(source: YamlSource): Document.Parsed[] | Pick<YAMLError, 'message' | 'pos'> {
  const documents = compose(source, new Lexer());
  const [error] = documents.flatMap((document) => document.errors);
  // Not the error itself, whose stack may hold on to the composer.
  return error ? { message: error.message, pos: error.pos } : documents;
}

/** Counting takes no memory, and a sixth of the time of reading. No character gives more than two tokens. */
function refuseTooManyTokens({ text, positionAt }: YamlSource): void {
  if (text.length * 2 <= MAX_YAML_TOKENS) return;
  let [count, offset] = [0, 0];
  for (const lexeme of lenientLexer().lex(text)) {
    // The lexer's own marks are control characters, which the text cannot hold.
    if (!LEXER_MARKS.includes(lexeme)) offset += lexeme.length;
    if (++count <= MAX_YAML_TOKENS) continue;
    const position = positionAt(offset);
    throw new ParseError(`This YAML is too large: by line ${position.line} it has over ${MAX_YAML_TOKENS} tokens.`, {
      position: position.file ? position : undefined,
      hint: 'Split it into smaller files, or keep it as JSON, which may be some four times as large.',
    });
  }
}

function lastQuoteStart(text: string): number {
  return text.length - ([...new Lexer().lex(text)].at(-1)?.length ?? 0);
}

function compose({ text, positionAt }: YamlSource, lexer: Lexer): Document.Parsed[] {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  for (const lexeme of lexer.lex(text)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > MAX_NESTING) {
      throw yamlError(`it nests deeper than ${MAX_NESTING} levels`, '', positionAt(parser.offset));
    }
  }
  return [...new Composer(OPTIONS).compose([...tokens, ...parser.end()])];
}

type LexerState = (this: LexerInternals) => Generator<string, unknown>;

interface LexerInternals {
  /** The indentation that a continued line must have. */
  indentNext: number;
  parseFlowCollection: LexerState;
  parseQuotedScalar: LexerState;
}

/** Ansible, unlike the YAML standard, lets the lines inside quotes and brackets have any indentation. */
function lenientLexer(): Lexer {
  const lexer = new Lexer();
  const internals = lexer as unknown as LexerInternals;
  for (const name of ['parseFlowCollection', 'parseQuotedScalar'] as const) {
    const state = internals[name];
    internals[name] = function* () {
      const required = this.indentNext;
      this.indentNext = 0;
      const next = yield* state.call(this);
      this.indentNext = required;
      return next;
    };
  }
  return lexer;
}
