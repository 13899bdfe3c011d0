import { mkdtempSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { checksum } from '../../checksum.ts';
import { statPathSync, visibleEntriesSync } from '../../controller/blocking.ts';
import { isWithin } from '../../controller/paths.ts';
import { UserError } from '../../errors.ts';
import { copyCollection, unpackArchive } from './contents.ts';
import { cloneRepository } from './git.ts';
import { type Identity, readIdentity } from './manifest.ts';
import { folderType, type Requirement } from './requirements.ts';
import { download, type GalaxyServer, shownUrl } from './server.ts';

/** One version of a collection that could be chosen. */
export interface Candidate extends Identity {
  /** Where it comes from, for messages. */
  readonly origin: string;
  /** The folder that it is copied from. */
  readonly source?: string;
  /** Puts it, checked, in a folder of the staging area. Absent for one that is installed already. */
  stage?(): Promise<string> | string;
}

/** Fetches collections into a temporary folder, from which they can be moved into place. */
export class Staging {
  constructor(
    private readonly folder: string,
    private readonly timeoutSeconds: number,
  ) {}

  async fromServer(server: GalaxyServer, name: string, version: string): Promise<Candidate> {
    const { url, sha256, dependencies } = await server.release(name, version);
    const stage = async () => {
      const content = await server.get(url);
      if (content && checksum(content, 'sha256') !== sha256) {
        throw new UserError(`${shownUrl(url)} does not have the checksum that the server gives for it.`);
      }
      const folder = this.unpackDownload(content, url);
      const found = readIdentity(folder, shownUrl(url));
      if (found.name === name && found.version === version) return folder;
      throw new UserError(`${shownUrl(url)} holds ${found.name} ${found.version}, not ${name} ${version}.`);
    };
    return { name, version, dependencies, origin: shownUrl(server.url), stage };
  }

  /** The collections at a path, at a URL or in a repository. */
  async fromLocation({ type, location, version }: Requirement): Promise<Candidate[]> {
    const origin = shownUrl(location);
    if (type === 'git') return this.fromFolder(await this.clone(location, version), origin);
    if (type === 'url' ? !URL.canParse(location) : !statPathSync(location))
      throw new UserError(`${origin} does not exist.`);
    if (type === 'dir' || type === 'subdirs') return this.fromFolder(location, origin);
    const folder =
      type === 'url'
        ? this.unpackDownload(await download(new URL(location), this.timeoutSeconds), location)
        : this.unpack(location, origin);
    return [{ ...readIdentity(folder, origin), origin, stage: () => folder }];
  }

  newFolder(): string {
    return mkdtempSync(join(this.folder, 'part-'));
  }

  private fromFolder(path: string, origin: string): Candidate[] {
    const isCollection = (folder: string) => folderType(folder) === 'dir';
    const sources = isCollection(path)
      ? [path]
      : visibleEntriesSync(path)
          .map((name) => join(path, name))
          .filter(isCollection);
    if (sources.length === 0)
      throw new UserError(`${origin} holds no collection: there is no galaxy.yml in or just below it.`);
    return sources.map((source) => {
      const identity = readIdentity(source, origin);
      const stage = () => {
        const folder = this.newFolder();
        copyCollection(source, folder, identity);
        return folder;
      };
      return { ...identity, origin, source, stage };
    });
  }

  private unpackDownload(content: Buffer | undefined, url: URL | string): string {
    if (!content) throw new UserError(`${shownUrl(url)} does not exist.`);
    const file = join(this.newFolder(), 'download.tar.gz');
    writeFileSync(file, content);
    return this.unpack(file, shownUrl(url));
  }

  private unpack(file: string, origin: string): string {
    const folder = this.newFolder();
    unpackArchive(file, folder, origin);
    return folder;
  }

  /** `location` is `[git+]URL[#folder][,revision]`. */
  private async clone(location: string, version: string): Promise<string> {
    const [, url = '', below = '', revision = version] =
      /^(?:git\+)?([^#,]*)(?:#([^,]*))?(?:,(.*))?$/.exec(location) ?? [];
    const clone = this.newFolder();
    const path = resolve(clone, `./${below}`);
    if (revision.startsWith('-') || !isWithin(path, clone)) {
      throw new UserError(`${shownUrl(location)} does not name a folder and a revision of a repository.`);
    }
    await cloneRepository(url, ['*', '', 'HEAD'].includes(revision) ? undefined : revision, clone);
    return path;
  }
}
