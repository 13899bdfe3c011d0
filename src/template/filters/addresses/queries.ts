import { UserError } from '../../../errors.ts';
import { IpNetwork, isGloballyReachable, LINK_LOCAL, LOOPBACK, MULTICAST } from '../../../values/ip-network.ts';
import type { Value } from '../../../values/value.ts';

/** What `ipaddr` was given. */
export interface Subject {
  readonly ip: IpNetwork;
  /** As it was written, unless that was as a number. */
  readonly text: string;
  readonly hasPrefix: boolean;
}

/** A query that does not apply answers `none` or `false`, whichever Ansible's does. */
type Query = (ip: IpNetwork, subject: Subject) => Value;

function keptIf(holds: (ip: IpNetwork) => boolean): Query {
  return (ip, { text }) => (holds(ip) ? text : null);
}

const namesNetwork = (ip: IpNetwork): boolean => ip.size > 1n && ip.address === ip.first;
const hasHostPart = (ip: IpNetwork): boolean => ip.size === 2n || ip.address !== ip.first;

function ofUsable(answer: (first: bigint, last: bigint, ip: IpNetwork) => Value): Query {
  return (ip, { hasPrefix }) => {
    if (!hasPrefix) throw new UserError('Not a network address', { hint: 'Give the prefix too, as in 10.0.0.1/24.' });
    return ip.size > 1n ? answer(...ip.usable, ip) : null;
  };
}

/** The usable address at a distance from this one. */
export function usableNeighbour(ip: IpNetwork, distance: bigint): string | null {
  const [[first, last], wanted] = [ip.usable, ip.address + distance];
  return ip.size > 1n && wanted >= first && wanted <= last ? ip.format(wanted) : null;
}

function peer(ip: IpNetwork): string {
  const [first, last] = ip.usable;
  if (last - first !== 1n) throw new UserError('Not a point-to-point network');
  if (ip.address < first || ip.address > last)
    throw new UserError('The first and last addresses of a /30 have no peer');
  return ip.format(ip.address === first ? last : first);
}

function sixToFour(ip: IpNetwork, { text }: Subject): Value {
  if (ip.version === 6) return ip.isIn('2002::/16') && text;
  if (namesNetwork(ip) || ip.isIn(MULTICAST)) return false;
  const [a, b, c, d] = ip.hexGroups();
  return `2002:${a}${b}:${c}${d}::1/48`;
}

function asIpv4(ip: IpNetwork, { text }: Subject): Value {
  if (ip.version === 4) return text;
  const isEmbedded = ip.prefix >= 96 && ip.isIn('::/96 ::ffff:0:0/96');
  return isEmbedded && new IpNetwork(4, ip.address & 0xffffffffn, ip.prefix - 96).withSuffix();
}

function reverseName(ip: IpNetwork): string {
  if (ip.version === 4) return `${ip.format().split('.').reverse().join('.')}.in-addr.arpa.`;
  return `${[...ip.hexGroups().join('')].reverse().join('.')}.ip6.arpa.`;
}

const address: Query = (ip) => (ip.version === 4 && ip.size > 2n && namesNetwork(ip) ? null : ip.format());
const hostWithPrefix: Query = (ip) => ip.address >= ip.usable[0] && ip.address <= ip.usable[1] && ip.withSuffix();
const hostmask: Query = (ip) => ip.hostmask;
const loopback = keptIf((ip) => ip.isIn(LOOPBACK));
const network: Query = (ip) => ip.format(ip.first);
const asIpv6: Query = (ip, { text }) => (ip.version === 6 ? text : `::ffff:${ip.format()}/${ip.prefix + 96}`);

export const QUERIES: Readonly<Record<string, Query>> = {
  '': (ip, { hasPrefix }) => (hasPrefix ? ip.withSuffix() : ip.format()),
  '6to4': sixToFour,
  address,
  'address/prefix': hostWithPrefix,
  bool: () => true,
  broadcast: (ip) => (ip.size > 2n ? ip.format(ip.last) : null),
  cidr: (ip) => ip.withSuffix(),
  first_usable: ofUsable((first, _, ip) => ip.format(first)),
  gateway: hostWithPrefix,
  gw: hostWithPrefix,
  host: (ip) => (ip.size === 1n || hasHostPart(ip) ? ip.withSuffix() : null),
  'host/prefix': hostWithPrefix,
  hostmask,
  hostnet: hostWithPrefix,
  int: (ip, { hasPrefix }) => (hasPrefix ? `${ip.address}/${ip.prefix}` : ip.address),
  ip: address,
  'ip/prefix': (ip) => (hasHostPart(ip) ? ip.withSuffix() : null),
  ip_netmask: (ip) => (hasHostPart(ip) ? `${ip.format()} ${ip.netmask}` : null),
  ipv4: asIpv4,
  ipv6: asIpv6,
  last_usable: ofUsable((_, last, ip) => ip.format(last)),
  'link-local': keptIf((ip) => ip.isIn(LINK_LOCAL)),
  lo: loopback,
  loopback,
  multicast: keptIf((ip) => ip.isIn(MULTICAST)),
  net: (ip) => (namesNetwork(ip) ? ip.cidr : null),
  netmask: (ip) => ip.netmask,
  network,
  'network/prefix': (ip) => ip.cidr,
  network_id: network,
  network_netmask: (ip) => `${ip.format(ip.first)} ${ip.netmask}`,
  network_wildcard: (ip) => `${ip.format(ip.first)} ${ip.hostmask}`,
  next_usable: ofUsable((_first, _last, ip) => usableNeighbour(ip, 1n)),
  peer,
  prefix: (ip) => BigInt(ip.prefix),
  previous_usable: ofUsable((_first, _last, ip) => usableNeighbour(ip, -1n)),
  private: keptIf((ip) => !isGloballyReachable(ip)),
  public: keptIf((ip) => isGloballyReachable(ip) && !ip.isIn(MULTICAST)),
  range_usable: ofUsable((first, last, ip) => `${ip.format(first)}-${ip.format(last)}`),
  revdns: reverseName,
  router: hostWithPrefix,
  size: (ip) => ip.size,
  size_usable: (ip) => (ip.size === 1n ? 0n : ip.usable[1] - ip.usable[0] + 1n),
  subnet: (ip) => ip.cidr,
  type: (ip) => (namesNetwork(ip) ? 'network' : 'address'),
  unicast: keptIf((ip) => !ip.isIn(MULTICAST)),
  v4: asIpv4,
  v6: asIpv6,
  version: (ip) => BigInt(ip.version),
  wildcard: hostmask,
  wrap: (ip, { text, hasPrefix }) => (ip.version === 4 ? text : `[${ip.format()}]${hasPrefix ? `/${ip.prefix}` : ''}`),
};
