import { UserError } from '../errors.ts';
import type { Dict } from '../values/value.ts';
import { textAt } from './fields.ts';

/** The API server refused a request. */
export class ApiError extends UserError {
  constructor(
    message: string,
    readonly status: number,
    /** HTTP's words for the status, such as `Not Found`. */
    readonly statusText: string,
    /** The Status object that the server sent, if any. */
    readonly details: Dict,
    readonly retryAfterSeconds = 0,
  ) {
    super(message);
  }

  /** The server is busy or unwell, whatever the request was. */
  get transient(): boolean {
    return this.status === 429 || this.status >= 500;
  }

  get missingNamespace(): boolean {
    return this.status === 404 && textAt(this.details, 'details', 'kind') === 'namespaces';
  }
}

/** The API server gave no whole answer. */
export class NoAnswerError extends UserError {}

export function hasStatus(error: unknown, ...statuses: readonly number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

export function isTransient(error: unknown): boolean {
  return error instanceof NoAnswerError || (error instanceof ApiError && error.transient);
}

export async function unlessMissing<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}
