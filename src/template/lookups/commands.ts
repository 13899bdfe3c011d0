import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { isatty } from 'node:tty';
import { messageOf, UserError } from '../../errors.ts';
import { str } from '../../values/python.ts';
import { splitLines, strip } from '../../values/text.ts';
import type { Value } from '../../values/value.ts';
import { MAX_OUTPUT_SIZE } from '../limits.ts';
import { type BuiltinLookup, type LookupContext, lookup } from './lookup.ts';

/** Ends the command and whatever it has started. */
async function killAll({ pid }: ChildProcess, hasOwnGroup: boolean): Promise<void> {
  if (pid === undefined) return;
  if (hasOwnGroup) process.kill(-pid, 'SIGKILL');
  else await (await import('zx/core')).kill(pid, 'SIGKILL');
}

async function runShell(
  command: string,
  { searchPath, environment }: LookupContext,
  signal: AbortSignal,
): Promise<string> {
  // A process group of its own would cost the command the terminal, on which it may ask for a passphrase.
  const detached = ![0, 1, 2].some(isatty);
  const child = spawn('/bin/sh', ['-c', command], {
    cwd: searchPath.playbookFolder,
    detached,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const kill = (): void => {
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
    killAll(child, detached).catch(() => child.kill('SIGKILL'));
  };
  signal.addEventListener('abort', kill);
  const [stdout, stderr, [status, ending]] = await Promise.all([
    textOf(child.stdout),
    textOf(child.stderr),
    once(child, 'close'),
  ])
    .catch((error) => {
      kill();
      throw new UserError(`'${command}' could not be run to its end: ${messageOf(error)}`);
    })
    .finally(() => signal.removeEventListener('abort', kill));
  if (status !== 0) throw new UserError(`'${command}' returned ${status ?? ending}\n${stderr}`.trimEnd());
  if (stderr.trim()) environment.warn(stderr.trim());
  return stdout;
}

async function textOf(stream: Readable): Promise<string> {
  let text = '';
  for await (const piece of stream.setEncoding('utf8')) {
    text += piece;
    if (text.length > MAX_OUTPUT_SIZE) throw new Error(`it writes more than ${MAX_OUTPUT_SIZE} characters`);
  }
  return text;
}

function outputOf(term: Value, context: LookupContext): string {
  const command = str(term);
  if (command.includes('\0')) throw new UserError('a command cannot hold a null character');
  return context.wait(({ signal }) => runShell(command, context, signal));
}

export const COMMAND_LOOKUPS: Readonly<Record<string, BuiltinLookup>> = {
  pipe: lookup({}, (terms, _, context) => terms.map((term) => strip(outputOf(term, context), null, 'right'))),
  lines: lookup({}, (terms, _, context) => terms.flatMap((term) => splitLines(outputOf(term, context)))),
};
