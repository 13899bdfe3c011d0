import { fstatSync, writeFileSync } from 'node:fs';
import { EXIT } from '../engine/exit-codes.ts';

type StandardStream = typeof process.stdout | typeof process.stderr;

/** Node takes a write that a filling disk cut short for a whole one. */
function writeWhole(stream: StandardStream): void {
  stream._write = (chunk: Buffer, _encoding, done) => {
    try {
      writeFileSync(stream.fd, chunk);
    } catch (error) {
      return done(error as Error);
    }
    done();
  };
}

/**
 * Output that cannot be written never ends a run halfway, but the command then does not report success. A reader that
 * leaves early, as `head` does, has had all that it wanted.
 */
export function watchStandardStreams(): void {
  const streams = [process.stdout, process.stderr];
  let failure: Error | undefined;
  const note = (error: NodeJS.ErrnoException | null): void => {
    if (error && error.code !== 'EPIPE' && error.code !== 'ECONNRESET') failure ??= error;
  };
  for (const stream of streams) {
    stream.on('error', note);
    if (fstatSync(stream.fd).isFile()) writeWhole(stream);
  }
  process.on('exit', (exitCode) => {
    // `process.exit` may come before the event of the last write's error.
    for (const { errored } of streams) note(errored);
    if (!failure) return;
    process.stderr.write(`[ERROR]: The output could not be written: ${failure.message}\n`);
    if (exitCode === EXIT.ok || exitCode === EXIT.drift) process.exitCode = EXIT.error;
  });
}
