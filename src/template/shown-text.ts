import { UserError } from '../errors.ts';
import { originOf, SECRET, type Traced, untraced, withOrigin } from '../values/origin.ts';
import type { Value } from '../values/value.ts';
import type { SecretKeeper } from './contract.ts';
import { isContainer } from './secrecy.ts';
import { wholeOrigin } from './tracing.ts';

// Text that is put together from secrets and other pieces is secret as a whole. So that output can still show those other
// pieces, it is put together a second time from the masked ones.

export const hasSecret = (value: Traced): boolean => (wholeOrigin(value) & SECRET) !== 0;

const PASSWORD_VARIABLE = /^ansible_(?:(?:ssh|become|sudo|su|doas)_)?pass(?:word)?$/;

export const holdsPassword = (variable: string): boolean =>
  variable.startsWith('ansible_') && PASSWORD_VARIABLE.test(variable);

/** Gives the mark to a text that has turned out to be a secret since it was read. */
export function recognised(value: Traced, secrets: SecretKeeper): Traced {
  if (secrets.isEmpty) return value;
  const text = untraced(value);
  return typeof text === 'string' && secrets.isSecret(text) ? withOrigin(value, SECRET) : value;
}

/** The filters that lay their input out as text, and do no more. */
const LAYING_OUT = /^(?:ansible\.\w+\.)?(?:to_(?:nice_)?(?:json|yaml)|join|indent|trim|comment|quote|string)$/;

export function laysOut(filter: string, args: readonly Traced[], named: ReadonlyMap<string, Traced>): boolean {
  const readsAttribute = filter.endsWith('join') && (args.length > 1 || named.has('attribute'));
  return LAYING_OUT.test(filter) && !readsAttribute && !args.some(hasSecret);
}

/** A piece as it may be shown. */
export function maskedPiece(piece: Traced, secrets: SecretKeeper): Value {
  if (!hasSecret(piece)) return untraced(piece);
  secrets.note(piece);
  const value = untraced(piece);
  return typeof value === 'string' || isContainer(value) ? secrets.maskValue(piece, false) : secrets.shown(value);
}

/** Notes how `result` is shown, if it is secret text: as what `compute` makes of the masked pieces. */
export function showComposed(
  result: Traced,
  pieces: readonly Traced[],
  compute: (masked: Value[]) => Value,
  secrets: SecretKeeper,
): Traced {
  const text = untraced(result);
  if (!(originOf(result) & SECRET) || typeof text !== 'string') return result;
  try {
    const shown = compute(pieces.map((piece) => maskedPiece(piece, secrets)));
    if (typeof shown === 'string') secrets.showAs(text, shown);
  } catch (error) {
    // A mask is text, which may not do where a number stood. All of the result is masked then.
    if (!(error instanceof UserError)) throw error;
  }
  return result;
}
