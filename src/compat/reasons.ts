import { type Position, UserError } from '../errors.ts';
import { PluginRefusal } from '../python/helper.ts';

/** `unknown` marks what only a run can tell, and `differs` a result that is not Ansible's. Neither counts against a task. */
export type Consequence = 'python' | 'blocked' | 'unknown' | 'differs';

export type Subject = 'module' | 'parameter' | 'filter' | 'test' | 'lookup' | 'template' | 'include' | 'playbook';

/** Why something does not simply run natively. */
export interface Reason {
  readonly consequence: Consequence;
  readonly subject: Subject;
  readonly message: string;
  readonly position: Position | undefined;
  readonly hint?: string | undefined;
  /** A Python plugin is there, and cannot run. */
  readonly refusesPlugin?: boolean;
}

/** The reason that an error stands for. Any error but the user's is thrown again. */
export function reasonFor(error: unknown, subject: Subject, position?: Position): Reason {
  if (!(error instanceof UserError)) throw error;
  const { message, hint } = error;
  const refusesPlugin = [error, error.cause].some((each) => each instanceof PluginRefusal) || undefined;
  return { consequence: 'blocked', subject, message, hint, position: error.position ?? position, refusesPlugin };
}

/** The reason why `check` throws, if it does. */
export async function refusals(
  subject: Subject,
  position: Position | undefined,
  check: () => unknown,
): Promise<Reason[]> {
  try {
    await check();
    return [];
  } catch (error) {
    return [reasonFor(error, subject, position)];
  }
}

export function unknowable(subject: Subject, message: string, position: Position | undefined): Reason {
  return { consequence: 'unknown', subject, message, position };
}

export function keyOf({ message, position }: Reason): string {
  return `${message} ${position?.file} ${position?.line}`;
}

export function distinctReasons(reasons: readonly Reason[]): Reason[] {
  return [...new Map(reasons.map((reason) => [keyOf(reason), reason])).values()];
}
