import { UserError } from '../errors.ts';

const PIECE = /([ \t\r\n]+)|'([^']*)'|"([^"\\]*(?:\\.[^"\\]*)*)"|\\(.)|(#|[^ \t\r\n'"\\#]+)/sy;

/** Python's `shlex.split`: words as a POSIX shell would see them, with nothing expanded. */
export function splitWords(text: string, { comments = false } = {}): string[] {
  const words: string[] = [];
  let word: string | undefined;
  for (let at = 0; at < text.length; ) {
    PIECE.lastIndex = at;
    const piece = PIECE.exec(text);
    if (!piece) throw new UserError(text[at] === '\\' ? 'No escaped character' : 'No closing quotation');
    const [, space, single, double, escaped, bare] = piece;
    const isComment = comments && bare === '#';
    at = isComment ? text.indexOf('\n', at) + 1 || text.length : PIECE.lastIndex;
    if (space === undefined && !isComment) {
      word = (word ?? '') + (single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? bare);
    } else if (word !== undefined) {
      words.push(word);
      word = undefined;
    }
  }
  return word === undefined ? words : [...words, word];
}
