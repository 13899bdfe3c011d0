import { randomBytes } from 'node:crypto';

const OPENER = 0x1e;
const CLOSER = ';'.charCodeAt(0);

/**
 * Marks that a shell prints between the bytes of its output: a control character, a random token, a word and `;`.
 * The shell code spells the control character as an escape, so an echo or a trace of that code is not a mark.
 */
export class Marks {
  readonly token = randomBytes(12).toString('hex');

  /** A `printf` format that prints one mark. */
  format(word: string): string {
    return `\\036${this.token}${word};`;
  }

  /** The shell command that prints one mark. */
  print(word: string): string {
    return `printf '${this.format(word)}'`;
  }
}

export interface FrameListener {
  data(chunk: Buffer): void;
  mark(word: string): void;
}

/** Splits a byte stream into data and marks, wherever its chunks happen to end. */
export class FrameReader {
  private readonly prefix: Buffer;
  private held: Buffer | undefined;

  constructor(
    marks: Marks,
    private readonly listener: FrameListener,
  ) {
    this.prefix = Buffer.from(String.fromCharCode(OPENER) + marks.token);
  }

  push(chunk: Buffer): void {
    let rest = this.held ? Buffer.concat([this.held, chunk]) : chunk;
    this.held = undefined;
    while (rest.length > 0) {
      const start = this.findMark(rest);
      if (start > 0) this.listener.data(rest.subarray(0, start));
      const end = rest.indexOf(CLOSER, start + this.prefix.length);
      if (end < 0) {
        if (start < rest.length) this.held = rest.subarray(start);
        return;
      }
      this.listener.mark(rest.toString('latin1', start + this.prefix.length, end));
      rest = rest.subarray(end + 1);
    }
  }

  /** Where a mark starts, or may start once more bytes have come; else the length. */
  private findMark(bytes: Buffer): number {
    const whole = bytes.indexOf(this.prefix);
    if (whole >= 0) return whole;
    const tailStart = Math.max(0, bytes.length - this.prefix.length);
    const opener = bytes.subarray(tailStart).lastIndexOf(OPENER);
    if (opener < 0) return bytes.length;
    const tail = bytes.subarray(tailStart + opener);
    return tail.equals(this.prefix.subarray(0, tail.length)) ? tailStart + opener : bytes.length;
  }
}
