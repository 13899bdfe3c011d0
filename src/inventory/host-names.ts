import { ParseError, type Position } from '../errors.ts';

/** How many hosts one name with ranges may stand for. */
export const MAX_RANGE_HOSTS = 100_000;

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const RANGE_HINT = 'Write a range as [01:20], [a:f] or [0:100:10].';

export interface Address {
  readonly name: string;
  readonly port?: bigint;
}

/** Reads `name:22` and `[2001:db8::1]:22`. An IPv6 address without brackets has no port. */
export function splitPort(written: string): Address {
  const [, name, port] = /^(.+):(\d+)$/.exec(written) ?? [];
  if (name === undefined || port === undefined) return { name: written };
  const enclosed = /^\[((?:[^[\]]|\[[^[\]]*\])+)\]$/.exec(name)?.[1];
  if (enclosed !== undefined && !/^\w*:\w+(:\d+)?$/.test(enclosed)) return { name: enclosed, port: BigInt(port) };
  return name.replace(/\[[^[\]]*\]/g, '').includes(':') ? { name: written } : { name, port: BigInt(port) };
}

/** The hosts that an inventory's `web[01:20].example.com:2222` stands for. */
export function expandHosts(written: string, position?: Position): { names: string[]; port?: bigint } {
  const { name, port } = splitPort(written);
  const pieces = name.split(/\[([^[\]]*)\]/);
  let names = [''];
  for (const [index, piece] of pieces.entries()) {
    if (/[[\]]/.test(piece)) {
      throw new ParseError(`The brackets in the host name '${written}' do not pair up.`, {
        position,
        hint: RANGE_HINT,
      });
    }
    const parts = index % 2 === 0 ? [piece] : expandRange(piece, MAX_RANGE_HOSTS / names.length, position);
    names = names.flatMap((start) => parts.map((part) => start + part));
  }
  return { names, port };
}

function expandRange(range: string, room: number, position: Position | undefined): string[] {
  const refuse = (problem: string, hint = RANGE_HINT): never => {
    throw new ParseError(`The host range [${range}] ${problem}.`, { position, hint });
  };
  const match = /^(?:(\d{0,15}):(\d{1,15})|([a-zA-Z]):([a-zA-Z]))(?::(\d+))?$/.exec(range) ?? refuse('is not valid');
  const [, low = '', high = '', lowLetter, highLetter, stride = '1'] = match;
  const first = lowLetter ? LETTERS.indexOf(lowLetter) : Number(low);
  const last = highLetter ? LETTERS.indexOf(highLetter) : Number(high);
  const step = Number(stride);
  const width = /^0\d/.test(low) ? low.length : 0;
  if (width > 0 && high.length !== width)
    refuse('has a leading zero, so both of its ends need the same number of digits');
  if (first > last) refuse('ends before it begins');
  if (step === 0) refuse('has a step of 0');
  const length = Math.floor((last - first) / step) + 1;
  if (length > room) refuse(`makes more than ${MAX_RANGE_HOSTS} hosts`, 'Check its ends, or split it.');
  return Array.from({ length }, (_, index) => {
    const value = index === 0 ? first : first + index * step;
    return lowLetter ? LETTERS.charAt(value) : String(value).padStart(width, '0');
  });
}
