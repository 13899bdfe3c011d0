import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { gzipSync } from 'node:zlib';
import { afterAll } from 'vitest';

export const FILE = Buffer.from(Array.from({ length: 300_000 }, (_, index) => index % 251));

const md5 = (...parts) => createHash('md5').update(parts.join(':')).digest('hex');

function answersDigest({ headers, method }) {
  const given = Object.fromEntries(
    [...(headers.authorization ?? '').matchAll(/(\w+)="?([^",]*)/g)].map((match) => match.slice(1)),
  );
  return (
    given.response ===
    md5(md5('ada', 'lab', 'open sesame'), 'n1', given.nc, given.cnonce, 'auth', md5(method, given.uri))
  );
}

/** By path: the status, headers and body to answer with. */
const ROUTES = {
  '/echo': async (request) => {
    const { method, url, headers, socket } = request;
    const body = Buffer.concat(await request.toArray()).toString();
    const seen = {
      method,
      url,
      headers,
      body,
      peer: socket.remoteAddress,
      client: socket.getPeerCertificate?.().subject?.CN,
    };
    return [200, { 'content-type': 'application/json', failed: 'yes' }, JSON.stringify(seen)];
  },
  '/file': ({ headers }) =>
    headers['if-modified-since']
      ? [304]
      : [200, { 'content-disposition': 'attachment; filename="../named.bin"' }, FILE],
  '/sums': () => [200, {}, `0000  other\r\n${createHash('sha256').update(FILE).digest('hex')} *file\r\n`],
  '/zipped': () => [200, { 'content-encoding': 'gzip' }, gzipSync('plain text')],
  '/redirect': (_, query) => [
    Number(query.get('status') ?? 302),
    { location: query.get('to'), 'set-cookie': 'visit=1; Path=/' },
  ],
  '/loop': () => [302, { location: '/loop' }],
  '/basic': ({ headers }) =>
    headers.authorization === `Basic ${btoa('ada:open sesame')}`
      ? [200, {}, 'in']
      : [401, { 'www-authenticate': 'Basic realm="lab"' }],
  '/digest': (request) =>
    answersDigest(request)
      ? [200, {}, 'in']
      : [401, { 'www-authenticate': 'Digest realm="lab", nonce="n1", qop="auth"' }],
  '/silent': () => new Promise(() => {}),
};

async function answer(request, response) {
  const { pathname, searchParams } = new URL(request.url, 'http://unused');
  if (pathname === '/cut')
    return response.writeHead(200, { 'content-length': 100 }).write('half', () => request.socket.destroy());
  const [status, headers, body] = (await ROUTES[pathname]?.(request, searchParams)) ?? [404, {}, 'nothing here'];
  response.writeHead(status, headers).end(body);
}

/** Listens until the test file ends, and gives the port. */
export async function listen(server, address) {
  await once(server.listen(0, address), 'listening');
  afterAll(() => {
    server.closeAllConnections?.();
    server.close();
  });
  return server.address().port;
}

/** The plain server is a proxy too: it answers for any name, and tunnels every CONNECT to the TLS server. */
export async function startWebServers(address, tls) {
  const securePort = await listen(
    createTlsServer({ ...tls, requestCert: true, rejectUnauthorized: false }, answer),
    address,
  );
  const plain = createServer(answer).on('connect', (_, client) => {
    const server = connect(securePort, address).on('error', () => client.destroy());
    client.on('error', () => server.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(server).pipe(client);
  });
  return { port: await listen(plain, address), securePort };
}
