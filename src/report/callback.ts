import type { Listener, RunEvent } from '../engine/events.ts';
import { messageOf } from '../errors.ts';
import type { ForkedHelper } from '../python/forked-helper.ts';
import { toPython } from '../python/plugins-values.ts';
import { asDict } from '../values/callable.ts';
import { dictFromPlain, type PlainObject } from '../values/plain.ts';
import { str } from '../values/python.ts';
import type { Dict, Value } from '../values/value.ts';
import type { Printer } from './callback-output.ts';

export interface CallbackOutput {
  readonly printer: Printer;
  warn(message: string): void;
  /** Gets the events that the plugin will never come to. */
  readonly substitute?: Listener;
  /** It is about to print, for the event with this number. */
  printsFor(number: number): void;
  /** It has dealt with one more event, or has ended. */
  advanced(): void;
  variables(playUuid: string, host: string | undefined): Promise<Dict>;
}

/** An event in the form that is sent, which all plugins share. */
export function callbackMessage(fields: PlainObject): Value {
  return toPython(dictFromPlain(fields));
}

/** One callback plugin in its process. Events are sent without waiting, and it works them off at its own pace. */
export class Callback {
  /** Resolves once the plugin is loaded, with the reason if it cannot be. */
  readonly loaded: Promise<string | undefined>;
  readonly ended: Promise<void>;
  private readonly unheard = new Map<number, RunEvent | undefined>();
  private readonly failedMethods = new Set<string>();
  private process: ForkedHelper | undefined;
  private readonly waiting: Value[] = [];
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
    this.ended = this.follow(starting, announce).catch((error: unknown) => {
      announce(messageOf(error));
      this.end();
    });
  }

  /** How many events it has dealt with. One that has ended waits for none. */
  get heard(): number {
    return this.state === 'ended' ? Number.POSITIVE_INFINITY : this.counts.heard;
  }

  /** `event` is what deployctl would print in its place. */
  hear(message: Value, event?: RunEvent): void {
    if (this.state === 'ended') {
      if (event) this.output.substitute?.(event);
      return;
    }
    this.unheard.set(this.counts.sent++, this.output.substitute && event);
    if (this.process) this.process.send(message);
    else this.waiting.push(message);
  }

  /** `reason` reads on from the plugin's name. */
  end(reason?: string): void {
    if (this.state === 'ended') return;
    this.state = 'ended';
    this.process?.kill();
    this.output.printer.close();
    this.output.advanced();
    for (const event of this.unheard.values()) if (event) this.output.substitute?.(event);
    if (reason) this.output.warn(`The callback plugin ${this.name} ${reason}`);
  }

  private async follow(starting: Promise<ForkedHelper>, announce: (fault: string | undefined) => void): Promise<void> {
    const process = await starting;
    if (this.state === 'ended') return process.kill();
    this.process = process;
    for (const message of this.waiting.splice(0)) process.send(message);
    for (let message = await process.receive(); message; message = await process.receive()) {
      if (message.has('unloadable')) throw new Error(str(message.get('unloadable') ?? ''));
      if (message.has('ready') || message.has('idle')) announce(undefined);
      if (message.has('variables')) process.send(await this.answer(asDict(message.get('variables') ?? null)));
      this.take(message);
    }
    if (this.state === 'loading') throw new Error('its process ended');
    this.end(this.unheard.size > 0 ? 'has crashed, and hears no more of this run.' : undefined);
  }

  private async answer(question: Dict): Promise<Value> {
    const host = question.get('host') ?? null;
    try {
      const values = await this.output.variables(
        str(question.get('play') ?? ''),
        host === null ? undefined : str(host),
      );
      return callbackMessage({ type: 'answer', values });
    } catch {
      // The run meets the same mistake, and tells of it with the secrets masked.
      return callbackMessage({ type: 'answer' });
    }
  }

  private take(message: Dict): void {
    const text = (key: string): string => str(message.get(key) ?? '');
    if (this.state === 'ended') return;
    if (message.has('ready')) this.state = 'running';
    if (message.has('idle')) this.end();
    for (const stream of (['out', 'err'] as const).filter((each) => message.has(each))) {
      this.output.printsFor(this.counts.heard);
      this.output.printer.write(text(stream), stream);
    }
    if (message.has('heard')) {
      this.output.printer.endEvent();
      this.unheard.delete(this.counts.heard++);
      this.output.advanced();
    }
    if (!message.has('failed')) return;
    const event = this.unheard.get(this.counts.heard);
    this.output.printer.endEvent();
    if (event) this.output.substitute?.(event);
    this.unheard.set(this.counts.heard, undefined);
    if (this.failedMethods.has(text('failed'))) return;
    this.failedMethods.add(text('failed'));
    this.output.warn(`The callback plugin ${this.name} failed in ${text('failed')}: ${text('reason')}`);
  }
}
