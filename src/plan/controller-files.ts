import { readdir } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { checksumOfFile } from '../checksum.ts';
import { statIfReachable } from '../controller/files.ts';
import { packageRoot } from '../package-root.ts';
import type { Digests } from './digests.ts';
import { portable } from './identities.ts';
import { ancestorsOf } from './pending.ts';
import type { SavedPlan } from './saved-plan.ts';

// What a plan approves without knowing its outcome is approved only with the files that the plan has seen.

/** The templates of our roles, which are not in the roles' own folders. */
export const OWN_TEMPLATES: string = join(packageRoot, 'templates');

interface Content {
  /** Of a file, or of each file in a folder. */
  readonly checksums: readonly (readonly [name: string, checksum: string | null])[];
  readonly writtenAt: number;
}

async function contentOf(path: string): Promise<Content> {
  const names = await readdir(path, { recursive: true }).catch(() => ['']);
  const checksums: [string, string | null][] = [];
  let writtenAt = 0;
  for (const file of names.sort().map((name) => join(path, name))) {
    const stats = await statIfReachable(file);
    if (!stats?.isFile()) continue;
    writtenAt = Math.max(writtenAt, stats.ctimeMs);
    checksums.push([relative(path, file), await checksumOfFile(file, 'sha256').catch(() => null)]);
  }
  return { checksums, writtenAt };
}

function nameOf(path: string, [playbook = '']: readonly string[]): string {
  const folder = dirname(resolve(playbook));
  // The inventory may lie beside the playbooks' folder.
  return portable(`${path}/`, { folder: ancestorsOf(folder).includes(process.cwd()) ? process.cwd() : folder });
}

/** Gathers digests of the names and contents of the controller's files and folders. */
export class FileRecord {
  /** With whether the name may be a secret. */
  private readonly paths = new Map<string, boolean>();

  constructor(
    private readonly playbooks: readonly string[],
    private readonly digests: Digests,
  ) {}

  note(paths: Iterable<string>, areSecret: boolean): void {
    for (const path of [...paths].map((each) => resolve(each)))
      this.paths.set(path, areSecret && this.paths.get(path) !== false);
  }

  async finish(): Promise<SavedPlan['files']> {
    const outermost = [...this.paths].filter(([path]) => !ancestorsOf(path).some((each) => this.paths.has(each)));
    const entries = outermost.map(async ([path, isSecret]): Promise<[string, string][]> => {
      if (!(await statIfReachable(path))) return [];
      const name = await this.digests.of(nameOf(path, this.playbooks), !isSecret);
      return [[name, await this.digests.slow((await contentOf(path)).checksums)]];
    });
    return (await Promise.all(entries)).flat();
  }
}

/** Finds the controller's files that have been edited since a plan. What a run writes itself, it may read later. */
export class FileWatch {
  private readonly known: ReadonlyMap<string, string>;
  private readonly plannedAt: number;
  private readonly began = Date.now();
  private readonly checks = new Map<string, Promise<boolean | undefined>>();

  constructor(
    { files, createdAt }: SavedPlan,
    private readonly playbooks: readonly string[],
    private readonly digests: Digests,
  ) {
    this.known = new Map(files);
    this.plannedAt = Date.parse(createdAt);
  }

  /** Gives the file, or the folder that it is in. */
  async firstEdited(paths: Iterable<string>): Promise<string | undefined> {
    for (const path of [...paths].map((each) => resolve(each))) {
      const seen = await this.seenAround(path);
      const isSame = seen && (await this.isSame(...seen));
      if (isSame === false) return seen?.[0];
      // Where contents cannot tell, only the time can.
      const writtenAt = isSame ? 0 : ((await statIfReachable(path))?.ctimeMs ?? 0);
      if (writtenAt > this.plannedAt && writtenAt < this.began) return path;
    }
    return undefined;
  }

  private async seenAround(path: string): Promise<[place: string, digest: string] | undefined> {
    for (const isPublic of [true, false]) {
      for (const place of [...ancestorsOf(path).reverse(), path]) {
        const digest = this.known.get(await this.digests.of(nameOf(place, this.playbooks), isPublic));
        if (digest) return [place, digest];
      }
    }
    return undefined;
  }

  /** Undefined where it differs, but has been written to during the run. */
  private isSame(place: string, digest: string): Promise<boolean | undefined> {
    const compare = async (): Promise<boolean | undefined> => {
      const { checksums, writtenAt } = await contentOf(place);
      return (await this.digests.matches(digest, checksums)) || (writtenAt < this.began ? false : undefined);
    };
    const check = this.checks.get(place) ?? compare();
    this.checks.set(place, check);
    return check;
  }
}
