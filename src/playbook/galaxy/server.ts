import { messageOf, UserError } from '../../errors.ts';
import { parseJson } from '../../formats/json.ts';
import { PLAIN_FETCH } from '../../http/contract.ts';
import { requestFromController } from '../../http/controller.ts';
import { basicAuthorization } from '../../http/credentials.ts';
import { parseBoolean } from '../../values/boolean.ts';
import { type Data, dig, writtenText } from '../../values/data.ts';
import type { Settings } from '../settings.ts';
import { MAX_COLLECTION_BYTES } from './contents.ts';
import { dependenciesIn } from './manifest.ts';

export interface Release {
  readonly url: URL;
  readonly sha256: string;
  readonly dependencies: ReadonlyMap<string, string>;
}

const NOT_FOUND = 404;
const MAX_VERSION_PAGES = 200;

/** A URL as it may be shown: without a user, a password or a query, which may be signed. */
export function shownUrl(url: URL | string): string {
  return String(url)
    .replace(/\/\/[^/]*@/, '//')
    .replace(/\?.*/, '');
}

/** The body, or nothing if there is no such page. The timeout counts from the last sign of life. */
export async function download(url: URL, timeoutSeconds: number, given?: string): Promise<Buffer | undefined> {
  const headers = { 'user-agent': 'deployctl', ...(given && { authorization: given }) };
  const options = { ...PLAIN_FETCH, timeout: timeoutSeconds, force_basic_auth: true, use_netrc: false };
  try {
    const { status, reason, body } = await requestFromController(
      { url, method: 'GET', headers },
      { ...options, maxBytes: MAX_COLLECTION_BYTES },
    );
    if (status === NOT_FOUND) return undefined;
    if (status >= 300) throw new Error(`the server answered ${status} ${reason}`);
    return body;
  } catch (error) {
    throw new UserError(`${shownUrl(url)} could not be fetched: ${messageOf(error)}.`);
  }
}

/** The server of this URL or configured name; without one, those of `server_list` or else the default. */
export function galaxyServers(settings: Settings, wanted: string | undefined): GalaxyServer[] {
  const names = settings.galaxyServerList;
  const option = (name: string, key: string) =>
    settings.written({ keys: `galaxy_server.${name}.${key}`, variables: `GALAXY_SERVER_${name}_${key}`.toUpperCase() });
  const configured = (name: string) => {
    const [url, token, user, password] = ['url', 'token', 'username', 'password'].map((key) => option(name, key));
    if (!url) throw new UserError(`The Galaxy server '${name}' has no url in [galaxy_server.${name}].`);
    if (option(name, 'auth_url') || parseBoolean(option(name, 'validate_certs')) === false) {
      throw new UserError(`auth_url and validate_certs = false are not supported for the Galaxy server '${name}'.`, {
        hint: "Use a token, and name the server's certificate authority in NODE_EXTRA_CA_CERTS.",
      });
    }
    const authorization = token ? `Token ${token}` : user && basicAuthorization({ user, password: password ?? '' });
    return new GalaxyServer(url, settings.galaxyServerTimeout, authorization);
  };
  if (wanted === undefined && names.length > 0) return names.map(configured);
  const url = wanted ?? settings.galaxyServer;
  const name = names.find((known) => known === url || option(known, 'url') === url);
  return [name === undefined ? new GalaxyServer(url, settings.galaxyServerTimeout) : configured(name)];
}

/** A server with version 3 or 2 of Galaxy's API for collections, or version 1 for roles. */
export class GalaxyServer {
  readonly url: URL;
  private api: Promise<URL | undefined> | undefined;
  private apiOfRoles: Promise<URL | undefined> | undefined;

  constructor(
    url: string,
    private readonly timeoutSeconds: number,
    private readonly authorization?: string,
  ) {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
      throw new UserError(`'${shownUrl(url)}' is neither the URL of a Galaxy server nor a name in server_list.`);
    }
    this.url = new URL(url.replace(/\/*$/, '/'));
  }

  /** None if the server does not have the collection. */
  async versions(collection: string): Promise<string[]> {
    const entries = await this.pages(new URL('?limit=100', await this.versionsUrl(collection)));
    return entries.flatMap((entry) => writtenText(dig(entry, 'version')) ?? []);
  }

  /** The entries of a listing, from all its pages. */
  async pages(first: URL): Promise<Data[]> {
    const entries: Data[] = [];
    let url: URL | undefined = first;
    for (let page = 0; url; page++) {
      if (page === MAX_VERSION_PAGES) throw new UserError(`${shownUrl(url)} lists versions without end.`);
      const answer = await this.json(url);
      entries.push(...[dig(answer, 'data') ?? dig(answer, 'results') ?? []].flat());
      const next = writtenText(dig(answer, 'links', 'next') ?? dig(answer, 'next_link') ?? dig(answer, 'next'));
      url = next ? new URL(next, url) : undefined;
    }
    return entries;
  }

  /** Nothing if the server has only collections. */
  rolesApi(): Promise<URL | undefined> {
    this.apiOfRoles ??= this.findApi(['v1']);
    return this.apiOfRoles;
  }

  async release(collection: string, version: string): Promise<Release> {
    const url = new URL(`${encodeURIComponent(version)}/`, await this.versionsUrl(collection));
    const answer = await this.json(url);
    const [location, sha256] = [dig(answer, 'download_url'), dig(answer, 'artifact', 'sha256')].map(writtenText);
    if (!location || !sha256) throw new UserError(`${shownUrl(url)} does not give a download and its checksum.`);
    return { url: new URL(location, url), sha256, dependencies: dependenciesIn(dig(answer, 'metadata')) };
  }

  /** The credentials go to this server only, wherever it points. */
  get(url: URL): Promise<Buffer | undefined> {
    return download(url, this.timeoutSeconds, url.origin === this.url.origin ? this.authorization : undefined);
  }

  private async versionsUrl(collection: string): Promise<URL> {
    this.api ??= this.findApi(['v3', 'v2']);
    const api = await this.api;
    if (!api) throw new UserError(`${shownUrl(this.url)} does not offer version 2 or 3 of Galaxy's API.`);
    return new URL(`collections/${collection.replace('.', '/')}/versions/`, api);
  }

  private async findApi(versions: readonly string[]): Promise<URL | undefined> {
    for (const root of [this.url, new URL('api/', this.url)]) {
      const offered = dig(await this.json(root), 'available_versions');
      const path = versions.map((version) => writtenText(dig(offered, version))).find(Boolean);
      if (path) return new URL(path.replace(/\/*$/, '/'), root);
    }
    return undefined;
  }

  /** Nothing for a page that is missing, or meant for a browser. */
  async json(url: URL): Promise<Data | undefined> {
    const text = (await this.get(url))?.toString().trimStart();
    return text?.startsWith('{') ? parseJson(text) : undefined;
  }
}
