import { setTimeout as sleep } from 'node:timers/promises';
import { encodeText } from '../values/bytes.ts';
import { LostRequestError, type Reply, type Request, type UnreachableError } from './contract.ts';
import { Exchange, OutdatedShell } from './exchange.ts';
import { FrameReader } from './frames.ts';
import { type Channel, CLOSING_MS } from './link.ts';
import type { LoginWatch, Writes } from './login.ts';
import { type Protocol, processes } from './protocol.ts';
import type { Script, ShellLibrary } from './script.ts';

/** The libraries that one shell has been sent. */
export class Definitions {
  private readonly sent = new Set<ShellLibrary>();

  /** The script as the shell must be sent it: after the libraries that it lacks, which from now on count as sent. */
  async bytesOf(script: Script, more: readonly ShellLibrary[] = []): Promise<Buffer> {
    const lacking = [...new Set([...script.libraries, ...more])].filter((library) => !this.sent.has(library));
    const texts = await Promise.all(lacking.map((library) => library.read()));
    for (const library of lacking) this.sent.add(library);
    return encodeText([...texts, script.code, ''].join('\n'));
  }
}

/** A shell that has answered and waits for code. */
export interface StartedShell {
  readonly channel: Channel;
  readonly protocol: Protocol;
  readonly definitions: Definitions;
  readonly pid: number;
  /** A random word in the shell's command line. */
  readonly tag: string;
  readonly hostName: string;
  readonly login: LoginWatch;
  /** What a new connection would have read when this shell started. */
  readonly connectionState: string;
}

/** Runs a script in another shell of the same user, since a busy shell cannot be spoken to. True if it succeeded. */
export type Intervene = (script: Script) => Promise<boolean>;

/** One long-lived `sh`, which runs one request at a time. */
export class Shell {
  /** False once the shell has ended or a request on it has failed. */
  usable = true;
  private loss: UnreachableError | undefined;
  private exchange: Exchange | undefined;

  constructor(readonly started: StartedShell) {
    const { channel, protocol } = started;
    for (const stream of ['stdout', 'stderr'] as const) {
      const reader = new FrameReader(protocol.marks, {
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

  /** Given the run's `writes`, a shell that is out of date throws `OutdatedShell`, and stays usable. */
  async run(request: Request, intervene?: Intervene, writes?: Writes): Promise<Reply> {
    request.signal?.throwIfAborted();
    const { channel, protocol, login, pid, tag } = this.started;
    const bytes = await this.encode(request, writes).catch((error) => {
      // It has missed definitions and a check that count as sent.
      this.close();
      throw error;
    });
    let released: Promise<void> | undefined;
    const exchange = new Exchange(request, channel, protocol, () => {
      released = this.release(exchange, intervene);
    });
    this.exchange = exchange;
    if (this.loss) exchange.fail(this.loss);
    else if (request.signal?.aborted) exchange.fail(request.signal.reason);
    else channel.stdin.write(bytes);
    try {
      return await exchange.reply;
    } catch (error) {
      if (error instanceof OutdatedShell) {
        login.doubt();
        throw error;
      }
      // A paused channel keeps a flood of output from starving the shell that is to end it.
      channel.stdout.pause();
      channel.stderr.pause();
      if (this.usable) await intervene?.(processes.call('dc_process_stop_shell', pid, tag));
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
    const { channel, protocol } = this.started;
    // A raw terminal knows no end of input, only a hang-up.
    if (protocol.terminal) channel.close();
    else channel.stdin.end();
    await Promise.race([channel.ended, sleep(CLOSING_MS, undefined, { ref: false })]);
    this.close();
  }

  private async encode(request: Request, writes: Writes | undefined): Promise<Buffer> {
    const { protocol, definitions, login } = this.started;
    const { libraries } = request.script;
    return definitions.bytesOf(protocol.encode(request, writes && login.check(writes)), libraries);
  }

  private async release(exchange: Exchange, intervene: Intervene | undefined): Promise<void> {
    const { pid, tag } = this.started;
    if (await intervene?.(processes.call('dc_process_end_relays', pid, tag))) return;
    exchange.finish();
    this.close();
  }
}

function lostError(hostName: string, cause = 'its shell ended'): UnreachableError {
  return new LostRequestError(
    `Lost the connection to ${hostName} while a command was running (${cause}). Its outcome is unknown.`,
    { hint: 'The command was not sent again. Check what it did before you repeat it.' },
  );
}
