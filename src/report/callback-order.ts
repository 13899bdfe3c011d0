/** For how long a line of deployctl's own waits for a callback plugin that is behind. */
const PATIENCE_MS = 300;

/**
 * Puts deployctl's lines and those of callback plugins in the order of their events, so that a task's time stands under
 * its heading. Only the printing waits, never the run.
 */
export class CallbackOrder {
  private readonly waiting: { readonly number: number; readonly print: () => void }[] = [];
  private timer: NodeJS.Timeout | undefined;

  /** `number` counts the events that the plugins are sent. */
  add(number: number, print: () => void): void {
    this.waiting.push({ number, print });
    this.timer ??= setTimeout(() => this.release(), PATIENCE_MS);
  }

  /** Prints what belongs to the events up to this one. */
  release(upTo = Number.POSITIVE_INFINITY): void {
    while (this.waiting[0] && this.waiting[0].number <= upTo) this.waiting.shift()?.print();
    if (this.waiting.length > 0) return;
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
