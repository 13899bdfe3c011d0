import { setTimeout as sleep } from 'node:timers/promises';
import { encodeText } from '../values/bytes.ts';
import { type Reply, type Request, UnreachableError } from './contract.ts';
import { Exchange } from './exchange.ts';
import { FrameReader, Marks } from './frames.ts';
import { type Channel, CLOSING_MS } from './link.ts';
import { releaseScript, type ShellIdentity, stopScript } from './process-scripts.ts';
import { Protocol } from './protocol.ts';
import type { ShellLibrary } from './script.ts';

/** A shell that has answered and waits for code. */
export interface StartedShell extends ShellIdentity {
  readonly channel: Channel;
  readonly terminal: boolean;
  readonly hostName: string;
}

/** Runs a script in another shell of the same user, since a busy shell cannot be spoken to. True if it succeeded. */
export type Intervene = (script: string) => Promise<boolean>;

/** One long-lived `sh`, which runs one request at a time. */
export class Shell {
  /** False once the shell has ended or a request on it has failed. */
  usable = true;
  private readonly protocol: Protocol;
  /** Code that goes ahead of the next request. */
  private preamble: string;
  private readonly defined = new Set<ShellLibrary>();
  private loss: UnreachableError | undefined;
  private exchange: Exchange | undefined;

  constructor(private readonly started: StartedShell) {
    const { channel } = started;
    this.protocol = new Protocol(new Marks(), started.terminal);
    this.preamble = this.protocol.preamble();
    for (const stream of ['stdout', 'stderr'] as const) {
      const reader = new FrameReader(this.protocol.marks, {
        data: (chunk) => this.exchange?.data(stream, chunk),
        mark: (word) => this.exchange?.mark(stream, word),
      });
      channel[stream].on('data', (chunk: Buffer) => reader.push(chunk));
    }
    channel.ended.then((cause) => {
      this.usable = false;
      this.loss = lostError(started.hostName, cause);
      this.exchange?.fail(this.loss);
    });
  }

  async run(request: Request, intervene?: Intervene): Promise<Reply> {
    const code = this.protocol.encode(request);
    if (typeof request.script !== 'string') await this.define(request.script.libraries);
    request.signal?.throwIfAborted();
    if (this.loss) throw this.loss;
    const { channel } = this.started;
    let released: Promise<void> | undefined;
    const exchange = new Exchange(request, channel, this.protocol, () => {
      released = this.release(exchange, intervene);
    });
    this.exchange = exchange;
    channel.stdin.write(encodeText(this.preamble + code));
    this.preamble = '';
    try {
      return await exchange.reply;
    } catch (error) {
      // A paused channel keeps a flood of output from starving the shell that is to end it.
      channel.stdout.pause();
      channel.stderr.pause();
      if (this.usable) await intervene?.(stopScript(this.started));
      this.close();
      throw error;
    } finally {
      // The next request must not start while relays are being killed.
      if (released) await released;
      this.exchange = undefined;
    }
  }

  close(): void {
    this.usable = false;
    this.started.channel.close();
  }

  /** Closes an idle shell and waits until it is gone. */
  async retire(): Promise<void> {
    const { channel, terminal } = this.started;
    // A raw terminal knows no end of input, only a hang-up.
    if (terminal) channel.close();
    else channel.stdin.end();
    await Promise.race([channel.ended, sleep(CLOSING_MS, undefined, { ref: false })]);
    this.close();
  }

  private async define(libraries: readonly ShellLibrary[]): Promise<void> {
    for (const library of libraries) {
      if (this.defined.has(library)) continue;
      this.preamble += `${await library.read()}\n`;
      this.defined.add(library);
    }
  }

  private async release(exchange: Exchange, intervene: Intervene | undefined): Promise<void> {
    if (await intervene?.(releaseScript(this.started))) return;
    exchange.finish();
    this.close();
  }
}

function lostError(hostName: string, cause = 'its shell ended'): UnreachableError {
  return new UnreachableError(
    `Lost the connection to ${hostName} while a command was running (${cause}). Its outcome is unknown.`,
    { hint: 'The command was not sent again. Check what it did before you repeat it.' },
  );
}
