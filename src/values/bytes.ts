import { isUtf8 } from 'node:buffer';

const ESCAPE_BASE = 0xdc00;
const ESCAPED_BYTE = /([\udc80-\udcff])/u;
const SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** Bytes that are not UTF-8 become lone surrogates, which `encodeText` turns back: an edit leaves them as they were. */
export function decodeText(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(SEQUENCE, (sequence) => {
    const piece = Buffer.from(sequence, 'latin1');
    return isUtf8(piece) ? piece.toString() : String.fromCharCode(...[...piece].map((byte) => ESCAPE_BASE + byte));
  });
}

export function encodeText(text: string): Buffer {
  const pieces = text.split(ESCAPED_BYTE);
  return Buffer.concat(
    pieces.map((piece, index) => (index % 2 ? Buffer.of(piece.charCodeAt(0) - ESCAPE_BASE) : Buffer.from(piece))),
  );
}

/** Whether a decoded text had bytes that are not of its encoding. */
export function hasForeignBytes(text: string): boolean {
  return ESCAPED_BYTE.test(text);
}
