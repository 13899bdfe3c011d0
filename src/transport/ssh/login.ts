import ssh2, { type AnyAuthMethod, type ParsedKey, type Prompt } from 'ssh2';
import { UnreachableError } from '../contract.ts';
import type { SshConfig } from './config.ts';
import { BeyondSsh2Error } from './errors.ts';
import { agentSocket, identityPaths, type KeyFile, type Keyring } from './keyring.ts';
import type { Questions } from './questions.ts';

const DEFAULT_METHODS = ['publickey', 'keyboard-interactive', 'password'];

export interface Credentials {
  readonly keyring: Keyring;
  readonly questions: Questions;
  readonly password: string | undefined;
  /** Only jump hosts: the inventory has no place for their passwords. */
  readonly mayAskPassword: boolean;
}

interface Attempt {
  readonly method: string;
  prepare(): Promise<AnyAuthMethod | undefined> | AnyAuthMethod;
}

/** Stops the clock of a handshake while a person is being asked. */
export type Untimed = <T>(question: Promise<T>) => Promise<T>;

/** The ways to log in to one host, in the order in which to try them. */
export class Login {
  private files: KeyFile[] = [];
  private readonly socket: string | undefined;
  private attempts: Attempt[] | undefined;
  private offered: readonly string[] | undefined;

  constructor(
    private readonly config: SshConfig,
    private readonly credentials: Credentials,
    private readonly untimed: Untimed,
  ) {
    this.socket = agentSocket(config);
  }

  /** `offered` is what the host said it takes, which is unknown before the first attempt. */
  async next(offered: readonly string[] | null, mayTellSecrets: boolean): Promise<AnyAuthMethod | undefined> {
    this.attempts ??= await this.plan(mayTellSecrets);
    this.offered = offered ?? this.offered;
    for (;;) {
      const index = this.attempts.findIndex(({ method }) => this.offered?.includes(method) ?? true);
      if (index < 0) return undefined;
      const method = await this.attempts.splice(index, 1)[0]?.prepare();
      if (method) return method;
    }
  }

  /** Why the host let nothing in. */
  failure(): UnreachableError {
    const { config, files, credentials } = this;
    const message = `${config.user}@${config.name}: Permission denied (${this.offered?.join(',') ?? 'too many attempts'}).`;
    const hasKerberos = config.isOn('gssapiauthentication') && this.offered?.includes('gssapi-with-mic');
    // ssh2 does not list the certificates and security keys in an agent.
    const hasOtherWays =
      hasKerberos || this.socket || config.get('controlpath') || files.some(({ state }) => state === 'foreign');
    const Failure = hasOtherWays && !credentials.password ? BeyondSsh2Error : UnreachableError;
    return new Failure(message, { hint: this.hint() });
  }

  private hint(): string {
    const { files, credentials } = this;
    if (credentials.password) return 'Check ansible_user and ansible_password.';
    const encrypted = files.find(({ state }) => state === 'encrypted');
    if (encrypted)
      return `The key ${encrypted.path} is encrypted: add it to ssh-agent, or give its passphrase on a terminal.`;
    const found = files.filter(({ state }) => state !== 'missing').map(({ path }) => path);
    if (found.length > 0) return `Check ansible_user, and that the host accepts ${found.join(' or ')}.`;
    const absence = files.length === 1 ? `The key file ${files[0]?.path} does not exist.` : 'No key file was found.';
    return `${absence} Give a key with --private-key, or a password with --ask-pass.`;
  }

  private async plan(mayTellSecrets: boolean): Promise<Attempt[]> {
    const { config } = this;
    const username = config.user;
    this.files = await Promise.all(identityPaths(config).map((path) => this.credentials.keyring.file(path)));
    const available = [
      ...(config.isOn('pubkeyauthentication') ? await this.keyAttempts() : []),
      ...(mayTellSecrets ? this.passwordAttempts() : []),
    ];
    const order = config.list('preferredauthentications') ?? DEFAULT_METHODS;
    const attempts = order.flatMap((wanted) => available.filter(({ method }) => method === wanted));
    // Offering a key at once saves the round trip that asks what the host takes.
    if (attempts[0]?.method === 'publickey' && !this.files.some(({ state }) => state === 'encrypted')) return attempts;
    return [{ method: 'none', prepare: () => ({ type: 'none', username }) }, ...attempts];
  }

  /** Named keys come first, so that a full agent does not use up the host's MaxAuthTries; those that need a passphrase last. */
  private async keyAttempts(): Promise<Attempt[]> {
    const { config, files, socket } = this;
    const { keyring } = this.credentials;
    const username = config.user;
    const held = socket ? await this.untimed(keyring.agentKeys(socket)) : [];
    const heldFor = (file: KeyFile) => held.find((key) => file.publicKey?.equals(key.getPublicSSH()));
    const named = files.flatMap((file) => file.privateKey ?? heldFor(file) ?? []);
    const others = config.isOn('identitiesonly')
      ? []
      : held.filter((key) => !files.some((file) => heldFor(file) === key));
    const locked = config.isOn('batchmode') ? [] : files.filter((file) => file.state === 'encrypted' && !heldFor(file));
    const offer = (key: ParsedKey | undefined): AnyAuthMethod | undefined => {
      if (!key || !this.isAccepted(key)) return undefined;
      if (key.isPrivateKey() || !socket) return { type: 'publickey', username, key };
      const agent = new ssh2.OpenSSHAgent(socket);
      agent.getIdentities = (done) => done(undefined, [key]);
      return { type: 'agent', username, agent };
    };
    return [
      ...[...named, ...others].map((key) => async () => offer(key)),
      ...locked.map((file) => async () => offer(await this.untimed(keyring.unlock(file.path)))),
    ].map((prepare) => ({ method: 'publickey', prepare }));
  }

  private isAccepted(key: ParsedKey): boolean {
    const accepted = this.config.list('pubkeyacceptedalgorithms') ?? this.config.list('pubkeyacceptedkeytypes');
    return accepted?.some((algorithm) => algorithm.replace(/^rsa-sha2-\d+$/, 'ssh-rsa') === key.type) ?? true;
  }

  private passwordAttempts(): Attempt[] {
    const { config, credentials } = this;
    const username = config.user;
    const mayAsk = credentials.mayAskPassword && credentials.questions.canAskSecret && !config.isOn('batchmode');
    if (!credentials.password && !mayAsk) return [];
    const attempts: Attempt[] = [];
    if (config.isOn('kbdinteractiveauthentication')) {
      attempts.push({
        method: 'keyboard-interactive',
        prepare: () => ({
          type: 'keyboard-interactive',
          username,
          prompt: (_name, _instructions, _language, prompts, finish) =>
            this.answerAll(prompts).then(finish, () => finish([])),
        }),
      });
    }
    if (config.isOn('passwordauthentication')) {
      const prepare = async (): Promise<AnyAuthMethod> => ({
        type: 'password',
        username,
        password: await this.answer('Password: '),
      });
      attempts.push({ method: 'password', prepare });
    }
    return attempts;
  }

  private async answerAll(prompts: readonly Prompt[]): Promise<string[]> {
    // A refused password is not tried again by the other method: each failure counts towards a lockout.
    if (prompts.some(({ prompt }) => /password/i.test(prompt))) {
      this.attempts = this.attempts?.filter(({ method }) => method !== 'password');
    }
    return Promise.all(prompts.map(({ prompt }) => this.answer(prompt)));
  }

  private async answer(prompt: string): Promise<string> {
    const { password, questions } = this.credentials;
    if (password && (/password/i.test(prompt) || !questions.canAskSecret)) return password;
    const question = `(${this.config.user}@${this.config.name}) ${prompt.replace(/\p{Cc}/gu, ' ')}`;
    return (await this.untimed(questions.askSecret(question))) ?? '';
  }
}
