import { UserError } from '../../errors.ts';
import { compileRegex } from '../../regex/regex.ts';
import { characterCount } from '../../values/text.ts';

const SPACES = '[\\t-\\r ]+';
const LETTER = '[^\\d\\W]';
const BEFORE_DASH = '(?<=[\\w!"\'&.,?])';
const AFTER_HYPHEN = `-(?:(?<=${LETTER}{2}-)|(?<=${LETTER}-${LETTER}-))(?=${LETTER}-?${LETTER})`;
const HYPHENATED_WORD = `${BEFORE_DASH}-{2,}(?=\\w)|[^\\t-\\r ]+?(?:${AFTER_HYPHEN}|(?=${SPACES}|\\Z)|${BEFORE_DASH}(?=-{2,}\\w))`;

const isBlank = (chunk: string | undefined): boolean => chunk?.trim() === '';

/** Breaks one line where Python's `textwrap.wrap` does. */
export function wrapLine(text: string, width: number, breaksLongWords: boolean, breaksOnHyphens: boolean): string[] {
  if (width <= 0) throw new UserError(`invalid width ${width} (must be > 0)`);
  const chunker = compileRegex(`${SPACES}|${breaksOnHyphens ? HYPHENATED_WORD : '[^\\t-\\r ]+'}`);
  const pending = Array.from(chunker.matches(text), (match) => match.text).reverse();
  const lines: string[] = [];
  while (pending.length > 0) {
    if (lines.length > 0 && isBlank(pending.at(-1))) pending.pop();
    const line: string[] = [];
    let room = width;
    for (let chunk = pending.pop(); chunk !== undefined; chunk = pending.pop()) {
      const length = characterCount(chunk);
      if (length <= room || (line.length === 0 && !breaksLongWords)) {
        line.push(chunk);
        room -= length;
        if (room < 0) break;
        continue;
      }
      const head = length > width && breaksLongWords ? fittingPart(chunk, room, breaksOnHyphens) : '';
      if (head) line.push(head);
      pending.push(chunk.slice(head.length));
      break;
    }
    if (isBlank(line.at(-1))) line.pop();
    if (line.length > 0) lines.push(line.join(''));
  }
  return lines;
}

function fittingPart(word: string, room: number, breaksOnHyphens: boolean): string {
  const head = [...word].slice(0, room).join('');
  return (breaksOnHyphens && /^-*[^-].*-/s.exec(head)?.[0]) || head;
}
