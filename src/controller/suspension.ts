import { UserError } from '../errors.ts';

// Evaluation is synchronous. To wait, it unwinds its stack, and is later run again from the top. Each `step` that had
// ended then gives its recorded result without running, so evaluation goes on where it was and nothing happens twice.
// The one rule: code that is run again must make the same calls of `step` and `wait`, in the same order.

/** How evaluation reaches beyond its variables: it reads a file, asks the clock or chance, or may change something. */
export type Access = 'read' | 'chance' | 'effect';

export interface Supervision {
  /** Ends the evaluation, which rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** Called before each access. If it throws, the access is not made, and the evaluation rejects with that error. */
  readonly onAccess?: (access: Access) => void;
}

/** What is given to the work that an evaluation waits for. */
export interface Waiting {
  readonly signal: AbortSignal;
  /** Runs code that reads variables or lazy values, on behalf of the evaluation that waits. */
  evaluate<T>(compute: () => T): Promise<T>;
}

/** How long one evaluation may keep the event loop, and how many steps pass between looks at the clock. */
const TURN_MILLISECONDS = 20;
const STEPS_BETWEEN_LOOKS = 16;

const UNDERWAY = Symbol('underway');
/** What unwinds the stack. It is no `Error`, whose stack trace would be costly. */
const SUSPENDED = Symbol('suspended');

class Failure {
  constructor(readonly error: unknown) {}
}

/** Work that is waited for. Evaluations that need the same variable share it. */
class Job {
  outcome: { readonly value: unknown } | Failure | undefined;
  running: Promise<void> | undefined;
  /** The evaluations that it has asked for, and so waits for. */
  readonly nested = new Set<Evaluation>();

  start(work: (waiting: Waiting) => Promise<unknown>, supervision: Supervision): void {
    const { signal = new AbortController().signal } = supervision;
    const evaluate = <T>(compute: () => T): Promise<T> => {
      const evaluation = new Evaluation(supervision);
      this.nested.add(evaluation);
      return evaluation.run(compute).finally(() => this.nested.delete(evaluation));
    };
    const run = async (): Promise<void> => {
      this.outcome = { value: await work({ signal, evaluate }) };
    };
    this.running = run().catch((error) => {
      // Another host may need the same variable. It starts the work afresh, and is not failed by this one's timeout.
      if (signal.aborted) this.running = undefined;
      else this.outcome = new Failure(error);
    });
  }

  waitsFor(evaluation: Evaluation): boolean {
    return [...this.nested].some((nested) => nested === evaluation || nested.awaited?.waitsFor(evaluation));
  }
}

class Evaluation {
  /** For each step that is underway: its mark, and then the results of those of its own steps that have ended. */
  readonly trail: unknown[] = [];
  recorded = 0;
  cursor = 0;
  stepsUntilLook = STEPS_BETWEEN_LOOKS;
  turnEnds = 0;
  /** Set while the stack unwinds: what to wait for. */
  pause: (() => Promise<unknown>) | undefined;
  awaited: Job | undefined;
  /** Set once it has come upon work that in turn waits for it. */
  isInCycle = false;

  constructor(readonly supervision: Supervision) {}

  async run<T>(compute: () => T): Promise<T> {
    const { signal } = this.supervision;
    for (;;) {
      signal?.throwIfAborted();
      const result = this.attempt(compute);
      if (!this.pause) return result as T;
      await untilAborted(this.pause(), signal);
    }
  }

  suspend(pause: () => Promise<unknown>): never {
    this.pause ??= pause;
    throw SUSPENDED;
  }

  shareEventLoop(): void {
    this.stepsUntilLook = STEPS_BETWEEN_LOOKS;
    const now = performance.now();
    if (this.turnEnds === 0) this.turnEnds = now + TURN_MILLISECONDS;
    else if (now > this.turnEnds) this.suspend(() => new Promise(setImmediate));
  }

  attempt<T>(compute: () => T): T | undefined {
    const outer = current;
    current = this;
    this.cursor = this.turnEnds = 0;
    this.pause = this.awaited = undefined;
    try {
      return compute();
    } catch (error) {
      if (this.pause) return undefined;
      throw error;
    } finally {
      current = outer;
    }
  }
}

/** Set only while synchronous code runs, so no two hosts or runs ever see each other's. */
let current: Evaluation | undefined;

/** Gives up waiting when the signal fires, even if the work cannot be stopped, as on a mount that hangs. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Runs synchronous code that may `wait`. */
export function evaluateSuspending<T>(compute: () => T, supervision: Supervision = {}): Promise<T> {
  return new Evaluation(supervision).run(compute);
}

/** The result if it can be had without waiting. No work is started. */
export function evaluateIfReady<T>(compute: () => T, supervision: Supervision = {}): { readonly value: T } | undefined {
  const evaluation = new Evaluation(supervision);
  const value = evaluation.attempt(compute) as T;
  return evaluation.pause ? undefined : { value };
}

export const canWait = (): boolean => current !== undefined;

/** Runs `compute` to its end only once, however often the evaluation around it is suspended. */
export function step<T>(compute: () => T): T;
export function step<T, A>(compute: (argument: A) => T, argument: A): T;
export function step<T, A>(compute: (argument?: A) => T, argument?: A): T {
  const evaluation = current;
  if (!evaluation) return compute(argument);
  const { trail } = evaluation;
  const at = evaluation.cursor++;
  if (at >= evaluation.recorded) {
    trail[at] = UNDERWAY;
    evaluation.recorded = at + 1;
    if (--evaluation.stepsUntilLook === 0) evaluation.shareEventLoop();
  } else if (trail[at] !== UNDERWAY) {
    const result = trail[at];
    if (result instanceof Failure) throw result.error;
    return result as T;
  }
  let result: T;
  try {
    result = compute(argument);
  } catch (error) {
    if (evaluation.pause) throw SUSPENDED;
    trail[at] = new Failure(error);
    evaluation.cursor = evaluation.recorded = at + 1;
    throw error;
  }
  // A `catch` on the way has swallowed the suspension.
  if (evaluation.pause) throw SUSPENDED;
  trail[at] = result;
  evaluation.cursor = evaluation.recorded = at + 1;
  return result;
}

/**
 * Runs `pass` until it returns false. Passes that have ended are not visited again, so a long loop is resumed at no cost.
 * They must therefore keep their progress in something that an earlier `step` made.
 */
export function repeat(pass: () => boolean): void {
  step(() => {
    const evaluation = current;
    const start = evaluation?.cursor ?? 0;
    while (step(pass)) if (evaluation) evaluation.cursor = evaluation.recorded = start;
  });
}

/** `items.map(convert)`, for a `convert` that may wait. */
export function mapSteps<T, R>(items: readonly T[], convert: (item: T) => R): R[] {
  const results = step((): R[] => []);
  repeat(() => results.length < items.length && results.push(convert(items[results.length] as T)) < items.length);
  return results;
}

export function filterSteps<T>(items: readonly T[], keeps: (item: T) => boolean): T[] {
  const verdicts = mapSteps(items, keeps);
  return items.filter((_, index) => verdicts[index]);
}

/** The result of asynchronous work, which is started once. Without an `access`, it is a pure computation. */
export function wait<T>(work: (waiting: Waiting) => Promise<T>, access?: Access): T {
  const evaluation = current;
  if (!evaluation) throw new Error('Only code that evaluateSuspending runs can wait.');
  const job = step(() => new Job());
  if (job.outcome instanceof Failure) throw job.outcome.error;
  if (job.outcome) return job.outcome.value as T;
  if (job.waitsFor(evaluation)) {
    evaluation.isInCycle = true;
    throw new UserError('Recursive loop detected: a plugin needs its own result');
  }
  return evaluation.suspend(async () => {
    evaluation.awaited = job;
    if (!job.running) {
      if (access) evaluation.supervision.onAccess?.(access);
      job.start(work, evaluation.supervision);
    }
    await job.running;
  });
}

/** As `wait`, unless `cache` has the answer. Asking the cache first by other means would break the one rule. */
export function waitCached<K, T>(cache: Map<K, T>, key: K, work: (waiting: Waiting) => Promise<T>): T {
  return step(() => {
    if (!cache.has(key)) cache.set(key, wait(work));
    return cache.get(key) as T;
  });
}

/** For an access that needs no waiting. */
export function noteAccess(access: Access): void {
  const evaluation = current;
  try {
    evaluation?.supervision.onAccess?.(access);
  } catch (error) {
    evaluation?.suspend(() => Promise.reject(error));
  }
}

interface Progress {
  readonly trail: readonly unknown[];
  /** Of the same value, where it is defined in terms of itself. */
  readonly inner: Progress | undefined;
}

/**
 * The suspended work on values that are remembered once they are known, such as variables. Whoever needs the value next
 * goes on with it. It counts as no step of theirs, since they find the value remembered when they are run again.
 */
export class Unfinished<Key> {
  private progress: Map<Key, Progress | undefined> | undefined;

  resume<T>(key: Key, compute: (key: Key) => T): T {
    const evaluation = current;
    if (!evaluation) return compute(key);
    const { trail, cursor, recorded } = evaluation;
    evaluation.cursor = recorded;
    const earlier = this.progress?.get(key);
    if (earlier) {
      this.progress?.set(key, earlier.inner);
      for (const entry of earlier.trail) trail[evaluation.recorded++] = entry;
    }
    try {
      const value = compute(key);
      if (evaluation.pause) throw SUSPENDED;
      return value;
    } finally {
      if (evaluation.pause) {
        this.progress ??= new Map();
        this.progress.set(key, { trail: trail.slice(recorded, evaluation.recorded), inner: this.progress.get(key) });
      } else if (evaluation.isInCycle && earlier) {
        // The work belongs to the evaluation that waits, which must not have to start it again.
        this.progress?.set(key, earlier);
      }
      evaluation.cursor = cursor;
      evaluation.recorded = recorded;
    }
  }
}
