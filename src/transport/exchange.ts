import { once } from 'node:events';
import type { Writable } from 'node:stream';
import { UserError } from '../errors.ts';
import type { Reply, Request, StreamedInput } from './contract.ts';
import type { Channel } from './link.ts';
import { MAX_CAPTURED_BYTES, type Protocol, streamedInput, Word } from './protocol.ts';

/** How long processes that a finished script left behind may go on adding to its output. */
const LINGER_MS = 1000;

export type StreamName = 'stdout' | 'stderr';

/** The shell has refused the request unrun, because a new login would give another shell. */
export class OutdatedShell extends Error {}

/** One request on its way: sends its input and gathers its reply. */
export class Exchange {
  readonly reply: Promise<Reply>;
  private resolve!: (reply: Reply) => void;
  private reject!: (reason: unknown) => void;
  private settled = false;
  /** Made only for streamed input: it costs more than all the rest of a small request. */
  private sending: AbortController | undefined;
  private readonly captured: Record<StreamName, Buffer[]> = { stdout: [], stderr: [] };
  private capturedBytes = 0;
  private encodedStderr: Buffer[] | undefined;
  private status: number | undefined;
  private statusesDue: number;
  private endsDue: number;
  private inputSent: Promise<void> | undefined;
  private outputWritten = Promise.resolve();
  private lingering: NodeJS.Timeout | undefined;

  /** `onLinger` is called if the script has ended but something keeps its output open. */
  constructor(
    private readonly request: Request,
    private readonly channel: Channel,
    private readonly protocol: Protocol,
    private readonly onLinger: () => void,
  ) {
    this.reply = new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
    this.statusesDue = this.endsDue = protocol.terminal ? 1 : 2;
    request.stdout?.on('error', this.fail);
    request.signal?.addEventListener('abort', this.abort);
  }

  data(stream: StreamName, chunk: Buffer): void {
    if (this.settled) return;
    if (this.encodedStderr) {
      this.encodedStderr.push(chunk);
    } else if (stream === 'stdout' && this.request.stdout) {
      this.forward(chunk, this.request.stdout);
    } else {
      this.capture(stream, chunk);
    }
  }

  mark(stream: StreamName, word: string): void {
    if (this.settled) return;
    if (word.startsWith(Word.status)) {
      if (stream === 'stdout') this.status = Number(word.slice(Word.status.length));
      if (--this.statusesDue === 0) this.lingering = setTimeout(this.onLinger, LINGER_MS);
    } else if (word === Word.end) {
      if (--this.endsDue === 0) this.finish();
    } else if (word === Word.outdated) {
      this.request.stdout?.off('error', this.fail);
      this.fail(new OutdatedShell());
    } else if (word === Word.stderr) {
      this.encodedStderr = [];
    } else if (word === Word.sendInput) {
      const input = streamedInput(this.request);
      this.inputSent = input && this.send(input);
      this.inputSent?.catch(this.fail);
    } else if (word === Word.confirmInput) {
      this.inputSent?.then(() => this.channel.stdin.write(this.protocol.confirmation()), this.fail);
    }
  }

  /** Answers with what has come. */
  finish(): void {
    if (this.encodedStderr) this.capture('stderr', Buffer.from(Buffer.concat(this.encodedStderr).toString(), 'base64'));
    const { status } = this;
    if (status === undefined) {
      this.fail(new UserError('The command was killed, or could not be started, and left no exit status.'));
      return;
    }
    const reply = { status, stdout: Buffer.concat(this.captured.stdout), stderr: Buffer.concat(this.captured.stderr) };
    this.settle();
    this.outputWritten.then(() => {
      this.request.stdout?.off('error', this.fail);
      this.resolve(reply);
    });
  }

  readonly fail = (reason: unknown): void => {
    this.settle();
    this.reject(reason);
  };

  private readonly abort = (): void => this.fail(this.request.signal?.reason);

  private settle(): void {
    clearTimeout(this.lingering);
    this.settled = true;
    this.sending?.abort();
    this.request.signal?.removeEventListener('abort', this.abort);
    this.channel.stdout.resume();
  }

  private capture(stream: StreamName, chunk: Buffer): void {
    this.capturedBytes += chunk.length;
    if (this.capturedBytes > MAX_CAPTURED_BYTES) {
      const message = `The command printed more than ${MAX_CAPTURED_BYTES / 2 ** 20} MiB and was stopped.`;
      this.fail(new UserError(message, { hint: 'Send its output to a file on the host, or to /dev/null.' }));
      return;
    }
    this.captured[stream].push(chunk);
    if (chunk.length > 0) this.request.onOutput?.(chunk);
  }

  private forward(chunk: Buffer, sink: Writable): void {
    const { stdout } = this.channel;
    this.outputWritten = new Promise((resolve) => {
      const hasRoom = sink.write(chunk, (error) => (error ? this.fail(error) : resolve()));
      if (hasRoom || stdout.isPaused()) return;
      stdout.pause();
      sink.once('drain', () => stdout.resume());
    });
  }

  private async send(input: StreamedInput): Promise<void> {
    const { stdin } = this.channel;
    this.sending = new AbortController();
    const { signal } = this.sending;
    let sent = 0;
    for await (const chunk of input.open()) {
      sent += Buffer.byteLength(chunk);
      if (sent > input.size || signal.aborted) break;
      if (!stdin.write(chunk)) await once(stdin, 'drain', { signal });
    }
    if (sent !== input.size) {
      throw new UserError(`The data to send changed while it was being read: it no longer has ${input.size} bytes.`);
    }
  }
}
