import pLimit from 'p-limit';
import type { Prompter } from '../contract.ts';

/** Puts the questions of many connections to the user one at a time. */
export class Questions {
  private readonly turn = pLimit(1);
  private readonly confirmations = new Map<string, Promise<boolean>>();

  constructor(private readonly prompter: Prompter) {}

  get canAskSecret(): boolean {
    return this.prompter.askSecret !== undefined;
  }

  /** The same question is put once in a run. */
  confirm(question: string): Promise<boolean> {
    const answer = this.confirmations.get(question) ?? this.turn(() => this.prompter.confirm?.(question) ?? false);
    this.confirmations.set(question, answer);
    return answer;
  }

  askSecret(question: string): Promise<string | undefined> {
    return this.turn(() => this.prompter.askSecret?.(question));
  }

  warn(message: string): void {
    this.prompter.warn(message);
  }
}
