import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { dumpJson, parseJson } from '../formats/json.ts';
import { asDict } from '../values/callable.ts';
import type { Dict, Value } from '../values/value.ts';
import { endWithUs } from './process-groups.ts';

/** A process that runs one action or callback plugin. */
export class ForkedHelper {
  private readonly lines: AsyncIterator<string>;
  private readonly letGo: () => void;
  private hasEnded = false;

  constructor(
    private readonly pid: number,
    private readonly socket: Socket,
  ) {
    this.letGo = endWithUs(pid);
    const reader = createInterface({ input: socket });
    // Any failure shows as the end of the messages.
    reader.on('error', () => {});
    socket.on('error', () => {}).on('close', () => reader.close());
    this.lines = reader[Symbol.asyncIterator]();
  }

  /** Never waits for the process to read. */
  send(message: Value): void {
    this.socket.write(`${dumpJson(message)}\n`);
  }

  /** Nothing once the process has ended. */
  async receive(): Promise<Dict | undefined> {
    const line = await this.lines.next().catch(() => undefined);
    if (line && !line.done) return asDict(parseJson(line.value));
    this.hasEnded = true;
    return undefined;
  }

  /** Leaves the process to end by itself. */
  release(): void {
    this.hasEnded = true;
    this.letGo();
    this.socket.destroy();
  }

  /** Ends the process, and what it has started. */
  kill(): void {
    try {
      if (!this.hasEnded) process.kill(-this.pid, 'SIGKILL');
    } catch {
      // It has ended meanwhile, or has yet to start and will find its socket closed.
    }
    this.release();
  }
}
