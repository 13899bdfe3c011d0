import { MASK } from './words.ts';

/** Texts are found by this many characters at their start, so none may be shorter. */
export const MIN_LENGTH = 4;
const STARTS = 2 ** 18;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

const startAt = (text: string, at: number): number =>
  (((text.charCodeAt(at) * 131 + text.charCodeAt(at + 1)) * 131 + text.charCodeAt(at + 2)) * 131 +
    text.charCodeAt(at + 3)) &
  (STARTS - 1);

const standsAlone = (text: string, from: number, to: number): boolean =>
  !WORD_CHARACTER.test(text.charAt(from - 1)) && !WORD_CHARACTER.test(text.charAt(to));

/** Masks any number of texts in one pass. More can be added at any time, at no cost for those that there are. */
export class TextSearch {
  /** With whether it counts only as a whole word. */
  private readonly texts = new Map<string, boolean>();
  /** The lengths of the texts that start alike, longest first. */
  private readonly lengths = new Map<number, number[]>();
  /** Says without a look-up that no text starts here. */
  private starts: Uint8Array | undefined;

  add(text: string, asWord: boolean): void {
    if (text.length < MIN_LENGTH) return;
    this.texts.set(text, asWord && this.texts.get(text) !== false);
    const start = startAt(text, 0);
    this.starts ??= new Uint8Array(STARTS);
    this.starts[start] = 1;
    const lengths = this.lengths.get(start) ?? [];
    if (!lengths.includes(text.length))
      this.lengths.set(
        start,
        [...lengths, text.length].sort((a, b) => b - a),
      );
  }

  has(text: string, withWords: boolean): boolean {
    const asWord = this.texts.get(text);
    return asWord === false || (asWord === true && withWords);
  }

  /** Texts that overlap get one mask. */
  mask(text: string, withWords: boolean): string {
    const { starts } = this;
    if (!starts) return text;
    let masked = '';
    let end = 0;
    for (let at = 0; at + MIN_LENGTH <= text.length; at++) {
      const start = startAt(text, at);
      const to = starts[start] ? this.endOfMatch(text, at, start, withWords) : 0;
      if (to <= end) continue;
      if (at >= end) masked += text.slice(end, at) + MASK;
      end = to;
    }
    return end === 0 ? text : masked + text.slice(end);
  }

  private endOfMatch(text: string, at: number, start: number, withWords: boolean): number {
    for (const length of this.lengths.get(start) ?? []) {
      const to = at + length;
      const asWord = to <= text.length ? this.texts.get(text.slice(at, to)) : undefined;
      if (asWord === false || (asWord && withWords && standsAlone(text, at, to))) return to;
    }
    return 0;
  }
}
