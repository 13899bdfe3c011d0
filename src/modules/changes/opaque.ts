import type { ChangeOf, Diff, Host } from '../../host/contract.ts';
import type { Script } from '../../transport/script.ts';
import type { PyObject } from '../../values/value.ts';
import type { ExecutorContext } from '../contract.ts';

/** `T`, if there is no function in it. */
type PlainData<T> = T extends Buffer | Script | PyObject | ReadonlyMap<unknown, unknown>
  ? T
  : T extends (...args: never[]) => unknown
    ? never
    : { readonly [Key in keyof T]: PlainData<T[Key]> };

/** A step of several requests whose course depends on what the host answers, such as a reboot. */
export interface OpaqueChange<Outcome = unknown> extends ChangeOf<'opaque', Outcome> {
  /** The name that `defineProcedure` was given. */
  readonly procedure: string;
  readonly input: unknown;
  readonly diff?: Diff;
}

type Description = Pick<OpaqueChange, 'summary' | 'diff'> & { readonly kind?: 'command' | 'system' };
type Procedure<Input, Outcome> = (input: Input, host: Host, context: ExecutorContext) => Promise<Outcome>;

/** Filled as modules are loaded. It holds code, and nothing of any run. */
const procedures = new Map<string, Procedure<never, unknown>>();

/** Call it at the top of a file. It gives the function with which a plan asks for the procedure to be run. */
export function defineProcedure<Input, Outcome>(
  name: string,
  procedure: Procedure<Input, Outcome>,
): (description: Description, input: Input & PlainData<Input>) => OpaqueChange<Outcome> {
  if (procedures.has(name)) throw new Error(`Two procedures are named '${name}'.`);
  procedures.set(name, procedure);
  return ({ kind = 'command', ...description }, input) => ({
    type: 'opaque',
    kind,
    ...description,
    procedure: name,
    input,
  });
}

export function applyOpaque(change: OpaqueChange, host: Host, context: ExecutorContext): Promise<unknown> {
  const procedure = procedures.get(change.procedure) as Procedure<unknown, unknown>;
  return procedure(change.input, host, context);
}
