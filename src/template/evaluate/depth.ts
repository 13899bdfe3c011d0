import { UserError } from '../../errors.ts';
import { MAX_CALL_DEPTH } from '../limits.ts';

// Rendering is synchronous, so one counter serves all hosts, and also sees loops that pass through `hostvars`.
let depth = 0;

/** Runs one more level of variables, macros or includes, refusing endless recursion. */
export function deeper<T>(run: () => T): T {
  if (depth >= MAX_CALL_DEPTH) {
    throw new UserError(`Recursive loop detected: templates call one another more than ${MAX_CALL_DEPTH} deep`);
  }
  depth++;
  try {
    return run();
  } catch (error) {
    // The stack or the longest string of JavaScript, reached for example by printing a list that holds itself.
    if (error instanceof RangeError)
      throw new UserError(`A template or value is too large or too deep: ${error.message}`);
    throw error;
  } finally {
    depth--;
  }
}
