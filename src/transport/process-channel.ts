import { type SpawnOptionsWithoutStdio, spawn } from 'node:child_process';
import { type Channel, LAST_OUTPUT_MS } from './link.ts';

export interface ProcessChannel extends Channel {
  /** Asks the process to end now, without waiting for it to see the end of its input. */
  terminate(): void;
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
  const ended = new Promise<string | undefined>((resolve) => {
    child.on('error', (error) => resolve(`cannot run ${program}: ${error.message}`));
    child.on('close', () => resolve(undefined));
    child.on('exit', () => setTimeout(resolve, LAST_OUTPUT_MS, undefined).unref());
  });
  return {
    stdin: child.stdin,
    stdout: child.stdout,
    stderr: child.stderr,
    ended,
    terminate: () => child.kill(),
    close() {
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
    },
  };
}
