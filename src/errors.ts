/** A place in one of the user's files. Lines and columns count from 1. */
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export interface ErrorDetails {
  readonly position?: Position;
  /** What to do about it, as a sentence. */
  readonly hint?: string;
  readonly cause?: unknown;
}

/** Something the user can mend. It is shown with its place, an excerpt and its hint, never with a stack trace. */
export class UserError extends Error {
  /** Set by the innermost code that knows the place. */
  position: Position | undefined;
  readonly hint: string | undefined;

  constructor(message: string, details: ErrorDetails = {}) {
    super(message, { cause: details.cause });
    this.name = new.target.name;
    this.position = details.position;
    this.hint = details.hint;
  }
}

/** A playbook, variable file or inventory that cannot be understood. Ansible exits with 4 for these. */
export class ParseError extends UserError {}

/** Flags that parse, but make no sense. Ansible exits with 5 for these. */
export class OptionError extends UserError {}

/** Several findings that are reported together. */
export class Findings extends ParseError {
  constructor(readonly findings: readonly UserError[]) {
    super(findings.map((finding) => finding.message).join('\n'));
  }
}

/** Gives an error the place it arose at, unless it already knows a nearer one. */
export function locate<E>(error: E, position: Position | undefined): E {
  if (error instanceof UserError) error.position ??= position;
  return error;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For a `catch`, where what the user's content does not allow to be worked out may stay unknown. */
export function unlessUsersFault(error: unknown): undefined {
  if (error instanceof UserError) return undefined;
  throw error;
}
