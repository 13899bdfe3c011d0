import { type EngineTarget, UnreachableError } from '../contract.ts';
import { collectText, type ProcessChannel } from '../process-channel.ts';
import { ExecLink } from './exec-link.ts';

/** As long as the ids that `docker ps` prints. */
const SHORT_ID = /^[0-9a-f]{12,}$/;

/** A container of Docker or Podman. */
export class EngineLink extends ExecLink<EngineTarget> {
  protected async enter(words: readonly string[]): Promise<ProcessChannel> {
    const { kind, programArguments, user, folder, privileged } = this.target;
    return this.spawn([
      ...programArguments,
      ...['exec', '--interactive'],
      // Podman looks for these keys even without a terminal, and so would in a file that is copied.
      ...(kind === 'podman' ? ['--detach-keys='] : []),
      ...(user ? [`--user=${user}`] : []),
      ...(folder ? [`--workdir=${folder}`] : []),
      ...(privileged ? ['--privileged'] : []),
      await this.containerId(),
      ...words,
    ]);
  }

  /** Both programs take a name that no container has, such as `db`, for the beginning of another one's id. */
  private async containerId(): Promise<string> {
    const { kind, address, programArguments } = this.target;
    const format = '--format={{.Id}} {{.Name}} {{.State.Status}}';
    const channel = this.spawn([...programArguments, 'container', 'inspect', format, address]);
    const [answer, complaint] = [collectText(channel.stdout), collectText(channel.stderr)];
    const timer = setTimeout(channel.terminate, this.timeoutSeconds * 1000);
    const cause = await channel.ended;
    clearTimeout(timer);
    if (channel.status() !== 0) {
      const silence = cause?.startsWith('cannot run') ? cause : `no answer within ${this.timeoutSeconds} seconds`;
      throw new UnreachableError(`${kind} cannot reach the container ${address}: ${complaint() || silence}`);
    }
    const [id = '', name = '', status] = answer().replace(' /', ' ').split(' ');
    if (name !== address.replace(/^\//, '') && !(SHORT_ID.test(address) && id.startsWith(address))) {
      throw new UnreachableError(`${kind} has no container named ${address}. That only begins the id of ${name}.`, {
        hint: 'Give a name, or at least 12 characters of an id.',
      });
    }
    if (status !== 'running') throw new UnreachableError(`The container ${address} is not running: it is ${status}.`);
    return id;
  }
}
