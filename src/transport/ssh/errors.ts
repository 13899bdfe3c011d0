import { getSystemErrorMap } from 'node:util';
import { UserError } from '../../errors.ts';
import { ForwardingForbidden, UnreachableError } from '../contract.ts';

/** The host did not get as far as judging us, so another attempt may succeed. */
export class NetworkError extends UnreachableError {}

/** The system's ssh may succeed where ssh2 could not. */
export class BeyondSsh2Error extends UnreachableError {}

export const CLOSED_BY_HOST = 'the host closed the connection';

export const UNKNOWN_HOST_HINT =
  'Run from a terminal to be asked, add the key to known_hosts, or pass -o StrictHostKeyChecking=accept-new in ansible_ssh_common_args.';

export function connectError(host: string, error: unknown): NetworkError {
  return new NetworkError(`Cannot connect to ${host}: ${describe(error)}`);
}

function describe(error: unknown): string {
  const { errno, syscall, message }: NodeJS.ErrnoException = error instanceof AggregateError ? error.errors[0] : error;
  if (syscall === 'getaddrinfo') return 'the name cannot be resolved';
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}

export function dialError(host: string, address: string, port: number, reason: string): UserError {
  if (!/administratively prohibited/i.test(reason)) {
    return new UserError(`${host} cannot connect to ${address} port ${port}: ${reason}`);
  }
  return new ForwardingForbidden(
    `${host} forbids TCP forwarding, which is needed to reach ${address} port ${port} from it.`,
    {
      hint: 'Allow it with AllowTcpForwarding, DisableForwarding and PermitOpen in sshd_config, and in the options of the key in authorized_keys.',
    },
  );
}
