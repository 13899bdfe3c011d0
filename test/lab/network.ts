import { randomInt } from 'node:crypto';
import { type Sandbox, system } from './sandbox.ts';

export const PREFIX_LENGTH = 23;
export const MAX_HOSTS = 400;
const SUBNETS = 128;
const HOST_OFFSET = 10;
const SPARE_OFFSET = 456;

/** One of the /23 networks of 10.77.0.0/16. Each running lab has its own. */
export class Network {
  constructor(readonly index: number) {}

  /** Makes the lab's bridge, and links the machine to it by an interface that vanishes with the lab. */
  static async create(sandbox: Sandbox): Promise<Network> {
    const network = await Network.claim(sandbox);
    const bridge = [
      'link set lo up',
      // A bridge without an address of its own takes a port's, and changes it as hosts come and go.
      'link add br0 address 02:77:00:00:00:01 type bridge mcast_snooping 0',
      `address add ${network.gateway}/${PREFIX_LENGTH} dev br0`,
      'link set br0 up',
      'link set machine master br0 up',
    ];
    await sandbox.run(['ip', '-batch', '-'], bridge.join('\n'));
    await sandbox.run(['sysctl', '-qew', 'net.ipv4.ip_forward=0', 'net.bridge.bridge-nf-call-iptables=0']);
    const { link } = network;
    await system`sysctl -qew net.ipv4.conf.${link}.forwarding=0 net.ipv6.conf.${link}.disable_ipv6=1
      ip address add ${network.controller}/${PREFIX_LENGTH} dev ${link}
      ip link set ${link} up`;
    return network;
  }

  /** The kernel refuses a second link of the same name, which makes the name a lock on the subnet. */
  private static async claim(sandbox: Sandbox): Promise<Network> {
    const first = randomInt(SUBNETS);
    let refusal = 'the machine has routes into all of 10.77.0.0/16';
    for (let step = 0; step < SUBNETS; step++) {
      const network = new Network((first + step) % SUBNETS);
      if ((await system`ip route show root ${network.cidr}`).stdout) continue;
      const made = await system({
        nothrow: true,
      })`ip link add ${network.link} type veth peer name machine netns ${sandbox.pid}`;
      if (made.ok) return network;
      refusal = made.stderr;
    }
    throw new Error(`The lab found no free subnet: ${refusal}`);
  }

  get cidr(): string {
    return `${this.address(0)}/${PREFIX_LENGTH}`;
  }

  /** The hosts' default route, which leads nowhere. The API server listens here. */
  get gateway(): string {
    return this.address(1);
  }

  /** The machine itself: hosts reach a server that the test process runs on this address. */
  get controller(): string {
    return this.address(2);
  }

  hostAddress(number: number): string {
    return this.address(HOST_OFFSET + number);
  }

  /** An address that nothing holds, for a virtual IP or a dead host. `number` is 0 to 50. */
  spareAddress(number = 0): string {
    return this.address(SPARE_OFFSET + number);
  }

  private get link(): string {
    return `deployctl${this.index}`;
  }

  private address(offset: number): string {
    return `10.77.${this.index * 2 + (offset >> 8)}.${offset & 255}`;
  }
}
