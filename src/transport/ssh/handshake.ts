import type { Duplex } from 'node:stream';
import ssh2, { type AuthHandlerMiddleware, type Client, type ClientErrorExtensions } from 'ssh2';
import { UnreachableError } from '../contract.ts';
import { algorithmsFor } from './capabilities.ts';
import type { SshConfig } from './config.ts';
import { BeyondSsh2Error, CLOSED_BY_HOST, connectError } from './errors.ts';
import type { HostKeyCheck } from './host-key.ts';
import { type Credentials, Login } from './login.ts';

/** The timeout is for a host to answer at all. Logging in may take this much longer, as PAM or DNS may stall. */
const LOGIN_GRACE_SECONDS = 20;
const DEFAULT_KEEPALIVE_COUNT = 3;

/** Takes a byte stream to an sshd as far as a client that is logged in. */
export class Handshake {
  private readonly client = new ssh2.Client();
  private recording: Promise<void> | undefined;
  private readonly login: Login;
  private timer: NodeJS.Timeout | undefined;
  private isOver = false;
  private reject!: (error: unknown) => void;

  constructor(
    private readonly config: SshConfig,
    private readonly hostKey: HostKeyCheck,
    credentials: Credentials,
  ) {
    this.login = new Login(config, credentials, (question) => {
      clearTimeout(this.timer);
      return question.finally(() => this.allowForLogin());
    });
  }

  async run(socket: Duplex, signal: AbortSignal): Promise<Client> {
    const abort = (): void => this.reject(signal.reason);
    try {
      signal.throwIfAborted();
      if (socket.destroyed) throw connectError(this.config.name, new Error(CLOSED_BY_HOST));
      signal.addEventListener('abort', abort);
      await new Promise<void>((resolve, reject) => {
        this.reject = reject;
        this.client.once('ready', resolve);
        this.begin(socket);
      });
      return this.client;
    } catch (error) {
      socket.destroy();
      throw error;
    } finally {
      this.isOver = true;
      clearTimeout(this.timer);
      signal.removeEventListener('abort', abort);
    }
  }

  private begin(socket: Duplex): void {
    const { client, config, hostKey } = this;
    const algorithms = algorithmsFor(config);
    this.allow(config.timeoutSeconds, 'the connection was accepted, but no SSH server answered');
    client.on('error', (error) => this.fail(error));
    client.on('close', () => this.fail(new Error(CLOSED_BY_HOST)));
    client.on('change password', () =>
      this.reject(new UnreachableError(`The password of ${config.user}@${config.name} has expired.`)),
    );
    client.once('handshake', () => {
      this.recording = hostKey.record();
      this.allowForLogin();
    });
    client.connect({
      sock: socket,
      username: config.user,
      algorithms: { ...algorithms, serverHostKey: hostKey.prefer(algorithms.serverHostKey), compress: ['none'] },
      readyTimeout: 0,
      keepaliveInterval: config.keepaliveSeconds * 1000,
      keepaliveCountMax: Number(config.get('serveralivecountmax')) || DEFAULT_KEEPALIVE_COUNT,
      hostVerifier: (key: Buffer) => this.verify(key),
      authHandler: this.authenticate,
    });
  }

  /** Must not be async: ssh2 would take the promise for a yes. */
  private verify(key: Buffer): boolean {
    try {
      this.hostKey.verify(key);
      return true;
    } catch (error) {
      this.reject(error);
      return false;
    }
  }

  private readonly authenticate: AuthHandlerMiddleware = (offered, _partial, proceed) => {
    Promise.resolve(this.recording)
      .then(() => this.login.next(offered, !this.hostKey.suspect))
      .then((method) => (method ? proceed(method) : this.reject(this.login.failure())))
      .catch(this.reject);
  };

  private fail(error: Error & ClientErrorExtensions): void {
    // ssh2 goes on with the next key after the agent has refused one.
    if (this.isOver || error.level === 'agent') return;
    const failure = connectError(this.config.name, error);
    if (/too many authentication failures/i.test(error.message)) this.reject(this.login.failure());
    else if (/no matching/.test(error.message)) this.reject(new BeyondSsh2Error(failure.message));
    else this.reject(failure);
  }

  private allowForLogin(): void {
    this.allow(this.config.timeoutSeconds + LOGIN_GRACE_SECONDS, 'the login did not finish');
  }

  private allow(seconds: number, otherwise: string): void {
    clearTimeout(this.timer);
    if (this.isOver) return;
    this.timer = setTimeout(() => this.fail(new Error(`${otherwise} within ${seconds} seconds`)), seconds * 1000);
  }
}
