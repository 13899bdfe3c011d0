import ipaddr from 'ipaddr.js';
import type { Observer } from '../../host/contract.ts';
import { ModuleFailure } from '../contract.ts';
import { ask } from '../system/programs.ts';

/** In the order of the kernel's numbers for them, from 1. */
export const TCP_STATES = [
  ...['ESTABLISHED', 'SYN_SENT', 'SYN_RECV', 'FIN_WAIT1', 'FIN_WAIT2', 'TIME_WAIT'],
  ...['CLOSE', 'CLOSE_WAIT', 'LAST_ACK', 'LISTEN', 'CLOSING'],
];

export interface TcpConnection {
  readonly localAddress: string;
  readonly localPort: number;
  readonly remoteAddress: string;
  readonly state: string;
}

const canonical = (address: string): string => ipaddr.process(address).toString();

/** /proc/net/tcp shows an address as little-endian 32-bit words. */
function addressFrom(hex: string): string {
  return canonical(ipaddr.fromByteArray([...Buffer.from(hex, 'hex').swap32()]).toString());
}

export async function listConnections(host: Observer): Promise<TcpConnection[]> {
  const { stdout } = await ask(host, ['cat', '/proc/net/tcp', '/proc/net/tcp6']);
  if (stdout === '') throw new ModuleFailure('`state: drained` needs a Linux host with /proc mounted.');
  return [...stdout.matchAll(/^ *\d+: (\w+):(\w+) (\w+):\w+ (\w+)/gm)].map(
    ([, local = '', port = '', remote = '', state = '']) => ({
      localAddress: addressFrom(local),
      localPort: Number.parseInt(port, 16),
      remoteAddress: addressFrom(remote),
      state: TCP_STATES[Number.parseInt(state, 16) - 1] ?? '',
    }),
  );
}

/** The addresses that the host finds for a name. */
export async function resolveOnHost(host: Observer, name: string): Promise<string[]> {
  if (ipaddr.isValid(name)) return [canonical(name)];
  const addresses = (await ask(host, ['getent', 'ahosts', name])).stdout.match(/^[\da-f.:]+/gm);
  if (!addresses) throw new ModuleFailure(`The host cannot resolve the name ${name}.`);
  return addresses.map(canonical);
}
