// Stands between the controller and an sshd, to delay and to count. It needs no netem, which not every kernel has.
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import type { Host } from '../lab/host.ts';
import type { InventoryOptions } from '../lab/lab.ts';
import type { Project } from '../project.ts';

const LOOPBACK = '127.0.0.1';

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, LOOPBACK).unref(), 'listening');
  return (server.address() as AddressInfo).port;
}

export class Relay {
  /** How often the controller has spoken after hearing from the host. */
  roundTrips = 0;
  port = 0;

  private constructor(
    readonly host: Host,
    private readonly roundTripMs: number,
  ) {}

  static async start(host: Host, roundTripMs = 0): Promise<Relay> {
    const relay = new Relay(host, roundTripMs);
    relay.port = await listen(createServer({ noDelay: true, allowHalfOpen: true }, (socket) => relay.serve(socket)));
    return relay;
  }

  private serve(controller: Socket): void {
    const sshd = connect({ host: this.host.address, port: 22, noDelay: true, allowHalfOpen: true });
    let hasHeard = true;
    this.forward(sshd, controller, () => {
      hasHeard = true;
    });
    this.forward(controller, sshd, () => {
      if (hasHeard) this.roundTrips++;
      hasHeard = false;
    });
  }

  /** Timers of one length fire in the order they were set, so the bytes keep theirs. */
  private forward(from: Socket, to: Socket, onData: () => void): void {
    const later = (work: () => void) => setTimeout(work, this.roundTripMs / 2);
    from.on('data', (chunk) => {
      onData();
      later(() => to.write(chunk));
    });
    from.on('end', () => later(() => to.end()));
    from.on('error', () => to.destroy());
  }
}

/** Inventory variables that send each host's connection through its relay. */
export function through(relays: Relay[], project: Project): InventoryOptions {
  const keys = relays.map(({ host, port }) => `[${LOOPBACK}]:${port} ${host.publicKey}\n`);
  project.write({ relayed_hosts: keys.join('') });
  return {
    vars: { ansible_ssh_common_args: `-o UserKnownHostsFile=${project.path('relayed_hosts')}` },
    hostVars: Object.fromEntries(
      relays.map(({ host, port }) => [host.name, { ansible_host: LOOPBACK, ansible_port: port }]),
    ),
  };
}

/**
 * Counts the round trips of a playbook on the wire, leaving out those of logging in. A playbook that is played before
 * and after it, on the same connection, opens root's shell and has the relay's count noted.
 */
export async function countRoundTrips(
  relay: Relay,
  project: Project,
  playbook: string,
  play: (playbooks: string[]) => Promise<unknown>,
): Promise<number> {
  const noted: number[] = [];
  const port = await listen(createHttpServer((_, response) => response.end(String(noted.push(relay.roundTrips)))));
  const plays = (...tasks: object[]) => JSON.stringify([{ hosts: relay.host.name, gather_facts: false, tasks }]);
  const note = { uri: { url: `http://${LOOPBACK}:${port}/`, use_proxy: false }, delegate_to: 'localhost' };
  project.write({
    'before.yml': plays({ command: 'true', become: true, changed_when: false }, note),
    'after.yml': plays(note),
  });
  await play(['before.yml', playbook, 'after.yml']);
  if (noted.length !== 2) throw new Error('The run did not get to its end');
  return noted[1] - noted[0];
}
