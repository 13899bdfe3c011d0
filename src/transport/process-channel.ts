import { type SpawnOptionsWithoutStdio, spawn } from 'node:child_process';
import { Duplex, type Readable } from 'node:stream';
import { type Channel, CLOSED_BY_US, LAST_OUTPUT_MS, MAX_SAID_CHARACTERS } from './link.ts';

export interface ProcessChannel extends Channel {
  /** Asks the process to end now, without waiting for it to see the end of its input. */
  terminate(): void;
  /** The exit status; null while it runs, and if it was killed or never started. */
  status(): number | null;
}

/** Starts a program on the controller, in a session of its own, so that a first Ctrl-C lets the running task finish. */
export function spawnChannel(
  program: string,
  words: readonly string[],
  options: SpawnOptionsWithoutStdio,
): ProcessChannel {
  const child = spawn(program, words, { detached: true, ...options });
  // A broken pipe means that the process has ended, which `ended` reports.
  child.stdin.on('error', () => {});
  let end: (cause: string) => void;
  const ended = new Promise<string | undefined>((resolve) => {
    end = resolve;
    child.on('error', (error) => resolve(`cannot run ${program}: ${error.message}`));
    child.on('close', () => resolve(undefined));
    child.on('exit', () => setTimeout(resolve, LAST_OUTPUT_MS, undefined).unref());
  });
  const { stdin, stdout, stderr } = child;
  const close = (): void => {
    for (const stream of [stdin, stdout, stderr]) stream.destroy();
    child.unref();
    end(CLOSED_BY_US);
  };
  const terminate = (): void => {
    child.kill();
    close();
  };
  return { stdin, stdout, stderr, ended, close, terminate, status: () => (child.pid ? child.exitCode : null) };
}

/** Reads a stream to its end. The function gives the last of what it has said so far. */
export function collectText(stream: Readable): () => string {
  let text = '';
  stream.setEncoding('utf8').on('data', (chunk) => {
    text = (text + chunk).slice(-MAX_SAID_CHARACTERS);
  });
  return () => text.replaceAll('\r', '').trim();
}

/** A process's stdin and stdout as one stream, which ends with `failure` if the process fails. */
export function duplexOf(channel: ProcessChannel, failure: (status: number | null) => Error): Duplex {
  const { stdin, stdout } = channel;
  const stream = new Duplex({
    read: () => stdout.resume(),
    write: (chunk, _encoding, done) => stdin.write(chunk, () => done()),
    final: (done) => stdin.end(() => done()),
    destroy(error, done) {
      channel.terminate();
      done(error);
    },
  });
  stdout.on('data', (chunk) => stream.push(chunk) || stdout.pause());
  stdout.on('end', async () => {
    await channel.ended;
    if (channel.status() === 0) stream.push(null);
    else stream.destroy(failure(channel.status()));
  });
  return stream;
}
