import { messageOf, type Position, UserError } from '../errors.ts';
import { addOutputLines } from '../modules/carry-out.ts';
import { type Effect, ModuleFailure } from '../modules/contract.ts';
import { LostRequestError, UnreachableError } from '../transport/contract.ts';
import { dictFromPlain } from '../values/plain.ts';
import { truthy } from '../values/python.ts';
import type { Dict } from '../values/value.ts';
import type { Report, Status } from './events.ts';

/** What a task's success adds to the run's state. */
export interface TaskEffect {
  readonly effect: Effect | { readonly kind: 'facts'; readonly values: Dict };
  /** Under `delegate_facts`, the host that gets it in place of the task's own. */
  readonly recipient?: string;
}

export function editsInventory({ effect }: TaskEffect): boolean {
  return effect.kind === 'add-host' || effect.kind === 'group-by';
}

/** A file or role that a dynamic include asks for. */
export interface Inclusion {
  readonly args: Dict;
  readonly loopVariables: Dict;
  readonly label: string | undefined;
}

/** All that the play needs to know of a task on one host. Working it out changes nothing in the run. */
export interface Outcome extends Report {
  readonly effects: readonly TaskEffect[];
  readonly notifications: readonly string[];
  readonly inclusions: readonly Inclusion[];
  /** `ignore_errors` or `ignore_unreachable` covers the failure. */
  readonly ignored: boolean;
  readonly noLog: boolean;
  readonly looped: boolean;
  /** The connection was lost while the host was at work. */
  readonly cutShort?: boolean;
  /** A failure that no `rescue` takes up. */
  readonly isFinal?: boolean;
}

/** The verdict of `failed_when` outranks `failed`, which retries that ran out still set. */
function statusOf(result: Dict): Status {
  const is = (name: string): boolean => truthy(result.get(name) ?? false);
  if (is(result.has('failed_when_result') ? 'failed_when_result' : 'failed')) return 'failed';
  if (is('unreachable')) return 'unreachable';
  return (['skipped', 'changed'] as const).find(is) ?? 'ok';
}

export function isFailure(status: Status): boolean {
  return status === 'failed' || status === 'unreachable';
}

export function outcomeOf(result: Dict, details: Partial<Outcome> = {}): Outcome {
  return {
    result,
    changes: [],
    delegate: undefined,
    problem: undefined,
    shown: false,
    effects: [],
    notifications: [],
    inclusions: [],
    ignored: false,
    noLog: false,
    looped: false,
    ...details,
    status: statusOf(result),
  };
}

/** The failure of a task whose templates or conditions cannot be evaluated. Under the classic rules it has no `changed`. */
export function renderingFailure(error: unknown, position: Position | undefined, classic: boolean): Outcome {
  const outcome = failureOf(error, position);
  if (classic && outcome.status === 'failed' && !(error instanceof ModuleFailure)) outcome.result.delete('changed');
  return outcome;
}

/** Told from the result, since a journal keeps no more of an outcome. */
export function isRenderingFailure({ status, result }: Outcome): boolean {
  return status === 'failed' && !result.has('changed');
}

/** The outcome of a task that threw. `position` counts where the error knows no nearer place. */
export function failureOf(error: unknown, position: Position | undefined, details: Partial<Outcome> = {}): Outcome {
  const message = messageOf(error);
  const returned = error instanceof ModuleFailure ? error.result : {};
  const state = error instanceof UnreachableError ? { unreachable: true } : { failed: true };
  const result = dictFromPlain({ changed: false, ...returned, ...state, msg: message });
  addOutputLines(result);
  const known = error instanceof UserError ? error : undefined;
  // Errors of the operating system have a code; anything else that is not the user's is ours.
  const isDefect = !known && !(error instanceof Error && 'code' in error);
  const hint = isDefect ? 'This is a defect in deployctl. Please report it, with the task.' : known?.hint;
  const cutShort = error instanceof LostRequestError;
  return outcomeOf(result, { ...details, cutShort, problem: { message, position: known?.position ?? position, hint } });
}
