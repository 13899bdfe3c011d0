import { UserError } from '../../errors.ts';
import { asText } from '../../values/callable.ts';
import { type Traced, traced } from '../../values/origin.ts';
import { str } from '../../values/python.ts';
import { type BuiltinLookup, integerOption, listed, lookup, readLookupText, splitTerm } from './lookup.ts';

/** Rows as Excel writes them: a field in double quotes may hold delimiters, line breaks and doubled quotes. */
function parseRows(text: string, delimiter: string): string[][] {
  const stop = `\\u{${delimiter.codePointAt(0)?.toString(16)}}`;
  const field = new RegExp(`(?:"([^"]*(?:""[^"]*)*)")?([^${stop}\\r\\n]*)(${stop}|\\r\\n?|\\n|$)`, 'gu');
  const rows: string[][] = [];
  let row: string[] = [];
  for (const [whole, quoted = '', plain, end] of text.matchAll(field)) {
    if (row.length === 0 && /^[\r\n]*$/.test(whole)) continue;
    row.push(quoted.replaceAll('""', '"') + plain);
    if (end === delimiter) continue;
    rows.push(row);
    row = [];
  }
  return rows;
}

const OPTIONS = { file: 'ansible.csv', delimiter: 'TAB', encoding: 'utf-8', col: 1n, keycol: 0n, default: null };

export const csvfile: BuiltinLookup = lookup(OPTIONS, (terms, given, context) =>
  (terms.length > 0 ? terms : ['']).flatMap((term): Traced[] => {
    const { subject: key, options } = splitTerm(asText(term, 'each key'), given);
    if (key === '')
      throw new UserError('Search key is required but was not found', { hint: 'Give it before the options.' });
    const delimiter = ['TAB', '\\t'].includes(str(options.delimiter)) ? '\t' : str(options.delimiter);
    if ([...delimiter].length !== 1) throw new UserError('the delimiter must be one character');
    const { text, origin } = readLookupText(options.file, options.encoding, context);
    const rows = parseRows(text, delimiter);
    const row = rows.find((fields) => fields.at(integerOption(options.keycol, 'keycol')) === key);
    if (!row) return listed(options.default ?? []);
    const value = row.at(integerOption(options.col, 'col'));
    if (value === undefined) throw new UserError(`the row of '${key}' has no column ${options.col}`);
    return [traced(value, origin)];
  }),
);
