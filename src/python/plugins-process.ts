import { execFileSync, spawn } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UserError } from '../errors.ts';
import { packageRoot } from '../package-root.ts';
import { dumpJson, parseJson } from '../values/json.ts';
import type { Value } from '../values/value.ts';

const LINE_FEED = 0x0a;
const CHUNK_BYTES = 65_536;

/** Node's own pipes cannot be read synchronously, and a named one can. */
function openPipe(path: string): { reader: number; writer: number } {
  // While it is open for both, opening one end does not wait for the other.
  const both = openSync(path, 'r+');
  const ends = { reader: openSync(path, 'r'), writer: openSync(path, 'w') };
  closeSync(both);
  return ends;
}

/** The Python process that runs plugins. Templates are synchronous, so each exchange blocks. It ends when we do. */
export class HelperProcess {
  private readonly requests: number;
  private readonly answers: number;

  constructor(
    private readonly python: string,
    environment: NodeJS.ProcessEnv,
  ) {
    const folder = mkdtempSync(join(tmpdir(), 'deployctl-plugins-'));
    const paths = [join(folder, 'requests'), join(folder, 'answers')] as const;
    execFileSync('mkfifo', paths);
    const [requests, answers] = [openPipe(paths[0]), openPipe(paths[1])];
    rmSync(folder, { recursive: true });
    const child = spawn(python, ['-B', join(packageRoot, 'src/python/plugins-helper.py')], {
      env: { ...process.env, ...environment },
      stdio: ['ignore', 'ignore', 'ignore', requests.reader, answers.writer],
    });
    // A failure to start shows as the end of the answers.
    child.on('error', () => {}).unref();
    for (const theirs of [requests.reader, answers.writer]) closeSync(theirs);
    [this.requests, this.answers] = [requests.writer, answers.reader];
  }

  /** Sends one message and waits for the next. The helper never sends two in a row. */
  exchange(message: Value): Value {
    try {
      writeFileSync(this.requests, `${dumpJson(message)}\n`);
    } catch (cause) {
      throw this.ended(cause);
    }
    const chunks: Buffer[] = [];
    while (chunks.at(-1)?.at(-1) !== LINE_FEED) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const length = readSync(this.answers, chunk);
      if (length === 0) throw this.ended();
      chunks.push(chunk.subarray(0, length));
    }
    return parseJson(Buffer.concat(chunks).toString());
  }

  private ended(cause?: unknown): UserError {
    return new UserError(`The Python process that runs plugins (${this.python}) has ended`, {
      cause,
      hint: "A plugin may have crashed it. Check also that 'ansible --version' works.",
    });
  }
}
