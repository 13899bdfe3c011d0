import type { Duplex } from 'node:stream';
import { isFolder } from '../../controller/files.ts';
import { type ChrootTarget, UnreachableError } from '../contract.ts';
import { LocalLink } from '../local-link.ts';
import type { ProcessChannel } from '../process-channel.ts';
import { commandLine } from '../quote.ts';
import { ExecLink } from './exec-link.ts';

/** A shell would make a plain file of that name, and read back what it had thrown away. */
const NEEDS_NULL_DEVICE = `[ -c /dev/null ] || { echo 'it has no device /dev/null. Mount /dev there.' >&2; exit 1; }`;

/** A folder of the controller, whose network and processes it shares. */
export class ChrootLink extends ExecLink<ChrootTarget> {
  /** A chroot need not have a /proc. */
  readonly overseer = new LocalLink({ kind: 'local', folder: '/' });

  protected async enter(words: readonly string[]): Promise<ProcessChannel> {
    const { address, shell, checksRoot } = this.target;
    if (checksRoot && process.geteuid?.() !== 0) {
      throw new UnreachableError('The chroot connection needs deployctl to run as root.', {
        hint: 'If your chroot program does not, set ansible_chroot_disable_root_check.',
      });
    }
    if (!(await isFolder(address))) throw new UnreachableError(`The chroot ${address} is not a folder.`);
    return this.spawn([address, shell, '-c', `${NEEDS_NULL_DEVICE}; exec ${commandLine(words)}`]);
  }

  override dial(address: string, port: number): Promise<Duplex> {
    return this.overseer.dial(address, port);
  }

  override close(): void {
    super.close();
    this.overseer.close();
  }
}
