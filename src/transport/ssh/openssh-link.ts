import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { UnreachableError } from '../contract.ts';
import { type Channel, type Link, MAX_SSH_SHELLS } from '../link.ts';
import { collectText, duplexOf, type ProcessChannel, spawnChannel } from '../process-channel.ts';
import type { Askpass } from './askpass.ts';
import type { SshConfig } from './config.ts';
import { dialError, NetworkError, UNKNOWN_HOST_HINT } from './errors.ts';

/** The status with which ssh reports a failure of its own. */
const SSH_FAILED = 255;

/** How long the shared connection outlives its last session, should the controller be killed. */
const PERSIST_SECONDS = 30;

/** What `ssh -vv -W` logs when the host has made the connection, through a shared connection or without one. */
const FORWARD_OPENED = /master session id|channel \d+: open confirm/;

const PROXY_ENDED = /Connection closed by UNKNOWN/;

/** One connection of the system's ssh, shared by an `ssh` process for each shell. */
export class OpenSshLink implements Link {
  readonly name: string;
  readonly timeoutSeconds: number;
  readonly maxShells = MAX_SSH_SHELLS;
  lost = false;
  private readonly options: readonly string[];
  private readonly environment: NodeJS.ProcessEnv;
  private readonly processes = new Set<ProcessChannel>();

  constructor(
    private readonly config: SshConfig,
    askpass: Askpass,
    password: string | undefined,
  ) {
    this.name = config.name;
    this.timeoutSeconds = config.timeoutSeconds;
    this.environment = askpass.environment(password);
    const socket = join(askpass.folder, randomBytes(4).toString('hex'));
    const settings = [
      ...(this.ownsMaster
        ? ['ControlMaster=auto', `ControlPath="${socket}"`, `ControlPersist=${PERSIST_SECONDS}`]
        : []),
      ...(password ? ['NumberOfPasswordPrompts=1'] : ['PasswordAuthentication=no', 'KbdInteractiveAuthentication=no']),
      `ServerAliveInterval=${config.keepaliveSeconds}`,
      'EscapeChar=none',
    ];
    this.options = [...settings.flatMap((setting) => ['-o', setting]), ...config.destination.options];
  }

  get holdsPorts(): boolean {
    return ['localforward', 'remoteforward', 'dynamicforward', 'tunnel'].some((option) => this.config.isOn(option));
  }

  /** Logs in, and leaves the connection in the background for the sessions to come. */
  async connect(signal: AbortSignal): Promise<this> {
    signal.throwIfAborted();
    const abort = (): Promise<void> => this.close();
    signal.addEventListener('abort', abort);
    let { status, said } = await this.runToEnd([], ['-T'], ['exit']);
    // An ssh that means to stay in the background discards what its proxy says, which is the cause.
    if (status === SSH_FAILED && PROXY_ENDED.test(said)) {
      ({ status, said } = await this.runToEnd(['-o', 'ControlPath=none'], ['-T'], ['exit']));
    }
    signal.removeEventListener('abort', abort);
    if (status !== SSH_FAILED && status !== null) return this;
    const message = `Cannot connect to ${this.name} with ${this.config.destination.program}: ${said}`;
    if (!/Permission denied|Host key verification failed/.test(said)) throw new NetworkError(message);
    throw new UnreachableError(message, { hint: /denied|changed|revoked/i.test(said) ? undefined : UNKNOWN_HOST_HINT });
  }

  async start(command: string, { terminal }: { terminal: boolean }): Promise<Channel> {
    const channel = this.spawn([], [terminal ? '-tt' : '-T'], [command]);
    const ended = channel.ended.then((cause) => (channel.status() === SSH_FAILED ? 'ssh lost the session' : cause));
    return { ...channel, ended, close: channel.terminate };
  }

  async dial(address: string, port: number): Promise<Duplex> {
    const forward = ['-W', `[${address}]:${port}`];
    const channel = this.spawn(['-o', 'ControlMaster=no', '-vv'], forward, []);
    const logged = collectText(channel.stderr);
    const opened = await new Promise<boolean>((resolve) => {
      channel.stderr.on('data', (chunk) => FORWARD_OPENED.test(logged() + chunk) && resolve(true));
      channel.ended.then(() => resolve(false));
    });
    if (opened) return duplexOf(channel, () => new UnreachableError(`Lost the connection to ${this.name}.`));
    // A shared connection does not pass on why the host refused, so ask on one of its own.
    const { said } = await this.runToEnd(['-o', 'ControlPath=none', '-o', 'LogLevel=INFO'], forward, []);
    throw dialError(this.name, address, port, /open failed: (.*)/.exec(said)?.[1] ?? said);
  }

  async close(): Promise<void> {
    if (this.lost) return;
    for (const channel of this.processes) channel.terminate();
    const masterGone = this.ownsMaster && this.runToEnd([], ['-O', 'exit'], []);
    this.lost = true;
    await masterGone;
  }

  /** A ControlPath of the user's is theirs to keep, with the connection behind it. */
  private get ownsMaster(): boolean {
    return this.config.get('controlpath') === undefined;
  }

  /** Of `-o` options the first one counts, and of flags the last. */
  private spawn(first: string[], last: string[], command: string[]): ProcessChannel {
    if (this.lost) throw new UnreachableError(`The connection to ${this.name} was closed.`);
    const { program, address } = this.config.destination;
    const words = [...first, ...this.options, ...last, '--', address, ...command];
    const channel = spawnChannel(program, words, { env: this.environment });
    this.processes.add(channel);
    channel.ended.then(() => this.processes.delete(channel));
    return channel;
  }

  private async runToEnd(
    first: string[],
    last: string[],
    command: string[],
  ): Promise<{ status: number | null; said: string }> {
    const channel = this.spawn(first, last, command);
    const said = collectText(channel.stderr);
    channel.stdin.end();
    channel.stdout.resume();
    const cause = await channel.ended;
    channel.close();
    return { status: channel.status(), said: cause ?? said() };
  }
}
