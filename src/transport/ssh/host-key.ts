import { messageOf } from '../../errors.ts';
import { UnreachableError } from '../contract.ts';
import { commandLine } from '../quote.ts';
import type { SshConfig } from './config.ts';
import { UNKNOWN_HOST_HINT } from './errors.ts';
import { fingerprint, type KnownHosts, type KnownKey, keyType } from './known-hosts.ts';
import type { Questions } from './questions.ts';

/** The bytes of an RSA public key that are not its modulus, with the usual exponent. */
const RSA_OVERHEAD_BYTES = 23;

/** The key may be accepted if the user says so. */
export class UnknownHostKeyError extends UnreachableError {
  constructor(
    name: string,
    readonly key: Buffer,
  ) {
    super(`Host key verification failed: the key of ${name} is not known (${fingerprint(key)}).`, {
      hint: UNKNOWN_HOST_HINT,
    });
  }
}

/** Judges the key of one host as StrictHostKeyChecking and known_hosts say. */
export class HostKeyCheck {
  /** A changed key was let through, so the other end may be anyone and must not be told a password. */
  suspect = false;
  private accepted: Buffer | undefined;
  private unrecorded: Buffer | undefined;

  static async of(config: SshConfig, knownHosts: KnownHosts, questions: Questions): Promise<HostKeyCheck> {
    const alias = config.get('hostkeyalias');
    const bare = (alias ?? config.hostname).toLowerCase();
    const files = [...config.paths('userknownhostsfile'), ...config.paths('globalknownhostsfile')];
    const name = alias || config.port === 22 ? bare : `[${bare}]:${config.port}`;
    const known = await knownHosts.find(files, name);
    const knownWithoutPort = name === bare ? [] : await knownHosts.find(files, bare);
    return new HostKeyCheck(config, knownHosts, questions, name, known, knownWithoutPort);
  }

  private constructor(
    private readonly config: SshConfig,
    private readonly knownHosts: KnownHosts,
    private readonly questions: Questions,
    private readonly name: string,
    private readonly known: readonly KnownKey[],
    private readonly knownWithoutPort: readonly KnownKey[],
  ) {}

  get hasAuthority(): boolean {
    return [...this.known, ...this.knownWithoutPort].some(({ marker }) => marker === '@cert-authority');
  }

  /** Puts first the algorithms for which a key is known: the host would otherwise offer one that is not. */
  prefer<T extends string>(algorithms: readonly T[]): T[] {
    const entries = this.known.some(({ marker }) => !marker) ? this.known : this.knownWithoutPort;
    const types = entries.filter(({ marker }) => !marker).map(({ type }) => type);
    const rank = (algorithm: string): number => (types.includes(algorithm.replace(/^rsa-sha2-.*/, 'ssh-rsa')) ? 0 : 1);
    return algorithms.toSorted((a, b) => rank(a) - rank(b));
  }

  /** Throws unless the key may be used. */
  verify(key: Buffer): void {
    if (this.accepted?.equals(key)) return;
    const listed = [...this.known, ...this.knownWithoutPort].filter((entry) => entry.key.equals(key));
    const revoked = listed.find(({ marker }) => marker === '@revoked');
    if (revoked) throw this.refusal(`is revoked in ${revoked.file}:${revoked.line}`);
    if (
      keyType(key) === 'ssh-rsa' &&
      (key.length - RSA_OVERHEAD_BYTES) * 8 < Number(this.config.get('requiredrsasize'))
    ) {
      throw this.refusal('is shorter than RequiredRSASize');
    }
    const other = this.known.find(({ marker }) => !marker);
    const trusted = (other ? this.known : this.knownWithoutPort).some(
      (entry) => !entry.marker && entry.key.equals(key),
    );
    if (!trusted && other) this.verifyChanged(key, other);
    else if (!trusted) this.verifyUnknown(key);
    this.accepted = key;
  }

  /** Whether the user accepts an unknown key. The next handshake then does. */
  async ask(key: Buffer): Promise<boolean> {
    if (this.config.get('stricthostkeychecking') !== 'ask' || this.config.isOn('batchmode')) return false;
    const question = `The host ${this.name} is not known. Its key is ${fingerprint(key)}. Trust it?`;
    if (!(await this.questions.confirm(question))) return false;
    this.accepted = this.unrecorded = key;
    return true;
  }

  /** Adds a new key to known_hosts. To be called once the host has proved that it holds the key. */
  async record(): Promise<void> {
    const [file] = this.config.paths('userknownhostsfile');
    const key = this.unrecorded;
    this.unrecorded = undefined;
    if (!key || !file) return;
    try {
      await this.knownHosts.add(file, this.name, key, this.config.isOn('hashknownhosts'));
    } catch (error) {
      this.questions.warn(`Could not add the key of ${this.name} to ${file}: ${messageOf(error)}`);
    }
  }

  private verifyUnknown(key: Buffer): void {
    const isAutomatic =
      !this.config.isOn('stricthostkeychecking') || this.config.get('stricthostkeychecking') === 'accept-new';
    if (!isAutomatic) throw new UnknownHostKeyError(this.name, key);
    this.unrecorded = key;
  }

  private verifyChanged(key: Buffer, { file, line }: KnownKey): void {
    const change = `has changed: it is now ${fingerprint(key)}, not the one in ${file}:${line}`;
    if (this.config.isOn('stricthostkeychecking')) {
      const forget = commandLine(['ssh-keygen', '-f', file, '-R', this.name]);
      throw this.refusal(
        change,
        `Someone may be intercepting the connection. If the host was reinstalled, run: ${forget}`,
      );
    }
    this.suspect = true;
    this.questions.warn(`The host key of ${this.name} ${change}. Host key checking is off; no login password is sent.`);
  }

  private refusal(reason: string, hint?: string): UnreachableError {
    return new UnreachableError(`Host key verification failed: the key of ${this.name} ${reason}.`, { hint });
  }
}
