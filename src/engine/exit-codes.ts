import { Findings, ParseError } from '../errors.ts';

/** Ansible's exit codes. */
export const EXIT = { ok: 0, error: 1, usage: 2, failed: 2, unreachable: 4, unparsable: 4, interrupted: 99 } as const;

export function exitCodeFor(error: unknown): number {
  if (error instanceof Findings) return exitCodeFor(error.findings[0]);
  return error instanceof ParseError ? EXIT.unparsable : EXIT.error;
}
