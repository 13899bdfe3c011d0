import type { Json } from '../../values/plain.ts';
import type { Host } from '../contract.ts';

export type Verdict =
  /** `action` says what `apply` does, in a few words: `restore /etc/fstab`. */
  | { readonly outcome: 'undo'; readonly action: string; apply(): Promise<void> }
  /** The step never took effect, or has been undone. */
  | { readonly outcome: 'unchanged' }
  /** `skipped` is for what has been changed since the run. */
  | { readonly outcome: 'skipped' | 'irreversible'; readonly reason: string };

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

/** Judges how a record of one type is undone. It only reads. */
export type Reverser = (data: Json, host: Host, forecast: Forecast) => Promise<Verdict>;
