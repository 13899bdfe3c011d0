import type { Listener, RunEvent } from '../engine/events.ts';
import { messageOf } from '../errors.ts';
import type { ForkedHelper } from '../python/forked-helper.ts';
import { toPython } from '../python/plugins-values.ts';
import { dictFromPlain, type PlainObject } from '../values/plain.ts';
import { str } from '../values/python.ts';
import type { Dict } from '../values/value.ts';
import { callbackFields } from './callback-events.ts';

export interface CallbackOutput {
  /** Whole lines, without the last line end. */
  print(text: string, stream: 'out' | 'err'): void;
  warn(message: string): void;
  /** Gets the events that the plugin will never come to. */
  readonly substitute?: Listener;
}

/** One callback plugin in its process. Events are sent without waiting, and it works them off at its own pace. */
export class Callback {
  /** Resolves once the plugin is loaded, with the reason if it cannot be. */
  readonly loaded: Promise<string | undefined>;
  readonly ended: Promise<void>;
  private readonly unheard = new Map<number, RunEvent | undefined>();
  private readonly unfinishedLines = { out: '', err: '' };
  private readonly failedMethods = new Set<string>();
  private process: ForkedHelper | undefined;
  private readonly waiting: PlainObject[] = [];
  private counts = { sent: 0, heard: 0 };
  private state: 'loading' | 'running' | 'ended' = 'loading';

  constructor(
    readonly name: string,
    starting: Promise<ForkedHelper>,
    private readonly output: CallbackOutput,
  ) {
    let announce: (fault: string | undefined) => void = () => {};
    this.loaded = new Promise((resolve) => {
      announce = resolve;
    });
    this.send({ type: 'run-start' });
    this.ended = this.follow(starting, announce).catch((error: unknown) => {
      announce(messageOf(error));
      this.end();
    });
  }

  hear(event: RunEvent): void {
    if (this.state === 'ended') this.output.substitute?.(event);
    else this.send(callbackFields(event), event);
  }

  /** For a run that ends without a recap. */
  breakOff(): void {
    if (this.state !== 'ended') this.send({ type: 'run-broken' });
  }

  /** `reason` reads on from the plugin's name. */
  end(reason?: string): void {
    if (this.state === 'ended') return;
    this.state = 'ended';
    this.process?.kill();
    for (const stream of ['out', 'err'] as const) if (this.unfinishedLines[stream]) this.print('\n', stream);
    if (reason) this.output.warn(`The callback plugin ${this.name} ${reason}`);
    for (const event of this.unheard.values()) if (event) this.output.substitute?.(event);
  }

  private send(fields: PlainObject, event?: RunEvent): void {
    this.unheard.set(this.counts.sent++, this.output.substitute && event);
    if (this.process) this.process.send(toPython(dictFromPlain(fields)));
    else this.waiting.push(fields);
  }

  private async follow(starting: Promise<ForkedHelper>, announce: (fault: string | undefined) => void): Promise<void> {
    const process = await starting;
    if (this.state === 'ended') return process.kill();
    this.process = process;
    for (const fields of this.waiting.splice(0)) process.send(toPython(dictFromPlain(fields)));
    for (let message = await process.receive(); message; message = await process.receive()) {
      if (message.has('unloadable')) throw new Error(str(message.get('unloadable') ?? ''));
      if (message.has('ready') || message.has('idle')) announce(undefined);
      this.take(message);
    }
    if (this.state === 'loading') throw new Error('its process ended');
    this.end(this.unheard.size > 0 ? 'has crashed, and hears no more of this run.' : undefined);
  }

  private take(message: Dict): void {
    const text = (key: string): string => str(message.get(key) ?? '');
    if (this.state === 'ended') return;
    if (message.has('ready')) this.state = 'running';
    if (message.has('idle')) this.end();
    if (message.has('heard')) this.unheard.delete(this.counts.heard++);
    for (const stream of ['out', 'err'] as const) if (message.has(stream)) this.print(text(stream), stream);
    if (!message.has('failed')) return;
    const event = this.unheard.get(this.counts.heard);
    if (event) this.output.substitute?.(event);
    this.unheard.set(this.counts.heard, undefined);
    if (this.failedMethods.has(text('failed'))) return;
    this.failedMethods.add(text('failed'));
    this.output.warn(`The callback plugin ${this.name} failed in ${text('failed')}: ${text('reason')}`);
  }

  private print(text: string, stream: 'out' | 'err'): void {
    const all = this.unfinishedLines[stream] + text;
    const end = all.lastIndexOf('\n');
    this.unfinishedLines[stream] = all.slice(end + 1);
    if (end >= 0) this.output.print(all.slice(0, end), stream);
  }
}
