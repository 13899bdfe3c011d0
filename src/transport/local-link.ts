import { once } from 'node:events';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { type LocalTarget, UnreachableError } from './contract.ts';
import type { Channel, Link } from './link.ts';
import { spawnChannel } from './process-channel.ts';

/** Every host may delegate a slow task to the controller at once, and no sshd limits it. */
const MAX_LOCAL_SHELLS = 64;
const START_TIMEOUT_SECONDS = 30;

/** The controller itself. */
export class LocalLink implements Link {
  readonly name = 'localhost';
  readonly maxShells = MAX_LOCAL_SHELLS;
  readonly timeoutSeconds = START_TIMEOUT_SECONDS;
  lost = false;
  private readonly channels = new Set<Channel>();

  constructor(private readonly target: LocalTarget) {}

  async start(command: string, { terminal }: { terminal: boolean }): Promise<Channel> {
    if (this.lost) throw new UnreachableError('The local connection was closed.');
    const options = { cwd: this.target.folder };
    const channel = terminal
      ? spawnChannel('script', ['-qec', command, '/dev/null'], options)
      : spawnChannel('/bin/sh', ['-c', `exec ${command}`], options);
    this.channels.add(channel);
    channel.ended.then(() => this.channels.delete(channel));
    return channel;
  }

  async dial(address: string, port: number): Promise<Duplex> {
    const socket = connect({ host: address, port, noDelay: true });
    await once(socket, 'connect');
    return socket;
  }

  close(): void {
    this.lost = true;
    for (const channel of this.channels) channel.close();
  }
}
