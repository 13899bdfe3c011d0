import { dirname, resolve } from 'node:path';
import { checksumOfFile } from '../checksum.ts';
import { statPath } from '../controller/files.ts';
import type { Digests } from './digests.ts';
import { portable } from './identities.ts';
import type { SavedPlan } from './saved-plan.ts';

// What a plan approves without knowing its outcome is approved only with the files that the plan has seen.

function nameOf(path: string, [playbook = '']: readonly string[]): string {
  return portable(resolve(path), { folder: dirname(resolve(playbook)) });
}

/** Gathers digests of the names and contents of the controller's files. */
export class FileRecord {
  private readonly entries = new Map<string, Promise<[name: string, content: string] | undefined>>();

  constructor(
    private readonly playbooks: readonly string[],
    private readonly digests: Digests,
  ) {}

  async note(paths: Iterable<string>, isNamePublic: (path: string) => boolean = () => false): Promise<void> {
    const entryOf = async (path: string): Promise<[string, string] | undefined> => {
      if (!(await statPath(path))?.isFile()) return undefined;
      const name = await this.digests.of(nameOf(path, this.playbooks), isNamePublic(path));
      return [name, await this.digests.slow(await checksumOfFile(path, 'sha256'))];
    };
    for (const path of paths) if (!this.entries.has(path)) this.entries.set(path, entryOf(path));
    await Promise.all([...paths].map((path) => this.entries.get(path)));
  }

  async finish(): Promise<SavedPlan['files']> {
    return (await Promise.all(this.entries.values())).filter((entry) => entry !== undefined);
  }
}

/** Finds the controller's files that have been edited since a plan. */
export class FileWatch {
  private readonly known: ReadonlyMap<string, string>;
  private readonly began = Date.now();
  private readonly verdicts = new Map<string, Promise<boolean>>();

  constructor(
    files: SavedPlan['files'],
    private readonly playbooks: readonly string[],
    private readonly digests: Digests,
  ) {
    this.known = new Map(files);
  }

  async firstEdited(paths: Iterable<string>): Promise<string | undefined> {
    for (const path of paths) if (await this.isEdited(path)) return path;
    return undefined;
  }

  /** Passes over files that have been written while the run lasts, since a run may write what it reads later. */
  async firstEditedBeforeRun(paths: Iterable<string>): Promise<string | undefined> {
    const judge = async (path: string): Promise<boolean> =>
      (await this.isEdited(path)) && ((await statPath(path))?.ctimeMs ?? 0) < this.began;
    for (const path of paths) {
      const verdict = this.verdicts.get(path) ?? judge(path);
      this.verdicts.set(path, verdict);
      if (await verdict) return path;
    }
    return undefined;
  }

  private async isEdited(path: string): Promise<boolean> {
    if (this.known.size === 0) return false;
    const planned = await this.digests.search(nameOf(path, this.playbooks), (name) => this.known.get(name));
    if (!planned) return false;
    const content = await checksumOfFile(path, 'sha256').catch(() => undefined);
    return !(await this.digests.matches(planned, content ?? null));
  }
}
