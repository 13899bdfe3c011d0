import type { Trial } from './trial.ts';

/** Fewer plays say nothing about shares. */
export const PLAYS_FOR_SHARES = 48;

/**
 * What can come about in a play, and the least share of plays in which it must. That is a third or less of what a large
 * sample shows, and 0 for what is rare or depends on where a kill lands.
 */
const LEAST_SHARES = {
  '(a) resumed after a kill': 0.1,
  '(a) resumed after a failure': 0.05,
  '(a) refused to resume': 0,
  '(a) killed before the start or after the end': 0,
  '(b) rolled back': 0.05,
  '(b) rolled back by force': 0.1,
  '(b) restored all that no command reached': 0.1,
  '(b) rollback stopped': 0.05,
  '(b) rollback killed part way': 0,
  '(c) said "No drift"': 0.03,
  '(c) said drift or undecided': 0.2,
  '(c) plan incomplete': 0,
  '(c) carried out a saved plan': 0.05,
  '(c) stopped a saved plan after an edit': 0,
  '(d) had secrets to search for': 0.3,
  '(d) wrote a secret to a host': 0.1,
  '(d) searched a journal': 0.3,
  '(d) searched a log': 0.3,
  '(d) searched a saved plan': 0.1,
  '(d) searched a report': 0.05,
};

export type Happening = keyof typeof LEAST_SHARES;

const HAPPENINGS = Object.keys(LEAST_SHARES) as Happening[];

/** Counts what the plays really came to, so that no property holds for want of a case. */
export class Tally {
  plays = 0;
  private commands = 0;
  private secretPieces = 0;
  private readonly happened: Happening[] = [];
  private readonly violated: string[] = [];

  add(trial: Trial): void {
    this.plays++;
    this.commands += trial.steps.length;
    this.secretPieces += trial.searchedPieces;
    this.happened.push(...trial.happened);
    this.violated.push(...new Set(trial.violations.map(({ property }) => `(${property}) FAILED`)));
  }

  tooRare(): Happening[] {
    return HAPPENINGS.filter((what) => this.count(what) < LEAST_SHARES[what] * this.plays);
  }

  format(): string {
    const rows = [
      [this.plays, 'plays'],
      [this.commands, 'commands'],
      [this.secretPieces, 'pieces of secrets searched for'],
      ...[...HAPPENINGS, ...new Set(this.violated.sort())].map((what) => [this.count(what), what]),
    ];
    return rows.map(([count, what]) => `${String(count).padStart(7)}  ${what}\n`).join('');
  }

  private count(what: string): number {
    return [...this.happened, ...this.violated].filter((other) => other === what).length;
  }
}
