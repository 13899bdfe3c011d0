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

const NONE: readonly number[] = [];

/** Masks any number of texts in one pass. More can be added at any time, at no cost for those that there are. */
export class TextSearch {
  /** With whether it counts only as a whole word. */
  private readonly texts = new Map<string, boolean>();
  /**
   * The first 4, 8, 16 and so on characters of each text, with the lengths of the texts that end before the next step.
   * A search thus stops where the output parts from all texts, however many start alike.
   */
  private readonly prefixes = new Map<string, readonly number[]>();
  /** Says without a look-up that no text starts here. */
  private starts: Uint8Array | undefined;

  add(text: string, asWord: boolean): void {
    if (text.length < MIN_LENGTH) return;
    this.texts.set(text, asWord && this.texts.get(text) !== false);
    this.starts ??= new Uint8Array(STARTS);
    this.starts[startAt(text, 0)] = 1;
    for (let size = MIN_LENGTH; size <= text.length; size *= 2) {
      const prefix = text.slice(0, size);
      const lengths = this.prefixes.get(prefix);
      const endsHere = text.length < size * 2 && !lengths?.includes(text.length);
      if (endsHere || !lengths) this.prefixes.set(prefix, endsHere ? [...(lengths ?? NONE), text.length] : NONE);
    }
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
      const to = starts[startAt(text, at)] ? this.endOfMatch(text, at, withWords) : 0;
      if (to <= end) continue;
      if (at >= end) masked += text.slice(end, at) + MASK;
      end = to;
    }
    return end === 0 ? text : masked + text.slice(end);
  }

  /** Of the longest text that starts here. */
  private endOfMatch(text: string, at: number, withWords: boolean): number {
    let end = 0;
    for (let size = MIN_LENGTH; at + size <= text.length; size *= 2) {
      const lengths = this.prefixes.get(text.slice(at, at + size));
      if (!lengths) break;
      for (const length of lengths) {
        const to = at + length;
        const asWord = to > end && to <= text.length ? this.texts.get(text.slice(at, to)) : undefined;
        if (asWord === false || (asWord && withWords && standsAlone(text, at, to))) end = to;
      }
    }
    return end;
  }
}
