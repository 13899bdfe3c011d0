import { isIP } from 'node:net';

export type IpVersion = 4 | 6;

const BITS = { 4: 32, 6: 128 } as const;
const MAPPED_IPV4 = 0xffffn;

/** An address together with a prefix length, as in `10.0.0.5/24`. A bare address is a network of one. */
export class IpNetwork {
  readonly bits: number;
  readonly size: bigint;
  readonly first: bigint;
  readonly last: bigint;

  constructor(
    readonly version: IpVersion,
    readonly address: bigint,
    readonly prefix: number = BITS[version],
  ) {
    this.bits = BITS[version];
    this.size = 1n << BigInt(this.bits - prefix);
    this.first = address - (address % this.size);
    this.last = this.first + this.size - 1n;
  }

  /** Reads `address`, `address/prefix`, `address/netmask` or `address/hostmask`. */
  static parse(text: string): IpNetwork | undefined {
    const [written = '', suffix, extra] = text.split('/');
    const version = isIP(written);
    if ((version !== 4 && version !== 6) || written.includes('%') || extra !== undefined) return undefined;
    const host = new IpNetwork(version, version === 4 ? parseIpv4(written) : parseIpv6(written));
    if (suffix === undefined) return host;
    if (/^\d+$/.test(suffix)) return host.withPrefix(Number(suffix));
    const mask = IpNetwork.parse(suffix);
    return mask?.version === version ? host.withPrefix(mask.asMask('netmask') ?? mask.asMask('hostmask')) : undefined;
  }

  /** The address with this number, if there is one. */
  static ofNumber(address: bigint, version: IpVersion): IpNetwork | undefined {
    return address >= 0n && address >> BigInt(BITS[version]) === 0n ? new IpNetwork(version, address) : undefined;
  }

  withPrefix(prefix: number | undefined): IpNetwork | undefined {
    const isValid = prefix !== undefined && prefix >= 0 && prefix <= this.bits;
    return isValid ? new IpNetwork(this.version, this.address, prefix) : undefined;
  }

  /** The prefix length that this address stands for when it is read as a mask. */
  asMask(kind: 'netmask' | 'hostmask'): number | undefined {
    const digits = this.address.toString(2).padStart(this.bits, '0');
    return (kind === 'netmask' ? /^(1*)0*$/ : /^(0*)1*$/).exec(digits)?.[1]?.length;
  }

  get netmask(): string {
    return this.format((1n << BigInt(this.bits)) - this.size);
  }

  get hostmask(): string {
    return this.format(this.size - 1n);
  }

  /** The network itself, without the address within it. */
  get cidr(): string {
    return this.withSuffix(this.first);
  }

  /** The first and last addresses that hosts may have. */
  get usable(): readonly [bigint, bigint] {
    return this.size > 2n ? [this.first + 1n, this.last - 1n] : [this.first, this.last];
  }

  /** The address at an index, which counts from the end if it is negative. */
  at(index: bigint): bigint | undefined {
    if (index >= this.size || index < -this.size) return undefined;
    return index < 0n ? this.last + 1n + index : this.first + index;
  }

  includes(other: IpNetwork): boolean {
    return other.version === this.version && other.first >= this.first && other.last <= this.last;
  }

  /** Whether the address lies in one of these networks, which are separated by spaces. */
  isIn(networks: string): boolean {
    const host = new IpNetwork(this.version, this.address);
    return networks.split(' ').some((network) => IpNetwork.parse(network)?.includes(host));
  }

  /** The 16-bit groups of an IPv6 address, or the bytes of an IPv4 one, in hexadecimal with leading zeros. */
  hexGroups(address = this.address): string[] {
    return (
      address
        .toString(16)
        .padStart(this.bits / 4, '0')
        .match(this.version === 4 ? /../g : /..../g) ?? []
    );
  }

  format(address = this.address): string {
    if (this.version === 4)
      return this.hexGroups(address)
        .map((byte) => Number.parseInt(byte, 16))
        .join('.');
    if (address >> 32n === MAPPED_IPV4) return `::ffff:${new IpNetwork(4, address & 0xffffffffn).format()}`;
    return new URL(`http://[${this.hexGroups(address).join(':')}]`).hostname.slice(1, -1);
  }

  withSuffix(address = this.address): string {
    return `${this.format(address)}/${this.prefix}`;
  }
}

function parseIpv4(text: string): bigint {
  return text.split('.').reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
}

function parseIpv6(text: string): bigint {
  const digitsOf = (group: string): string =>
    group.includes('.') ? parseIpv4(group).toString(16).padStart(8, '0') : group.padStart(4, '0');
  const [head = '', tail = ''] = text.split('::').map((half) => half.split(':').filter(Boolean).map(digitsOf).join(''));
  return BigInt(`0x${head}${tail.padStart(32 - head.length, '0')}`);
}

export const LOOPBACK = '127.0.0.0/8 ::1';
export const MULTICAST = '224.0.0.0/4 ff00::/8';
export const LINK_LOCAL = '169.254.0.0/16 fe80::/10';
export const SHARED_SPACE = '100.64.0.0/10';

/** From IANA's registries of special-purpose addresses. */
const NOT_GLOBAL = [
  '0.0.0.0/8 10.0.0.0/8 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24',
  '203.0.113.0/24 240.0.0.0/4 :: ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7',
  LOOPBACK,
  LINK_LOCAL,
  SHARED_SPACE,
];
const GLOBAL_AFTER_ALL =
  '192.0.0.9 192.0.0.10 2001:1::1 2001:1::2 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28';

export function isGloballyReachable(ip: IpNetwork): boolean {
  return !NOT_GLOBAL.some((networks) => ip.isIn(networks)) || ip.isIn(GLOBAL_AFTER_ALL);
}
