import { ParseError, type Position } from '../errors.ts';

/** The classic mistakes, each known by the look of the line that the parser stopped at. */
const HINTS: readonly (readonly [RegExp, string])[] = [
  [/^(?:<{7}|={7}|>{7})/, 'This is the mark of a merge conflict. Resolve the conflict.'],
  [
    /^\s*(?:- +)*[\w.-]+:?\xa0/,
    'This line has a non-breaking space, as text copied from the web may. Use a plain one.',
  ],
  [/^ *(?:- +)*\t/, 'Indent with spaces: YAML does not allow tabs there.'],
  [
    /^\s*(?:- +)*(?:[^\s'"][^'"]*?: +)?(?:\[ *)?\{[{%]/,
    'A value that starts with a template needs quotes around all of it, such as "{{ name }}".',
  ],
  [
    /^\s*(?:- +)*(?:[\w.-]+: +)?(?:"[^"]*"|'[^']*')\s*[^\s#:]/,
    'A value that starts with a quote must end with it. Put the other kind of quotes around the whole value.',
  ],
  [/^\s*(?:- +)*[\w.-]+: +"[^"]*\\[^"\\nt]/, 'Inside double quotes, write a backslash twice, or use single quotes.'],
  [/^\s*(?:- +)*[\w.-]+: +[^\s'"{[].*:(?: |$)/, 'A value that holds a colon and a space needs quotes around it.'],
  [/^\s*(?:- +)*[\w.-]+:[^\s/]/, 'A key needs a space after its colon.'],
  [/^\s*(?:- +)*(?:[\w.-]+: +)?[*@`%]/, 'A value that starts with *, @, ` or % needs quotes around it.'],
];

/** An error in YAML text. Text that is not a file has no position to show, so its message names the line. */
export function yamlError(problem: string, text: string, position: Position, fallbackHint?: string): ParseError {
  const line = text.split('\n')[position.line - 1] ?? '';
  const hint = HINTS.find(([pattern]) => pattern.test(line))?.[1] ?? fallbackHint;
  if (position.file) return new ParseError(`invalid YAML: ${problem}`, { position, hint });
  return new ParseError(`invalid YAML at line ${position.line}, column ${position.column}: ${problem}`, { hint });
}
