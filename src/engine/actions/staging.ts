import { randomBytes } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { chmod, copyFile, mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join, posix } from 'node:path';
import type { Observer } from '../../host/contract.ts';
import { HostError, hostLibrary } from '../../host/shell.ts';
import { readingSource } from '../../modules/files/local-source.ts';
import { type Script, sh } from '../../transport/script.ts';

/** A host that has been lost must not hold up the end of the task. */
const REMOVAL_TIMEOUT_MS = 10_000;

/**
 * An action plugin's temporary folder on its host. What is put there waits on the controller until a step names it, since
 * most is only handed to `copy`.
 */
export class Staging {
  readonly hostFolder: string;
  private readonly waiting = new Map<string, string>();
  private readonly localFolders: string[] = [];
  private madeOn: Observer | undefined;

  constructor(
    parent: string,
    private readonly reach: () => Promise<Observer>,
  ) {
    this.hostFolder = posix.join(parent, `.deployctl.${randomBytes(12).toString('hex')}`);
  }

  holds(hostPath: string): boolean {
    return posix.normalize(hostPath).startsWith(`${this.hostFolder}/`);
  }

  isOwn(localPath: string): boolean {
    return this.localFolders.some((folder) => localPath.startsWith(`${folder}/`));
  }

  async put(source: string, hostPath: string): Promise<void> {
    this.waiting.set(posix.normalize(hostPath), await this.keep(source, basename(hostPath)));
  }

  /** The controller's copy of a file that is still waiting, under the name that it is to have in a folder. */
  async localCopy(hostPath: string, name: string | undefined): Promise<string | undefined> {
    const path = this.waiting.get(posix.normalize(hostPath));
    return path && name ? this.keep(path, basename(name)) : path;
  }

  /** Makes the folder real if the text names it. Gives whether it does. */
  async deliverFor(text: string): Promise<boolean> {
    if (!text.includes(this.hostFolder)) return false;
    const host = this.madeOn ?? (await this.reach());
    const run = async (script: Script, source?: string): Promise<void> => {
      const stdin = source ? { size: (await stat(source)).size, open: () => createReadStream(source) } : undefined;
      const output = await host.probe(script, { stdin });
      if (output.status !== 0) throw new HostError(`fill the temporary folder ${this.hostFolder}`, output);
    };
    if (!this.madeOn) await run(sh`umask 077; mkdir -p ${posix.dirname(this.hostFolder)} && mkdir ${this.hostFolder}`);
    this.madeOn = host;
    for (const [path, source] of this.waiting) {
      await run(sh`umask 077; mkdir -p ${posix.dirname(path)} && cat >${path} && chmod u+x ${path}`, source);
      this.waiting.delete(path);
    }
    return true;
  }

  /** It is done even for a task that has timed out, and its failure is not the task's. */
  async remove(): Promise<void> {
    const host = this.madeOn?.with({ signal: AbortSignal.timeout(REMOVAL_TIMEOUT_MS) });
    await Promise.allSettled([
      host?.probe(hostLibrary.call('dc_remove_scratch', this.hostFolder)),
      ...this.localFolders.map((folder) => rm(folder, { recursive: true, force: true })),
    ]);
  }

  /** The plugin may remove its own file at once. */
  private async keep(source: string, name: string): Promise<string> {
    const folder = await mkdtemp(join(tmpdir(), 'deployctl-'));
    this.localFolders.push(folder);
    const path = join(folder, name);
    await readingSource(source, copyFile(source, path));
    await chmod(path, 0o600);
    return path;
  }
}
