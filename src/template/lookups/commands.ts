import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { isatty } from 'node:tty';
import { messageOf, UserError } from '../../errors.ts';
import { SECRET, type Traced, traced, traceItems, untraced } from '../../values/origin.ts';
import { str } from '../../values/python.ts';
import { splitLines, strip } from '../../values/text.ts';
import { MAX_OUTPUT_SIZE } from '../limits.ts';
import { hasSecret } from '../shown-text.ts';
import { type BuiltinLookup, type LookupContext, lookup } from './lookup.ts';

/** Ends the command and whatever it has started. */
async function killAll({ pid }: ChildProcess, hasOwnGroup: boolean): Promise<void> {
  if (pid === undefined) return;
  if (hasOwnGroup) process.kill(-pid, 'SIGKILL');
  else await (await import('zx/core')).kill(pid, 'SIGKILL');
}

async function runShell(
  command: string,
  isSecret: boolean,
  { searchPath, environment }: LookupContext,
  signal: AbortSignal,
): Promise<string> {
  // A process group of its own would cost the command the terminal, on which it may ask for a passphrase.
  const detached = ![0, 1, 2].some(isatty);
  const child = spawn('/bin/sh', ['-c', isSecret ? 'eval "$DEPLOYCTL_CODE"' : command], {
    // Other users can list a command line, but not an environment.
    env: isSecret ? { ...process.env, DEPLOYCTL_CODE: `unset DEPLOYCTL_CODE; ${command}` } : undefined,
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
  if (status !== 0)
    throw new UserError(`'${command}' returned ${status ?? ending}\n${isSecret ? '' : stderr}`.trimEnd());
  if (stderr.trim()) environment.warn(isSecret ? 'A command that holds a secret printed errors.' : stderr.trim());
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

function outputOf(term: Traced, context: LookupContext, split: (output: string) => string[]): Traced[] {
  const command = str(untraced(term));
  if (command.includes('\0')) throw new UserError('a command cannot hold a null character');
  const isSecret = hasSecret(term) || context.environment.secrets.readsSecretFile(command);
  const output = context.wait(({ signal }) => runShell(command, isSecret, context, signal));
  return split(output).map((text) => traced(text, isSecret ? SECRET : 0));
}

export const COMMAND_LOOKUPS: Readonly<Record<string, BuiltinLookup>> = {
  pipe: lookup({}, (terms, _, context) =>
    traceItems(terms).flatMap((term) => outputOf(term, context, (output) => [strip(output, null, 'right')])),
  ),
  lines: lookup({}, (terms, _, context) => traceItems(terms).flatMap((term) => outputOf(term, context, splitLines))),
};
