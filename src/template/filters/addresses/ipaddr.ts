import { UserError } from '../../../errors.ts';
import { didYouMean } from '../../../suggest.ts';
import { wrongType } from '../../../values/callable.ts';
import { IpNetwork, type IpVersion } from '../../../values/ip-network.ts';
import { parseInteger } from '../../../values/numbers.ts';
import { defined, str, truthy } from '../../../values/python.ts';
import type { Value } from '../../../values/value.ts';
import { define, type FunctionTable } from '../define.ts';
import { QUERIES, type Subject } from './queries.ts';

/** An address may also be given as its number, which is IPv4 if it fits. */
export function subjectOf(value: Value, version?: IpVersion): Subject | undefined {
  if (!defined(value) || (typeof value !== 'string' && typeof value !== 'bigint')) return undefined;
  const text = String(value);
  const hasPrefix = text.includes('/');
  const [, digits, prefix] = /^(\d+)(?:\/(\d+))?$/.exec(text) ?? [];
  if (digits === undefined) {
    const ip = IpNetwork.parse(text);
    return ip && (!version || ip.version === version) ? { ip, text, hasPrefix } : undefined;
  }
  const [ip] = (version ? [version] : ([4, 6] as const)).flatMap((candidate) => {
    const host = IpNetwork.ofNumber(BigInt(digits), candidate);
    return host?.withPrefix(Number(prefix ?? host.bits)) ?? [];
  });
  return ip && { ip, text: hasPrefix ? ip.withSuffix() : ip.format(), hasPrefix };
}

function answer(subject: Subject, query: string): Value {
  const { ip, text } = subject;
  const named = Object.hasOwn(QUERIES, query) ? QUERIES[query] : undefined;
  if (named) return named(ip, subject);
  const index = parseInteger(query);
  if (index !== undefined) {
    if (ip.size === 1n) return answer(subject, '');
    const address = ip.at(index);
    return address !== undefined && ip.withSuffix(address);
  }
  const range = IpNetwork.parse(query);
  if (!range) throw new UserError(`unknown query '${query}'`, { hint: didYouMean(query, Object.keys(QUERIES)) });
  return range.includes(ip) ? text : null;
}

function checkInput(input: Value): void {
  if (input === null || input instanceof Map) throw wrongType('the value', 'an address or a list of addresses', input);
}

/** For a list, the answers of the items that have one. */
function ipaddr(input: Value, query: Value, version?: IpVersion): Value {
  if (Array.isArray(input)) return input.map((item) => ipaddr(item, query, version)).filter(truthy);
  const subject = subjectOf(input, version);
  return subject !== undefined && answer(subject, str(query ?? ''));
}

function versionOf(version: Value): IpVersion | undefined {
  if (!truthy(version)) return undefined;
  const number = Number(str(version));
  if (number !== 4 && number !== 6) throw new UserError('version must be 4 or 6');
  return number;
}

function ipwrap(input: Value, query: Value): Value {
  if (Array.isArray(input)) return input.map((item) => ipwrap(item, query));
  return (truthy(ipaddr(input, query, 6)) && ipaddr(input, 'wrap', 6)) || input;
}

export const ipaddrFilters: FunctionTable = {
  ipaddr: define({ query: '', version: null }, (input, { query, version }) => {
    checkInput(input);
    return ipaddr(input, query, versionOf(version));
  }),
  ipv4: define({ query: '' }, (input, { query }) => {
    checkInput(input);
    return ipaddr(input, query, 4);
  }),
  ipv6: define({ query: '' }, (input, { query }) => {
    checkInput(input);
    return ipaddr(input, query, 6);
  }),
  ipwrap: define({ query: '' }, (input, { query }) => {
    checkInput(input);
    return typeof input === 'bigint' ? input : ipwrap(input, query);
  }),
};
