import { randomUUID } from 'node:crypto';
import { decodeText } from '../values/bytes.ts';

/** Text that no file or name on the host holds, to part the pieces of one reply. */
export function newBoundary(): string {
  return `@${randomUUID().replaceAll('-', '')}@`;
}

/** Reads output piece by piece, each piece ending in the boundary. */
export class Sections {
  private offset = 0;

  constructor(
    private readonly output: Buffer,
    private readonly boundary: string,
  ) {}

  get exhausted(): boolean {
    return !this.output.includes(this.boundary, this.offset);
  }

  bytes(): Buffer {
    const end = this.output.indexOf(this.boundary, this.offset);
    if (end < 0) throw new Error("The host's reply ended early.");
    const section = this.output.subarray(this.offset, end);
    this.offset = end + this.boundary.length;
    return section;
  }

  text(): string {
    return decodeText(this.bytes());
  }
}
