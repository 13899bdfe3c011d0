import { messageOf } from '../errors.ts';
import type { Dict } from '../values/value.ts';
import { hasStatus, isTransient } from './api-error.ts';
import type { Collection, Selection } from './collection.ts';
import { dictAt, textAt, uidOf } from './fields.ts';

export interface WaitOptions {
  /** What is waited for, for the operator. */
  readonly subject: string;
  readonly timeoutSeconds: number;
  /** The pause between reads, where the user may not watch. */
  readonly sleepSeconds: number;
  until(objects: readonly Dict[]): boolean;
}

export interface WaitOutcome {
  readonly met: boolean;
  /** As last seen. */
  readonly objects: readonly Dict[];
  readonly seconds: number;
  /** Why the server could not be asked, if that is how the wait ended. */
  readonly trouble?: string;
}

/** Short watches notice a link that died silently, as one through a virtual IP does when the address moves. */
const WATCH_SECONDS = 10;
const READ_TIMEOUT_MS = 10_000;
const RECONNECT_PAUSE_MS = 500;

/** Lists, then watches. Whatever breaks a watch, including a restart of the server, leads to a new list. */
export function waitFor(collection: Collection, selection: Selection, options: WaitOptions): Promise<WaitOutcome> {
  return new Waiter(collection, selection, options).run();
}

class Waiter {
  private objects: readonly Dict[] = [];
  private mayWatch = true;
  private troubled = false;
  private readonly started = Date.now();

  constructor(
    private readonly collection: Collection,
    private readonly selection: Selection,
    private readonly options: WaitOptions,
  ) {}

  private get remainingMs(): number {
    return Math.max(0, this.started + this.options.timeoutSeconds * 1000 - Date.now());
  }

  async run(): Promise<WaitOutcome> {
    const { client } = this.collection;
    client.caller.progress(`waiting for ${this.options.subject}`);
    for (;;) {
      let trouble: string | undefined;
      try {
        if (await (this.mayWatch ? this.listAndWatch() : this.poll())) return this.outcome(true);
      } catch (error) {
        if (this.mayWatch && hasStatus(error, 403, 404, 405)) {
          this.mayWatch = false;
          continue;
        }
        if (!isTransient(error) && !hasStatus(error, 410) && !this.isRestarting(error)) throw error;
        trouble = messageOf(error);
        this.troubled = true;
      }
      if (this.remainingMs === 0) return { ...this.outcome(false), trouble };
      const polling = !this.mayWatch && !trouble;
      const pause = Math.max(RECONNECT_PAUSE_MS, polling ? this.options.sleepSeconds * 1000 : 0);
      await client.pause(Math.min(pause, this.remainingMs));
    }
  }

  /** A server that has just started refuses everyone until it has loaded its roles. */
  private isRestarting(error: unknown): boolean {
    return this.troubled && hasStatus(error, 401, 403, 404);
  }

  private outcome(met: boolean): WaitOutcome {
    return { met, objects: this.objects, seconds: Math.floor((Date.now() - this.started) / 1000) };
  }

  private see(objects: readonly Dict[]): boolean {
    this.objects = objects;
    return this.options.until(objects);
  }

  private async poll(): Promise<boolean> {
    return this.see(await this.collection.select(this.selection, { retry: 'never', timeoutMs: READ_TIMEOUT_MS }));
  }

  private async listAndWatch(): Promise<boolean> {
    const listing = await this.collection.list(this.selection, { retry: 'never', timeoutMs: READ_TIMEOUT_MS });
    if (this.see(listing.items)) return true;
    const seconds = Math.min(WATCH_SECONDS, Math.ceil(this.remainingMs / 1000));
    if (seconds === 0) return false;
    const known = new Map(listing.items.map((object) => [uidOf(object), object]));
    for await (const event of this.collection.watch(this.selection, listing.version, seconds)) {
      const [type, object] = [textAt(event, 'type'), dictAt(event, 'object')];
      if (type === 'ERROR') break;
      if (type === 'DELETED') known.delete(uidOf(object));
      else known.set(uidOf(object), object);
      if (this.see([...known.values()])) return true;
    }
    return false;
  }
}
