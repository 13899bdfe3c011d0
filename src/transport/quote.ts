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

/** Shell code with every `${}` quoted as a word, and every list as that many words. Backslashes stay as typed. */
export function sh(code: TemplateStringsArray, ...values: readonly (string | number | readonly string[])[]): string {
  const words = values.map((value) => (typeof value === 'object' ? commandLine(value) : quote(String(value))));
  return String.raw(code, ...words);
}

/** A format with which `printf` prints exactly these bytes, in any locale. */
export function printfFormat(bytes: Buffer): string {
  return bytes
    .toString('latin1')
    .replace(/^-|[^\n -~]|['%\\]/g, (character) =>
      character === '%' ? '%%' : `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`,
    );
}

/** A built-in command that prints exactly these bytes, in any locale. */
export function printing(bytes: Buffer): string {
  return `printf '${printfFormat(bytes)}'`;
}
