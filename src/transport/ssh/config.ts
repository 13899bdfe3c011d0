import { hostname, userInfo } from 'node:os';
import { checksum } from '../../checksum.ts';
import { UserError } from '../../errors.ts';
import type { SshTarget } from '../contract.ts';

const DEFAULT_TIMEOUT_SECONDS = 10;

/** What would be given to `ssh` to reach one host or jump host. */
export interface Destination {
  readonly program: string;
  readonly options: readonly string[];
  readonly address: string;
}

/** ssh keeps the first value that it is given for an option. */
export function destinationOf(target: SshTarget): Destination {
  const options = [
    ...(target.hostKeyChecking ? [] : ['-o', 'StrictHostKeyChecking=no']),
    ...(target.port === undefined ? [] : ['-p', String(target.port)]),
    ...(target.user === undefined ? [] : ['-l', target.user]),
    ...(target.privateKeyFile ? ['-o', `IdentityFile="${target.privateKeyFile.replace(/["\\]/g, '\\$&')}"`] : []),
    ...target.sshArguments,
    ...['-o', `ConnectTimeout=${target.timeoutSeconds}`],
  ];
  return { program: target.sshExecutable ?? 'ssh', options, address: target.address };
}

/** The options that hold for one destination, under the lower-case names that `ssh -G` prints. */
export class SshConfig {
  private readonly options = new Map<string, string[]>();

  constructor(
    readonly destination: Destination,
    listing: string,
  ) {
    for (const [, name = '', value = ''] of listing.matchAll(/^(\S+) (.*)$/gm)) {
      this.options.set(name.toLowerCase(), [...this.all(name.toLowerCase()), value]);
    }
  }

  all(name: string): readonly string[] {
    return this.options.get(name) ?? [];
  }

  get(name: string): string | undefined {
    const [value] = this.all(name);
    return value === 'none' ? undefined : value;
  }

  isOn(name: string): boolean {
    return !['no', 'false', 'off', undefined].includes(this.get(name));
  }

  list(name: string): string[] | undefined {
    return this.get(name)?.split(',');
  }

  /** `ssh -G` joins paths with spaces and does not quote them. */
  paths(name: string): string[] {
    return (this.get(name)?.split(/ (?=[/~])/) ?? []).map((path) => this.path(path));
  }

  get hostname(): string {
    return this.get('hostname') ?? this.destination.address;
  }

  get port(): number {
    return Number(this.get('port'));
  }

  get user(): string {
    return this.get('user') ?? userInfo().username;
  }

  get timeoutSeconds(): number {
    return Number(this.get('connecttimeout')) || DEFAULT_TIMEOUT_SECONDS;
  }

  /** OpenSSH sends none by default, and would wait for ever on a link that was cut. */
  get keepaliveSeconds(): number {
    return Number(this.get('serveraliveinterval')) || this.timeoutSeconds;
  }

  /** The host, as messages name it. */
  get name(): string {
    return this.port === 22 ? this.hostname : `${this.hostname} port ${this.port}`;
  }

  /** Like ssh, takes the home folder from the user database and not from HOME. */
  path(text: string): string {
    const expanded = this.expand(text).replace(/\$\{(\w+)\}/g, (whole, name) => process.env[name] ?? whole);
    return expanded.replace(/^~(?=\/|$)/, () => userInfo().homedir);
  }

  /** Fills in the `%` tokens of ssh_config. */
  expand(text: string): string {
    return text.replace(/%(.)/g, (token, letter: string) => {
      const value = TOKENS[letter]?.(this);
      if (value === undefined) throw new UserError(`The SSH option "${text}" has the unknown token ${token}.`);
      return value;
    });
  }
}

const TOKENS: Record<string, (config: SshConfig) => string> = {
  '%': () => '%',
  C: (config) => checksum(config.expand('%l%h%p%r%j')),
  d: () => userInfo().homedir,
  h: (config) => config.hostname,
  i: () => String(userInfo().uid),
  j: (config) => config.get('proxyjump') ?? '',
  k: (config) => config.get('hostkeyalias') ?? config.destination.address,
  L: () => hostname().replace(/\..*/, ''),
  l: () => hostname(),
  n: (config) => config.destination.address,
  p: (config) => String(config.port),
  r: (config) => config.user,
  u: () => userInfo().username,
};

/** The last of a host's jump hosts, which is reached through those before it. Like ssh, it inherits only `-F`. */
export function jumpDestination(config: SshConfig): Destination | undefined {
  const hops = config.list('proxyjump');
  if (!hops) return undefined;
  const hop = config.expand(hops.pop() ?? '');
  const [, user, bracketed, plain, port] = /^(?:ssh:\/\/)?(?:(.+)@)?(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(hop) ?? [];
  const address = bracketed ?? plain;
  if (!address) throw new UserError(`The jump host "${hop}" is not of the form [user@]host[:port].`);
  const { program, options: inherited } = config.destination;
  const file = inherited.findLastIndex((word) => word.startsWith('-F'));
  const options = [
    ...(file < 0 ? [] : inherited.slice(file, file + (inherited[file] === '-F' ? 2 : 1))),
    ...(user ? ['-l', user] : []),
    ...(port ? ['-p', port] : []),
    ...(hops.length > 0 ? ['-J', hops.join(',')] : []),
    ...['-o', `ConnectTimeout=${config.timeoutSeconds}`],
  ];
  return { program, options, address };
}
