import type { Duplex } from 'node:stream';
import { UserError } from '../../errors.ts';
import { ForwardingForbidden, UnreachableError } from '../contract.ts';
import type { Channel } from '../link.ts';
import { collectText, duplexOf, type ProcessChannel } from '../process-channel.ts';
import { ShellLibrary } from '../script.ts';

const relay = new ShellLibrary('transport/containers/relay.sh');

/** A TCP connection from a host that can only start processes. */
export async function dialThrough(
  start: (words: readonly string[]) => Promise<ProcessChannel>,
  host: string,
  address: string,
  port: number,
): Promise<Duplex> {
  const code = await relay.read();
  const script = `echo started\n${code}\ndc_relay "$@"`;
  const channel = await start(['/bin/sh', '-c', script, 'sh', code, address, String(port)]);
  const complaint = collectText(channel.stderr);
  const [started, outcome] = await firstTwoLines(channel);
  if (outcome === 'connected') return duplexOf(channel, () => new UnreachableError(`Lost the connection to ${host}.`));
  channel.close();
  const reason = complaint().split('\n').at(-1) || (await channel.ended);
  if (started !== 'started') throw new UnreachableError(`No shell started on ${host}: ${reason}`);
  if (outcome !== 'unable') throw new UserError(`${host} cannot connect to ${address} port ${port}: ${reason}`);
  throw new ForwardingForbidden(`${host} has neither bash nor BusyBox's nc, to reach ${address} port ${port} with.`, {
    hint: 'Install one of them there, or delegate the task to localhost.',
  });
}

/** What follows them stays in the stream. Fewer if the process ends first. */
function firstTwoLines({ stdout, ended }: Channel): Promise<string[]> {
  return new Promise((resolve) => {
    let text = '';
    const hear = (chunk: Buffer): void => {
      text += chunk.toString('latin1');
      const [lines] = /^.*\n.*\n/.exec(text) ?? [];
      if (lines === undefined) return;
      stdout.off('data', hear).pause();
      stdout.unshift(Buffer.from(text.slice(lines.length), 'latin1'));
      resolve(lines.split('\n'));
    };
    stdout.on('data', hear);
    ended.then(() => resolve(text.split('\n')));
  });
}
