import { Composer, type CST, type Document, Lexer, Parser } from 'yaml';

/** The library only gives the structure: the types of scalars, merges and aliases follow Ansible's rules, not its own. */
const OPTIONS = { schema: 'failsafe', uniqueKeys: false, strict: false };

/** The syntax trees of a text's documents. Each lists its own errors. */
export function parseSyntax(text: string): Document.Parsed[] {
  const documents = compose(text, new Lexer());
  if (documents.every(isSound)) return documents;
  // The strict reading is the one that finds where a quote or bracket was left open.
  const lenient = compose(text, lenientLexer());
  return lenient.every(isSound) ? lenient : documents;
}

function isSound(document: Document.Parsed): boolean {
  return document.errors.length === 0;
}

function compose(text: string, lexer: Lexer): Document.Parsed[] {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  for (const lexeme of lexer.lex(text)) for (const token of parser.next(lexeme)) tokens.push(token);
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
