import { copyFile, mkdir, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../../../errors.ts';
import type { Settings } from '../../settings.ts';
import { expandPath } from '../../settings-file.ts';
import { cloneRepository, git } from '../git.ts';
import { download, type GalaxyServer, shownUrl } from '../server.ts';
import { unpackRole } from './archive.ts';
import { findRoleRelease } from './releases.ts';
import type { RoleRequirement } from './requirements.ts';

export interface FetchedRole {
  readonly folder: string;
  readonly version: string;
  /** Where it came from, for messages. */
  readonly origin: string;
}

/** Puts a role, checked, somewhere in the empty folder `area`. */
export async function fetchRole(
  { source, isGit, version: wanted }: RoleRequirement,
  area: string,
  settings: Settings,
  servers: () => readonly GalaxyServer[],
): Promise<FetchedRole> {
  const [archive, unpacked, clone] = [join(area, 'role.tar'), join(area, 'unpacked'), join(area, 'clone')];
  const unpack = async (from: URL | string, version = wanted ?? '') => {
    await mkdir(unpacked);
    return { folder: await unpackRole(archive, unpacked, shownUrl(from)), version, origin: shownUrl(from) };
  };
  const save = (content: Buffer | undefined, url: URL | string) => {
    if (!content) throw new UserError(`${shownUrl(url)} does not exist.`);
    return writeFile(archive, content);
  };
  if (isGit) {
    await cloneRepository(source, wanted, clone);
    await git(['-C', clone, 'archive', '--prefix=role/', `--output=${archive}`, 'HEAD']);
    return unpack(source);
  }
  if (/^https?:\/\//i.test(source) && URL.canParse(source)) {
    await save(await download(new URL(source), settings.galaxyServerTimeout), source);
    return unpack(source);
  }
  const path = expandPath(source.replace(/^file:\/\//, ''));
  if ((await stat(path).catch(() => undefined))?.isFile()) {
    await copyFile(path, archive);
    return unpack(source);
  }
  if (!/^[\w.-]+\.[\w-]+$/.test(source) || /\.(tar\.\w+|tgz)$/.test(source)) {
    throw new UserError(`'${shownUrl(source)}' is neither a role's name on a Galaxy server nor an archive.`, {
      hint: "Write OWNER.NAME, the path or URL of a tarball, or 'git+' and a repository.",
    });
  }
  for (const server of servers()) {
    const release = await findRoleRelease(server, source, wanted);
    if (!release) continue;
    await save(await server.get(release.url), release.url);
    return unpack(release.url, release.version);
  }
  const asked = servers().map(({ url }) => shownUrl(url));
  throw new UserError(`The role ${source} was not found on ${asked.join(' or ')}.`);
}
