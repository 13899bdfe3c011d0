import { HostError } from '../host/shell.ts';
import type { PlainObject } from '../values/plain.ts';
import { ModuleFailure } from './contract.ts';

/** The same failure, with these return values too. */
export function returning(error: unknown, result: PlainObject | undefined): unknown {
  if (!result || !(error instanceof ModuleFailure || error instanceof HostError)) return error;
  const own = error instanceof ModuleFailure ? error.result : {};
  return new ModuleFailure(error.message, { ...result, ...own }, error.hint);
}
