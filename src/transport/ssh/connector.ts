import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { HostConnection } from '../connection.ts';
import { type Prompter, type SshTarget, UnreachableError } from '../contract.ts';
import type { Link } from '../link.ts';
import { Askpass } from './askpass.ts';
import { needsOpenSsh } from './capabilities.ts';
import { destinationOf, jumpDestination, type SshConfig } from './config.ts';
import { BeyondSsh2Error, NetworkError } from './errors.ts';
import { Handshake } from './handshake.ts';
import { HostKeyCheck, UnknownHostKeyError } from './host-key.ts';
import { Keyring } from './keyring.ts';
import { KnownHosts } from './known-hosts.ts';
import { OpenSshLink } from './openssh-link.ts';
import { Questions } from './questions.ts';
import { ConfigResolver } from './resolve-config.ts';
import { directSocket, jumpSocket, proxySocket } from './sockets.ts';
import { Ssh2Link } from './ssh2-link.ts';

/** More at once only makes each slower, until they run into their timeouts. */
const MAX_HANDSHAKES = 32;
/** sshd starts to drop connections when 10 have not yet logged in (MaxStartups). */
const MAX_HANDSHAKES_PER_BASTION = 8;
const MAX_JUMPS = 8;
const MAX_RETRY_PAUSE_SECONDS = 30;

/** One attempt to reach a host or a jump host. */
interface Route {
  readonly config: SshConfig;
  readonly target: SshTarget;
  /** How many hosts lie behind this one: 0 for the target itself. */
  readonly depth: number;
  readonly signal: AbortSignal;
}

/** Makes SSH links, and holds what they share: configuration, keys, jump hosts and limits. */
export class SshConnector {
  private readonly resolver = new ConfigResolver();
  private readonly knownHosts = new KnownHosts();
  private readonly questions: Questions;
  private readonly keyring: Keyring;
  private readonly jumps = new Map<string, HostConnection>();
  private readonly limits = new Map<string | undefined, LimitFunction>();
  private startedAskpass: Promise<Askpass> | undefined;

  constructor(prompter: Prompter) {
    this.questions = new Questions(prompter);
    this.keyring = new Keyring(this.questions);
  }

  async connect(target: SshTarget, signal: AbortSignal): Promise<Link> {
    const config = await this.resolver.resolve(destinationOf(target));
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.link({ config, target, depth: 0, signal });
      } catch (error) {
        if (!(error instanceof NetworkError) || attempt >= target.retries) throw error;
        await sleep(Math.min(2 ** attempt - 1, MAX_RETRY_PAUSE_SECONDS) * 1000, undefined, { signal });
      }
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.jumps.values()].map((jump) => jump.close()));
    const askpass = this.startedAskpass?.catch(() => undefined);
    this.startedAskpass = undefined;
    await (await askpass)?.close();
  }

  private async link(route: Route): Promise<Link> {
    const { config, target } = route;
    if (target.kind === 'openssh' || (await needsOpenSsh(config))) return this.linkByOpenSsh(route);
    const hostKey = await HostKeyCheck.of(config, this.knownHosts, this.questions);
    if (hostKey.hasAuthority) return this.linkByOpenSsh(route);
    try {
      // The question is put between two connections, so that none is held open while the user thinks.
      return await this.linkBySsh2(route, hostKey).catch(async (error) => {
        if (error instanceof UnknownHostKeyError && (await hostKey.ask(error.key)))
          return this.linkBySsh2(route, hostKey);
        throw error;
      });
    } catch (error) {
      if (!(error instanceof BeyondSsh2Error)) throw error;
      return this.linkByOpenSsh(route).catch((second) => {
        // If both were denied, ssh2's error is the one that comes with a hint.
        throw error.hint && /Permission denied|ENOENT/.test(second.message) ? error : second;
      });
    }
  }

  private linkByOpenSsh(route: Route): Promise<Link> {
    const { config, signal } = route;
    const limit = this.limitFor(config.get('proxyjump') ?? config.get('proxycommand'));
    return limit(async () => new OpenSshLink(config, await this.askpass(signal), passwordFor(route)).connect(signal));
  }

  private async linkBySsh2(route: Route, hostKey: HostKeyCheck): Promise<Link> {
    const { config, signal } = route;
    const { keyring, questions } = this;
    const logIn = async (socket: Duplex): Promise<Link> => {
      const credentials = { keyring, questions, password: passwordFor(route), mayAskPassword: route.depth > 0 };
      return new Ssh2Link(config, await new Handshake(config, hostKey, credentials).run(socket, signal), socket);
    };
    const command = config.get('proxycommand');
    if (command) {
      // The command is most often an ssh that logs in to a bastion, and may have questions of its own.
      return this.limitFor(command)(async () =>
        logIn(proxySocket(config, command, (await this.askpass(signal)).environment(route.target.password))),
      );
    }
    const jump = this.jumpHost(route);
    const bastion = await jump?.open().catch((error) => {
      const Failure = error instanceof NetworkError ? NetworkError : UnreachableError;
      throw new Failure(`Cannot reach the jump host of ${config.name}. ${error.message}`, { hint: error.hint });
    });
    if (bastion instanceof OpenSshLink) {
      return this.limitFor(bastion.name)(async () => logIn(await jumpSocket(config, bastion)));
    }
    // Waiting for a dead host takes no turn from the living.
    const socket = await (bastion ? jumpSocket(config, bastion) : directSocket(config, signal));
    return this.limitFor(undefined)(() => logIn(socket));
  }

  /** All hosts behind a jump host share one connection to it. */
  private jumpHost({ config, target, depth }: Route): HostConnection | undefined {
    const destination = jumpDestination(config);
    if (!destination) return undefined;
    if (depth === MAX_JUMPS) {
      throw new UnreachableError(`The way to ${target.address} has more than ${MAX_JUMPS} jump hosts.`, {
        hint: 'A ProxyJump that also applies to the jump host itself makes a loop: give that host `ProxyJump none`.',
      });
    }
    const key = JSON.stringify([destination, depth]);
    const connect = async (signal: AbortSignal): Promise<Link> =>
      this.link({ config: await this.resolver.resolve(destination), target, depth: depth + 1, signal });
    const jump = this.jumps.get(key) ?? new HostConnection(target, connect);
    this.jumps.set(key, jump);
    return jump;
  }

  private limitFor(bastion: string | undefined): LimitFunction {
    const limit = this.limits.get(bastion) ?? pLimit(bastion ? MAX_HANDSHAKES_PER_BASTION : MAX_HANDSHAKES);
    this.limits.set(bastion, limit);
    return limit;
  }

  private askpass(signal: AbortSignal): Promise<Askpass> {
    signal.throwIfAborted();
    this.startedAskpass ??= Askpass.start(this.questions);
    return this.startedAskpass;
  }
}

function passwordFor({ target, depth }: Route): string | undefined {
  return depth === 0 ? target.password : undefined;
}
