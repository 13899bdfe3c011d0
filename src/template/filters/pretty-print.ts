import { compileRegex } from '../../regex/regex.ts';
import { compare, isNumeric } from '../../values/compare.ts';
import { repr, typeName } from '../../values/python.ts';
import { characterCount, splitLines } from '../../values/text.ts';
import { type Key, Tuple, tuple, type Value } from '../../values/value.ts';

const WIDTH = 80;

/** Python's `pprint.pformat`. */
export function prettyPrint(value: Value): string {
  const sorted = withSortedKeys(value);
  if (typeof sorted !== 'string' || fits(repr(sorted), 0)) return layOut(sorted, 0, 0);
  const pieces = textPieces(sorted, 1, 1);
  return pieces.length > 1 ? `(${pieces.join('\n ')})` : repr(sorted);
}

function withSortedKeys(value: Value): Value {
  if (value instanceof Tuple) return tuple(value.map(withSortedKeys));
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!(value instanceof Map)) return value;
  const kind = (key: Key): string => (isNumeric(key) ? 'int' : typeName(key));
  const entries = [...value].sort(([a], [b]) => (kind(a) === kind(b) ? compare(a, b) : compare(kind(a), kind(b))));
  return new Map(entries.map(([key, item]) => [key, withSortedKeys(item)]));
}

function fits(text: string, taken: number): boolean {
  return characterCount(text) <= WIDTH - taken;
}

/** `column` is where the value starts, and `trailing` counts the characters that follow it on its last line. */
function layOut(value: Value, column: number, trailing: number): string {
  const flat = repr(value);
  if (fits(flat, column + trailing)) return flat;
  if (typeof value === 'string') return textPieces(value, column, trailing).join(`\n${' '.repeat(column)}`) || flat;
  if (!Array.isArray(value) && !(value instanceof Map)) return flat;
  const closer = value instanceof Tuple && value.length === 1 ? ',)' : flat.slice(-1);
  const entries = [...value.entries()].map(([key, item], index, all) => {
    const label = value instanceof Map ? `${repr(key)}: ` : '';
    return (
      label + layOut(item, column + 1 + characterCount(label), index === all.length - 1 ? trailing + closer.length : 1)
    );
  });
  return flat.charAt(0) + entries.join(`,\n${' '.repeat(column + 1)}`) + closer;
}

function textPieces(text: string, column: number, trailing: number): string[] {
  return splitLines(text, true).flatMap((line, lineIndex, lines) => {
    const pieces = [''];
    const words = Array.from(compileRegex('\\S+\\s*|\\s+').matches(line), (word) => word.text);
    for (const [index, word] of words.entries()) {
      const isLast = lineIndex === lines.length - 1 && index === words.length - 1;
      const current = pieces.pop() ?? '';
      if (current === '' || fits(repr(current + word), column + (isLast ? trailing : 0))) pieces.push(current + word);
      else pieces.push(current, word);
    }
    return pieces.map(repr);
  });
}
