import { UserError } from '../../../errors.ts';
import { asChoice, asList, checkSize, REQUIRED, wrongType } from '../../../values/callable.ts';
import { IpNetwork } from '../../../values/ip-network.ts';
import { parseInteger } from '../../../values/numbers.ts';
import { dictFromPlain } from '../../../values/plain.ts';
import { repr, str } from '../../../values/python.ts';
import type { Value } from '../../../values/value.ts';
import { define, type FunctionTable, simple } from '../define.ts';
import { subjectOf } from './ipaddr.ts';
import { usableNeighbour } from './queries.ts';

function networkOf(value: Value): IpNetwork {
  const ip = subjectOf(value)?.ip;
  if (!ip) throw new UserError(`${repr(value)} is not an IP address or network`);
  return ip;
}

function wholeNumber(value: Value, what: string): bigint {
  const number = parseInteger(str(value));
  if (number === undefined) throw wrongType(what, 'an integer', value);
  return number;
}

/** With a network, its subnets of that prefix; with an address, the networks around it from that prefix on. */
function ipsubnet(ip: IpNetwork, prefix: number, index: bigint | undefined): Value {
  const resized = ip.withPrefix(prefix);
  if (!resized) return false;
  if (ip.size > 1n && prefix >= ip.prefix) {
    const count = ip.size / resized.size;
    if (index === undefined) return String(count);
    const address = ip.at(index * resized.size);
    return address !== undefined && resized.withSuffix(address);
  }
  if (index === undefined) {
    if (ip.size > 1n) throw new UserError(`a /${prefix} subnet does not fit in ${ip.cidr}`);
    return resized.cidr;
  }
  const wanted = Number(index) + (index < 0n ? ip.prefix : prefix);
  return wanted >= prefix && wanted < ip.prefix && (ip.withPrefix(wanted)?.cidr ?? false);
}

/** The fewest networks that cover exactly the same addresses. */
function merge(networks: IpNetwork[]): IpNetwork[] {
  const merged: IpNetwork[] = [];
  for (let network of networks.toSorted(
    (a, b) => a.version - b.version || Number(a.first - b.first) || a.prefix - b.prefix,
  )) {
    if (merged.at(-1)?.includes(network)) continue;
    for (let last = merged.at(-1); last?.prefix === network.prefix; last = merged.at(-1)) {
      const parent = network.withPrefix(network.prefix - 1);
      if (!parent?.includes(last)) break;
      merged.pop();
      network = parent;
    }
    merged.push(network);
  }
  return merged;
}

/** The smallest network that holds them all. */
function span(networks: IpNetwork[]): string | null {
  if (networks.length === 0) return null;
  for (let around = networks[0]; around; around = around.withPrefix(around.prefix - 1)) {
    if (networks.every(around.includes, around)) return around.cidr;
  }
  throw new UserError('no network spans both IPv4 and IPv6 addresses');
}

function cut(ip: IpNetwork, bits: number): string {
  const digits = ip.address.toString(2).padStart(ip.bits, '0');
  const [size, base, separator] = ip.version === 4 ? [8, 10, '.'] : [16, 16, ':'];
  const kept = bits < 0 ? digits.slice(bits).padStart(Math.ceil(-bits / size) * size, '0') : digits.slice(0, bits);
  return (kept.match(new RegExp(`.{1,${size}}`, 'g')) ?? [])
    .map((group) => Number.parseInt(group, 2).toString(base))
    .join(separator);
}

function isWithin(outer: Value, inner: Value, onlyUsable: boolean): boolean {
  const [network, part] = [subjectOf(outer)?.ip, subjectOf(inner)?.ip];
  if (!network || !part || !network.includes(part)) return false;
  return !onlyUsable || (part.first >= network.usable[0] && part.last <= network.usable[1]);
}

export const subnetFilters: FunctionTable = {
  cidr_merge: define({ action: 'merge' }, (input, { action }) => {
    const networks = asList(input).map(networkOf);
    return asChoice(action, ['merge', 'span'], 'action') === 'span'
      ? span(networks)
      : merge(networks).map(({ cidr }) => cidr);
  }),
  ip4_hex: define({ delimiter: '' }, (input, { delimiter }) => networkOf(input).hexGroups().join(str(delimiter))),
  ipcut: define({ amount: REQUIRED }, (input, { amount }) =>
    cut(networkOf(input), Number(wholeNumber(amount, 'amount'))),
  ),
  ipmath: define({ amount: REQUIRED }, (input, { amount }) => {
    const { address, version } = networkOf(input);
    const result = IpNetwork.ofNumber(address + wholeNumber(amount, 'amount'), version);
    if (!result) throw new UserError(`the result is outside the IPv${version} address space`);
    return result.format();
  }),
  ipsubnet: define({ query: '', index: null }, (input, { query, index }) => {
    const ip = subjectOf(input)?.ip;
    if (!ip || query === '') return ip?.cidr ?? false;
    if (/^\d+$/.test(str(query)))
      return ipsubnet(ip, Number(query), index === null ? undefined : wholeNumber(index, 'index'));
    const outer = networkOf(query);
    if (!outer.includes(ip)) throw new UserError(`${ip.cidr} is not in the subnet ${outer.cidr}`);
    return String((ip.first - outer.first) / ip.size + 1n);
  }),
  ipv6form: define({ format: REQUIRED }, (input, args) => {
    const [ip, format] = [networkOf(input), asChoice(args.format, ['compress', 'expand', 'x509'], 'format')];
    if (ip.version === 4 || format === 'compress') return ip.format();
    return format === 'expand' ? ip.hexGroups().join(':') : cut(ip, ip.bits);
  }),
  network_in_network: define({ test: REQUIRED }, (input, { test }) => isWithin(input, test, false)),
  network_in_usable: define({ test: REQUIRED }, (input, { test }) => isWithin(input, test, true)),
  next_nth_usable: define({ offset: REQUIRED }, (input, { offset }) => {
    const ip = subjectOf(input)?.ip;
    return ip !== undefined && usableNeighbour(ip, wholeNumber(offset, 'offset'));
  }),
  nthhost: define({ query: '' }, (input, { query }) => {
    const [ip, index] = [subjectOf(input)?.ip, parseInteger(str(query))];
    const address = index === undefined ? undefined : ip?.at(index);
    return ip !== undefined && address !== undefined && ip.format(address);
  }),
  previous_nth_usable: define({ offset: REQUIRED }, (input, { offset }) => {
    const ip = subjectOf(input)?.ip;
    return ip !== undefined && usableNeighbour(ip, -wholeNumber(offset, 'offset'));
  }),
  reduce_on_network: define({ network: REQUIRED }, (input, { network }) =>
    asList(input).filter((item) => isWithin(network, item, false)),
  ),
  usable_range: simple((input) => {
    const ip = networkOf(input);
    const length = checkSize(Number(ip.size), 'the size of the network');
    const addresses = Array.from({ length }, (_, index) => ip.format(ip.first + BigInt(index)));
    return dictFromPlain({ usable_ips: addresses, number_of_ips: length });
  }),
};
