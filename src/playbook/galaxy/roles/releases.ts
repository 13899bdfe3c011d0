import { UserError } from '../../../errors.ts';
import { type Data, dig, writtenText } from '../../../values/data.ts';
import { type GalaxyServer, shownUrl } from '../server.ts';

const DEFAULT_BRANCH = 'master';

export interface RoleRelease {
  readonly version: string;
  readonly url: URL;
}

/** Where version 1 of Galaxy's API says that a role is. Nothing if the server does not have the role. */
export async function findRoleRelease(
  server: GalaxyServer,
  role: string,
  wanted: string | undefined,
): Promise<RoleRelease | undefined> {
  const api = await server.rolesApi();
  if (!api) return undefined;
  const dot = role.lastIndexOf('.');
  const query = new URLSearchParams({ owner__username: role.slice(0, dot), name: role.slice(dot + 1) });
  const [found] = [dig(await server.json(new URL(`roles/?${query}`, api)), 'results') ?? []].flat();
  if (found === undefined) return undefined;
  const id = encodeURIComponent(field(found, 'id') ?? String(dig(found, 'id')));
  const releases = await server.pages(new URL(`roles/${id}/versions/?page_size=50`, api));
  const names = releases.flatMap((release) => field(release, 'name') ?? []).sort(compareVersions);
  const branch = field(found, 'github_branch') ?? DEFAULT_BRANCH;
  const version = wanted ?? names.at(-1) ?? branch;
  if (names.length > 0 && ![...names, branch, DEFAULT_BRANCH].includes(version)) {
    throw new UserError(`${role} has no version ${version} on ${shownUrl(server.url)}.`, {
      hint: `It has ${names.join(', ')}.`,
    });
  }
  const release = releases.find((one) => field(one, 'name') === version);
  const repository = `${field(found, 'github_user')}/${field(found, 'github_repo')}`;
  const location = field(release, 'download_url') ?? `https://github.com/${repository}/archive/${version}.tar.gz`;
  return { version, url: new URL(location, api) };
}

function field(data: Data | undefined, key: string): string | undefined {
  return writtenText(dig(data, key)) || undefined;
}

/** Roles' versions are any tags, so runs of digits count as numbers and a leading `v` does not count. */
function compareVersions(a: string, b: string): number {
  return a.replace(/^v/, '').localeCompare(b.replace(/^v/, ''), 'en', { numeric: true });
}
