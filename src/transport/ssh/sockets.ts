import { once } from 'node:events';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UserError } from '../../errors.ts';
import type { Link } from '../link.ts';
import { collectText, duplexOf, spawnChannel } from '../process-channel.ts';
import { unlessAborted } from '../unless-aborted.ts';
import type { SshConfig } from './config.ts';
import { connectError, NetworkError } from './errors.ts';

const ATTEMPT_PAUSE_MS = 1000;
const FAMILIES: Record<string, number> = { inet: 4, inet6: 6 };

export async function directSocket(config: SshConfig, signal: AbortSignal): Promise<Duplex> {
  for (let left = Number(config.get('connectionattempts') ?? 1) - 1; ; left--) {
    const socket = connect({
      host: config.hostname,
      port: config.port,
      family: FAMILIES[config.get('addressfamily') ?? ''],
      localAddress: config.get('bindaddress'),
      noDelay: true,
    });
    const timer = setTimeout(() => socket.destroy(timedOut(config)), config.timeoutSeconds * 1000);
    try {
      await once(socket, 'connect', { signal });
      // A reset may come while the handshake waits for its turn; the handshake then finds the socket destroyed.
      return socket.on('error', () => {});
    } catch (error) {
      socket.destroy();
      signal.throwIfAborted();
      if (left <= 0) throw connectError(config.name, error);
    } finally {
      clearTimeout(timer);
    }
    await sleep(ATTEMPT_PAUSE_MS, undefined, { signal });
  }
}

export async function jumpSocket(config: SshConfig, jump: Link): Promise<Duplex> {
  const dialling = jump.dial(config.hostname, config.port);
  const deadline = AbortSignal.timeout(config.timeoutSeconds * 1000);
  try {
    return await unlessAborted(dialling, deadline);
  } catch (error) {
    dialling.then(
      (late) => late.destroy(),
      () => {},
    );
    const cause = deadline.aborted ? timedOut(config) : error;
    const hint = cause instanceof UserError ? cause.hint : undefined;
    throw new NetworkError(`Cannot connect to ${config.name} through its jump host: ${messageOf(cause)}`, { hint });
  }
}

export function proxySocket(config: SshConfig, command: string, environment: NodeJS.ProcessEnv): Duplex {
  const channel = spawnChannel(process.env.SHELL || '/bin/sh', ['-c', `exec ${config.expand(command)}`], {
    env: environment,
  });
  const said = collectText(channel.stderr);
  return duplexOf(channel, (status) => new Error(`its ProxyCommand ended: ${said() || `status ${status}`}`));
}

function timedOut(config: SshConfig): Error {
  return new Error(`no answer within ${config.timeoutSeconds} seconds`);
}
