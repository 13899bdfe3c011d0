import type { createLogUpdate } from 'log-update';
import type { RunEvent } from '../engine/events.ts';
import type { Paint } from './paint.ts';
import { Progress } from './progress.ts';
import { type Footer, setFooter } from './screen.ts';

const FRAME_MS = 80;
/** Work that ends sooner shows no view, and does not pay for loading it. */
const START_DELAY_MS = 250;
/** The rest of the screen is for the lines that scroll past. */
const SHARE_OF_SCREEN = 0.5;

export function hasLiveTerminal(): boolean {
  return process.stdout.isTTY === true && process.env.TERM !== 'dumb';
}

/** Each host's progress, redrawn below the ordinary output. */
export class LiveView implements Footer {
  private readonly progress = new Progress(Date.now());
  /** Output waits for the next frame, so that the view does not flicker. */
  private readonly waiting: (() => void)[] = [];
  private draw: ReturnType<typeof createLogUpdate> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isHidden = false;
  private isStopped = false;

  constructor(private readonly paint: Paint) {}

  hear(event: RunEvent): void {
    this.progress.hear(event, Date.now());
    if (event.type === 'play-start') this.timer ??= setTimeout(() => this.start(), START_DELAY_MS).unref();
    if (event.type === 'run-end') this.stop();
  }

  makeRoom(print: () => void): void {
    if (this.draw && !this.isHidden) this.waiting.push(print);
    else print();
  }

  async hiddenDuring<T>(work: () => Promise<T>): Promise<T> {
    this.clear();
    this.isHidden = true;
    try {
      return await work();
    } finally {
      this.isHidden = false;
    }
  }

  /** From here on, whatever prints or asks goes through the view. */
  open(): void {
    setFooter(this);
    process.once('exit', () => this.stop());
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
    this.clear();
    setFooter(undefined);
  }

  private async start(): Promise<void> {
    const { createLogUpdate } = await import('log-update');
    if (this.isStopped) return;
    // A hidden cursor would stay hidden after a kill.
    this.draw = createLogUpdate(process.stdout, { showCursor: true });
    this.timer = setInterval(() => this.frame(), FRAME_MS).unref();
  }

  private frame(): void {
    if (this.isHidden) return;
    if (this.waiting.length > 0) this.clear();
    const { rows, columns } = process.stdout;
    // A terminal that does not tell its size gets no view.
    if (!rows || !columns) return;
    const area = { rows: Math.max(1, Math.floor(rows * SHARE_OF_SCREEN)), columns };
    this.draw?.(['', ...this.progress.lines(area, Date.now(), this.paint)].join('\n'));
  }

  private clear(): void {
    this.draw?.clear();
    for (const print of this.waiting.splice(0)) print();
  }
}
