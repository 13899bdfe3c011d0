import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { type LocalTarget, UnreachableError } from './contract.ts';
import type { Channel, Link } from './link.ts';
import { spawnChannel } from './process-channel.ts';
import { sh } from './script.ts';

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
  private readonly sockets = new Set<Socket>();

  constructor(private readonly target: LocalTarget) {}

  async start(command: string, { terminal }: { terminal: boolean }): Promise<Channel> {
    if (this.lost) throw new UnreachableError('The local connection was closed.');
    const script = terminal ? onTerminal(command) : `exec ${command}`;
    const channel = spawnChannel('/bin/sh', ['-c', script], { cwd: this.target.folder });
    this.channels.add(channel);
    channel.ended.then(() => this.channels.delete(channel));
    return channel;
  }

  async dial(address: string, port: number): Promise<Duplex> {
    const socket = connect({ host: address, port, noDelay: true });
    await once(socket, 'connect');
    this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
    if (this.lost) socket.destroy();
    return socket;
  }

  close(): void {
    this.lost = true;
    for (const channel of this.channels) channel.close();
    for (const socket of this.sockets) socket.destroy();
  }
}

/** `script` outlives its input, so whichever side ends first ends the channel's own process group. */
function onTerminal(command: string): string {
  return sh`{ cat; kill -KILL 0; } | { script -qec ${command} /dev/null; kill -KILL 0; }`.code;
}
