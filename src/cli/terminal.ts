import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import pLimit from 'p-limit';
import type { Terminal } from '../engine/setup.ts';
import { UserError } from '../errors.ts';
import { withoutFooter } from '../report/screen.ts';

const oneAtATime = pLimit(1);

/** Asks on standard error and reads one line, also from a pipe. */
export const ask: Terminal['ask'] = (question, { echo, signal }) =>
  oneAtATime(withoutFooter<string>, async () => {
    const silence = new Writable({ write: (_chunk, _encoding, done) => done() });
    const lines = createInterface({
      input: process.stdin,
      output: echo ? process.stderr : silence,
      terminal: process.stdin.isTTY,
    });
    // While a line is read, the terminal sends no signal for Ctrl-C.
    const ended = new Promise<never>((_, reject) => {
      lines.once('SIGINT', () => {
        lines.close();
        process.kill(process.pid, 'SIGINT');
      });
      lines.once('close', () =>
        setImmediate(() => reject(new UserError(`No answer was given to: ${question.trim()}`))),
      );
    });
    ended.catch(() => {});
    if (!echo) process.stderr.write(question);
    try {
      return await Promise.race([lines.question(echo ? question : '', { signal }), ended]);
    } finally {
      lines.close();
      if (!echo) process.stderr.write('\n');
    }
  });

/** Only where someone can type. */
export function interactiveTerminal(): Terminal | undefined {
  return process.stdin.isTTY ? { ask } : undefined;
}

/** Returns only if the user agrees. */
export async function confirm(question: string): Promise<void> {
  if (!process.stdin.isTTY)
    throw new UserError('Nothing was changed, as there is no terminal to ask on.', { hint: 'Add --yes to go ahead.' });
  if (!/^y(es)?$/i.test((await ask(`${question} [y/N] `, { echo: true })).trim()))
    throw new UserError('Nothing was changed.');
}
