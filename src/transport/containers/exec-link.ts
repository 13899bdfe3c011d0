import type { Duplex } from 'node:stream';
import { UserError } from '../../errors.ts';
import { type ExecTarget, UnreachableError } from '../contract.ts';
import type { Channel, Link } from '../link.ts';
import { type ProcessChannel, spawnChannel } from '../process-channel.ts';
import { sh } from '../script.ts';
import { dialThrough } from './relay.ts';

const MAX_EXEC_SHELLS = 8;

/** A host that a program on the controller starts processes in. Each one finds the host anew by its name. */
export abstract class ExecLink<T extends ExecTarget> implements Link {
  readonly maxShells = MAX_EXEC_SHELLS;
  readonly name: string;
  readonly timeoutSeconds: number;
  lost = false;
  /** Channels through which a shell has yet to speak are killed, since they may not be reading their input. */
  private readonly channels = new Set<{ readonly channel: ProcessChannel; hasSpoken: boolean }>();

  constructor(protected readonly target: T) {
    this.name = target.address;
    this.timeoutSeconds = target.timeoutSeconds;
  }

  /** Runs `words` in the host. */
  protected abstract enter(words: readonly string[]): Promise<ProcessChannel>;

  async start(command: string, { terminal }: { terminal: boolean }): Promise<Channel> {
    if (terminal) {
      throw new UserError(`The ${this.target.kind} connection has no terminal, which this become method needs.`, {
        hint: 'Use sudo or su, or doas without a password.',
      });
    }
    const channel = await this.enter(['/bin/sh', '-c', `exec ${command}`]);
    // As the shell's first input, the values are on no command line.
    for (const [name, value] of this.target.environment ?? []) {
      channel.stdin.write(`${sh`export ${`${name}=${value}`}`.code}\n`);
    }
    return channel;
  }

  dial(address: string, port: number): Promise<Duplex> {
    return dialThrough((words) => this.enter(words), this.name, address, port);
  }

  close(): void {
    this.lost = true;
    for (const { channel } of this.channels) channel.close();
  }

  protected spawn(words: readonly string[], environment: NodeJS.ProcessEnv = {}): ProcessChannel {
    if (this.lost) throw new UnreachableError(`The connection to ${this.name} was closed.`);
    const child = spawnChannel(this.target.program, words, { env: { ...process.env, ...environment } });
    const entry = {
      channel: { ...child, close: () => (entry.hasSpoken ? child.close() : child.terminate()) },
      hasSpoken: false,
    };
    child.stdout.once('data', () => {
      entry.hasSpoken = true;
    });
    this.channels.add(entry);
    child.ended.then(() => this.channels.delete(entry));
    return entry.channel;
  }
}
