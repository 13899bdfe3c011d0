import { UserError } from '../errors.ts';

const SAFE_WORD = /^[\w@%+:,./-]+$/;

/** One word for a POSIX shell. This is the only place that quotes for a host. */
export function quote(word: string): string {
  if (word.includes('\0')) throw new UserError('A path or command argument cannot hold a NUL character.');
  return SAFE_WORD.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function commandLine(words: readonly string[]): string {
  return words.map(quote).join(' ');
}

/** A format with which `printf` prints exactly these bytes, in any locale. */
export function printfFormat(bytes: Buffer): string {
  return bytes
    .toString('latin1')
    .replace(/^-|[^\n -~]|['%\\]/g, (character) =>
      character === '%' ? '%%' : `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`,
    );
}
