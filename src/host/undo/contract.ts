import type { Json } from '../../values/plain.ts';
import type { Host } from '../contract.ts';
import type { StoredRecord } from './store.ts';

export type Verdict =
  /** `action` says what `apply` does, in a few words: `restore /etc/fstab`. */
  | {
      readonly outcome: 'undo';
      readonly action: string;
      readonly displaces?: Displaced;
      /** What it does not bring back. The rollback stops here, and takes the step only if it is forced. */
      readonly loss?: string;
      apply(): Promise<void>;
    }
  /** The step never took effect, or has been undone. */
  | { readonly outcome: 'unchanged' }
  /** `skipped` is for what has been changed since the run. */
  | { readonly outcome: 'skipped'; readonly reason: string }
  /** The rollback stops here, unless the step `isHarmless` to those before it. */
  | { readonly outcome: 'irreversible'; readonly reason: string; readonly isHarmless?: boolean };

/** What undoing a step removes or overwrites. It is kept first: a path on the host, or a text under a name. */
export type Displaced =
  { readonly path: string; readonly needsOwnCopy?: boolean } | { readonly name: string; readonly text: string };

/** Why a rollback goes no further. */
export type Stop = {
  readonly reason: string;
  /** What to do instead, as the point of no return says. */
  readonly advice?: string;
};

/** An obstacle with this `sequence` is in the way of every record. */
export const FIRST_CHANGE = Number.MAX_SAFE_INTEGER;

/** What stands in the way of undoing the records that are numbered below `sequence`. */
export interface Obstacle extends Stop {
  readonly sequence: number;
  /** A point of no return, which refuses the rollback even where there is nothing to undo. */
  readonly isFinal?: boolean;
  /** It is only in the way of removing this service's own files. */
  readonly service?: string;
  readonly isForUnitOnly?: boolean;
  /** It emptied this path, and is only in the way of removing what was put there afterwards. */
  readonly vacated?: string;
}

/**
 * What the later steps of a preview will have done by the time that this one is undone. When a step is judged again
 * just before it is undone, they have been done, and the forecast is empty.
 */
export interface Forecast {
  /** Directories that will show nothing of what they hold now, such as mount points that will be unmounted. */
  readonly vacated: Set<string>;
  /** For a reverser's own use, under keys that start with its record type. */
  readonly notes: Map<string, unknown>;
}

export function newForecast(): Forecast {
  return { vacated: new Set(), notes: new Map() };
}

/** Looks at all of a host's records, oldest first, for what none of them shows by itself. It only reads. */
export type Surveyor = (records: readonly StoredRecord[]) => Promise<{
  /** Those of what the runs made and removed again, which need no undoing. */
  readonly scratch: readonly StoredRecord[];
  obstacles(): Promise<Obstacle[]>;
}>;

/** Judges how a record of one type is undone. It only reads. */
export type Reverser = (data: Json, host: Host, forecast: Forecast) => Promise<Verdict>;

/** A step of a run that a rollback cannot take back, noted before it is taken. Journals store it. */
export interface Barrier {
  /**
   * `change` leaves no undo record; `mark` is a point of no return; `unkept` destroyed content of which no copy was kept;
   * `removal` is a command that takes away the path in `text`.
   */
  readonly cause: 'change' | 'mark' | 'unkept' | 'removal';
  readonly task: number;
  readonly host: string;
  readonly delegate?: string;
  /** Its place among the undo records. */
  readonly sequence: number;
  readonly module: string;
  /** What the change does or, of a `mark`, its advice. */
  readonly text: string;
  /** It counts although its task has `changed_when: false`. */
  readonly isCertain?: boolean;
}
