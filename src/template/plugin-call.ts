import { step } from '../controller/suspension.ts';
import { SECRET, type Traced, traced } from '../values/origin.ts';
import type { Value } from '../values/value.ts';
import type { LookupContext } from './lookups/lookup.ts';
import { mixedOrigin } from './tracing.ts';

/** Runs a plugin, which may read variables by itself. Its result is secret if any of those is, or of what it was given. */
export function runPlugin<T extends Value>(
  scope: LookupContext,
  given: readonly Traced[],
  run: (context: LookupContext) => T,
): Traced<T> {
  const read = step((): Traced[] => []);
  const watching = (name: string): Traced | undefined => {
    const value = scope.read(name);
    if (value !== undefined) read.push(value);
    return value;
  };
  const result = run(Object.create(scope, { read: { value: watching } }));
  return traced(result, mixedOrigin([...given, ...read]) & SECRET);
}
