import { asList, REQUIRED } from '../../values/callable.ts';
import { IpNetwork, isGloballyReachable, LOOPBACK, MULTICAST, SHARED_SPACE } from '../../values/ip-network.ts';
import { str } from '../../values/python.ts';
import type { Value } from '../../values/value.ts';
import type { TemplateFunction } from '../contract.ts';
import { define, type FunctionTable, simple } from '../filters/define.ts';

const MAPPED = '::ffff:0:0/96';
const ASSIGNED_IPV6 = '2000::/3 fc00::/7 fe80::/9 ff00::/8';
const MAC = /^(?:[\da-f]{2}([-:])(?:[\da-f]{2}\1){4}[\da-f]{2}|(?:[\da-f]{4}\.){2}[\da-f]{4}|[\da-f]{12})$/i;

/** These tests take a network only if it has no host bits set. */
function networkOf(value: Value): IpNetwork | undefined {
  const ip = IpNetwork.parse(str(value));
  return ip?.address === ip?.first ? ip : undefined;
}

function ofNetwork(holds: (ip: IpNetwork) => boolean): TemplateFunction {
  return simple((input) => {
    const ip = networkOf(input);
    return ip !== undefined && holds(ip);
  });
}

function ofAddress(holds: (ip: IpNetwork) => boolean): TemplateFunction {
  return simple((input) => {
    const ip = str(input).includes('/') ? undefined : networkOf(input);
    return ip !== undefined && holds(ip);
  });
}

/** An IPv4 address that is mapped into IPv6 is of the same kind as the IPv4 one. */
function ofKind(holds: (ip: IpNetwork) => boolean): TemplateFunction {
  return ofAddress((ip) => holds(ip.isIn(MAPPED) ? new IpNetwork(4, ip.address & 0xffffffffn) : ip));
}

function isInside(inner: Value, outer: Value): boolean {
  const [part, whole] = [networkOf(inner), networkOf(outer)];
  return part && whole ? whole.includes(part) : false;
}

function countAround(ip: Value, networks: Value): number {
  return asList(networks, 'networks').filter((network) => isInside(ip, network)).length;
}

export const addressTests: FunctionTable = {
  in_any_network: define({ networks: REQUIRED }, (input, { networks }) => countAround(input, networks) > 0),
  in_network: define({ network: REQUIRED }, (input, { network }) => isInside(input, network)),
  in_one_network: define({ networks: REQUIRED }, (input, { networks }) => countAround(input, networks) === 1),
  ip: ofNetwork(() => true),
  ip_address: ofAddress(() => true),
  ipv4: ofNetwork((ip) => ip.version === 4),
  ipv4_address: ofAddress((ip) => ip.version === 4),
  ipv4_hostmask: ofAddress((ip) => ip.version === 4 && ip.asMask('hostmask') !== undefined),
  ipv4_netmask: ofAddress((ip) => ip.version === 4 && ip.asMask('netmask') !== undefined),
  ipv6: ofNetwork((ip) => ip.version === 6),
  ipv6_address: ofAddress((ip) => ip.version === 6),
  ipv6_ipv4_mapped: ofAddress((ip) => ip.isIn(MAPPED)),
  ipv6_sixtofour: ofAddress((ip) => ip.isIn('2002::/16')),
  ipv6_teredo: ofAddress((ip) => ip.isIn('2001::/32')),
  loopback: ofKind((ip) => ip.isIn(LOOPBACK)),
  mac: simple((input) => MAC.test(str(input))),
  multicast: ofKind((ip) => ip.isIn(MULTICAST)),
  private: ofKind((ip) => !isGloballyReachable(ip) && !ip.isIn(SHARED_SPACE)),
  public: ofKind(isGloballyReachable),
  reserved: ofKind((ip) => (ip.version === 4 ? ip.isIn('240.0.0.0/4') : !ip.isIn(ASSIGNED_IPV6))),
  subnet_of: define({ network_b: REQUIRED }, (input, { network_b }) => isInside(input, network_b)),
  supernet_of: define({ network_b: REQUIRED }, (input, { network_b }) => isInside(network_b, input)),
  unspecified: ofKind((ip) => ip.address === 0n),
};
