import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, ClientChannel } from 'ssh2';
import { UnreachableError } from '../contract.ts';
import {
  type Channel,
  CLOSED_BY_US,
  CLOSING_MS,
  LAST_OUTPUT_MS,
  type Link,
  MAX_SSH_SHELLS,
  SessionRefusedError,
} from '../link.ts';
import type { SshConfig } from './config.ts';
import { CLOSED_BY_HOST, dialError } from './errors.ts';
import { matchesPattern } from './patterns.ts';

const ADMINISTRATIVELY_PROHIBITED = 1;

/** One SSH connection, made by ssh2. */
export class Ssh2Link implements Link {
  readonly name: string;
  readonly timeoutSeconds: number;
  readonly maxShells = MAX_SSH_SHELLS;
  private lossCause: string | undefined;
  private readonly onLoss = new Set<(cause: string) => void>();
  private closing: Promise<unknown> | undefined;

  constructor(
    private readonly config: SshConfig,
    private readonly client: Client,
    private readonly socket: Duplex,
  ) {
    this.name = config.name;
    this.timeoutSeconds = config.timeoutSeconds;
    client.on('error', ({ level, message }) =>
      this.lose(level === 'client-timeout' ? 'it stopped answering keepalives' : message),
    );
    const closed = (): void => this.lose(CLOSED_BY_HOST);
    client.on('end', closed).on('close', closed);
  }

  get lost(): boolean {
    return this.lossCause !== undefined;
  }

  async start(command: string, { terminal }: { terminal: boolean }): Promise<Channel> {
    // sshd counts the sessions that were just closed until they are gone.
    await this.closing;
    const options = { env: environmentFor(this.config), pty: terminal && { term: 'dumb' } };
    return this.whileConnected((resolve, reject) => {
      this.client.exec(command, options, (error, stream) => {
        if (error) reject(new SessionRefusedError(`${this.name} refused a session: ${error.message}`));
        else resolve(this.channelOf(stream));
      });
    });
  }

  dial(address: string, port: number): Promise<Duplex> {
    return this.whileConnected((resolve, reject) => {
      this.client.forwardOut('127.0.0.1', 0, address, port, (error, stream) => {
        if (!error) return resolve(stream);
        const isForbidden = 'reason' in error && error.reason === ADMINISTRATIVELY_PROHIBITED;
        const reason = isForbidden ? 'administratively prohibited' : error.message.replace(/^.*open failure: /, '');
        reject(dialError(this.name, address, port, reason));
      });
    });
  }

  close(): void {
    this.client.end();
    this.lose(CLOSED_BY_US);
  }

  private lose(cause: string): void {
    if (this.lost) return;
    this.lossCause = cause;
    for (const notify of this.onLoss) notify(cause);
    this.socket.destroy();
  }

  private whileConnected<T>(work: (resolve: (value: T) => void, reject: (error: Error) => void) => void): Promise<T> {
    let fail: (cause: string) => void;
    return new Promise<T>((resolve, reject) => {
      fail = (cause) => reject(new UnreachableError(`Lost the connection to ${this.name} (${cause}).`));
      this.onLoss.add(fail);
      if (this.lossCause) fail(this.lossCause);
      else work(resolve, reject);
    }).finally(() => this.onLoss.delete(fail));
  }

  private channelOf(stream: ClientChannel): Channel {
    let end: (cause?: string) => void;
    const ended = new Promise<string | undefined>((resolve) => {
      end = resolve;
      this.onLoss.add(end);
      // A write after the end is an error that `ended` already reports.
      stream.on('error', () => {});
      stream.on('close', () => setImmediate(() => end(this.lossCause)));
      stream.on('exit', () => setTimeout(() => end(), LAST_OUTPUT_MS).unref());
    }).finally(() => this.onLoss.delete(end));
    const close = (): void => {
      stream.stderr.resume();
      stream.resume().destroy();
      this.closing = Promise.all([this.closing, Promise.race([ended, sleep(CLOSING_MS, undefined, { ref: false })])]);
    };
    return { stdin: stream, stdout: stream, stderr: stream.stderr, ended, close };
  }
}

/** What SendEnv and SetEnv pass to the host. */
function environmentFor(config: SshConfig): NodeJS.ProcessEnv {
  const patterns = config.all('sendenv').flatMap((list) => list.split(' '));
  const names = Object.keys(process.env).filter((name) => patterns.some((pattern) => matchesPattern(name, pattern)));
  return Object.fromEntries([
    ...names.map((name) => [name, process.env[name]]),
    ...config.all('setenv').map((assignment) => assignment.split(/=(.*)/s, 2)),
  ]);
}
