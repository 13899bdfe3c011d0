import type { Terminal } from '../engine/setup.ts';
import { type Position, UserError } from '../errors.ts';

export type Answer = 'repeat' | 'skip';

/** What the flags of `run --resume` allow beforehand. */
export interface Permissions {
  readonly unsure?: Answer;
  readonly acceptChanges?: boolean;
}

/** Something that only the user can know, with what each answer does. */
export interface Doubt extends Readonly<Record<Answer, string>> {
  readonly reason: string;
  readonly position?: Position;
}

export class Refusal extends UserError {
  constructor(reason: string, hint: string, position?: Position) {
    super(`The run cannot be resumed: ${reason}.`, { hint, position });
  }
}

/** Asks where a resumed run may not end as an unbroken one would. Where nobody agrees, it refuses. */
export class Consent {
  private hasSaidYes = false;
  private readonly answers = new Map<string, Promise<string>>();

  constructor(
    private readonly permissions: Permissions,
    private readonly terminal: Terminal | undefined,
    private readonly mask: (text: string) => string,
  ) {}

  async settle({ reason, repeat, skip, position }: Doubt): Promise<Answer> {
    if (this.permissions.unsure) return this.permissions.unsure;
    const typed = await this.ask(reason, `  repeat: ${repeat}\n  skip: ${skip}\nRepeat, skip or quit? [r/s/Q] `);
    if (/^r(epeat)?$/i.test(typed)) return 'repeat';
    if (/^s(kip)?$/i.test(typed)) return 'skip';
    throw new Refusal(reason, `Add '--unsure repeat' to ${repeat}, or '--unsure skip' to ${skip}.`, position);
  }

  get acceptsChanges(): boolean {
    return this.hasSaidYes || Boolean(this.permissions.acceptChanges);
  }

  /** `consequence` says what going on means. */
  async acceptChange(reason: string, consequence: string, position?: Position): Promise<void> {
    if (this.permissions.acceptChanges) return;
    const isAccepted = /^y(es)?$/i.test(await this.ask(reason, `If the run goes on, ${consequence}.\nGo on? [y/N] `));
    this.hasSaidYes ||= isAccepted;
    if (isAccepted) return;
    const hint = `Run the playbook again without --resume, or put back what has changed. With --accept-changes the run goes on, and ${consequence}.`;
    throw new Refusal(reason, hint, position);
  }

  private ask(reason: string, question: string): Promise<string> {
    const text = this.mask(`Before the run is resumed: ${reason}.\n${question}`);
    const answer = this.answers.get(text) ?? this.terminal?.ask(text, { echo: true }) ?? Promise.resolve('');
    this.answers.set(text, answer);
    return answer.then((typed) => typed.trim());
  }
}

const MAX_NAMED = 5;

export function listed(names: Iterable<string>): string {
  const all = [...new Set(names)];
  const more = all.length - MAX_NAMED;
  return all.slice(0, MAX_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
