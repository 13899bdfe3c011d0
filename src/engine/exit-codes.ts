import { Findings, OptionError, ParseError, UserError } from '../errors.ts';
import { VaultError } from '../formats/vault.ts';

/** Ansible's exit codes. */
export const EXIT = {
  ok: 0,
  error: 1,
  usage: 2,
  failed: 2,
  unreachable: 4,
  unparsable: 4,
  badOption: 5,
  drift: 10,
  undecided: 11,
  interrupted: 99,
} as const;

/** Why a signal aborted the command. */
export class Interruption extends UserError {}

export function exitCodeFor(error: unknown): number {
  if (error instanceof Interruption) return EXIT.interrupted;
  if (error instanceof OptionError) return EXIT.badOption;
  if (error instanceof Findings) return exitCodeFor(error.findings[0]);
  return error instanceof ParseError && !(error instanceof VaultError) ? EXIT.unparsable : EXIT.error;
}
