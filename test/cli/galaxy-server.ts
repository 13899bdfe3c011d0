import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';

const BLOCK = 512;
const sha256 = (content) => createHash('sha256').update(content).digest('hex');

/** A built collection. `extra` entries, as tar headers with a `text`, are appended without being listed. */
export function buildCollection(
  name,
  version,
  { dependencies = {}, files = { 'README.md': version }, extra = [] } = {},
) {
  const describe = ([path, text]) => ({
    name: path,
    ftype: 'file',
    chksum_type: 'sha256',
    chksum_sha256: sha256(text),
  });
  const list = JSON.stringify({ files: Object.entries(files).map(describe), format: 1 });
  const [namespace, short] = name.split('.');
  const manifest = JSON.stringify({
    collection_info: { namespace, name: short, version, dependencies },
    file_manifest_file: describe(['FILES.json', list]),
    format: 1,
  });
  const listed = Object.entries({ 'MANIFEST.json': manifest, 'FILES.json': list, ...files });
  return buildArchive([...listed.map(([path, text]) => ({ path, text })), ...extra]);
}

/** A gzipped tar of these headers, each with a `text`. */
export function buildArchive(entries) {
  const blocks = entries.flatMap(({ text = '', ...fields }) => {
    const body = Buffer.from(text);
    const header = new Header({ type: 'File', mode: 0o644, size: body.length, mtime: new Date(0), ...fields });
    header.encode();
    return [header.block, body, Buffer.alloc((BLOCK - (body.length % BLOCK)) % BLOCK)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK)]));
}

/** Version 3 of Galaxy's API on loopback, one version a page. A release is `[name, version, options]`. */
export async function startGalaxy(releases, token) {
  const answer = (url) => {
    if (url.pathname === '/api/') return { available_versions: { v3: 'v3/' } };
    const [, namespace, short, version, isFile] =
      /^\/api\/v3\/collections\/(\w+)\/(\w+)\/versions\/(?:([^/]+)\/(file)?)?$/.exec(url.pathname) ?? [];
    const known = releases.filter(
      (release) => release[0] === `${namespace}.${short}` && (version ?? release[1]) === release[1],
    );
    const page = Number(url.searchParams.get('page'));
    if (!known[page]) return undefined;
    if (!version)
      return {
        data: [{ version: known[page][1] }],
        links: { next: known[page + 1] ? `${url.pathname}?page=${page + 1}` : null },
      };
    const archive = buildCollection(...known[0]);
    const { dependencies = {}, checksum = sha256(archive) } = known[0][2] ?? {};
    return isFile
      ? archive
      : { download_url: `${url.pathname}file`, artifact: { sha256: checksum }, metadata: { dependencies } };
  };
  return serve(answer, token);
}

/** Version 1 of Galaxy's API on loopback, one version a page. `roles` has the files of each version of each role. */
export function startRoleGalaxy(roles) {
  const names = Object.keys(roles);
  return serve((url) => {
    const query = url.searchParams;
    if (/^\/api\/?$/.test(url.pathname)) return { available_versions: { v1: 'v1/' } };
    if (url.pathname === '/api/v1/roles/') {
      const id = names.indexOf(`${query.get('owner__username')}.${query.get('name')}`);
      return { results: id < 0 ? [] : [{ id: id + 1, github_user: 'acme', github_repo: 'unused' }] };
    }
    const [, id, version] = /^\/api\/v1\/roles\/(\d+)\/versions\/(?:(.+)\.tar\.gz)?$/.exec(url.pathname) ?? [];
    const versions = roles[names[Number(id) - 1]];
    if (!versions) return undefined;
    if (version) {
      return buildArchive(Object.entries(versions[version]).map(([path, text]) => ({ path: `top/${path}`, text })));
    }
    const page = Number(query.get('page'));
    const [name, next] = Object.keys(versions).slice(page);
    return {
      results: [{ name, download_url: `${url.origin}${url.pathname}${name}.tar.gz` }],
      next_link: next ? `${url.pathname}?page=${page + 1}` : null,
    };
  });
}

async function serve(answer, token?) {
  const server = createServer((request, response) => {
    const body = answer(new URL(request.url, `http://${request.headers.host}`));
    if (token && request.headers.authorization !== `Token ${token}`) response.writeHead(401).end();
    else response.writeHead(body ? 200 : 404).end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, stop: () => server.close() };
}
