import { once } from 'node:events';
import { createServer } from 'node:http';
import { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { ServerAgent } from '../../src/http/agent.ts';
import { perform, writtenPath } from '../../src/http/client.ts';
import { PLAIN_FETCH } from '../../src/http/contract.ts';
import { requestFromController } from '../../src/http/controller.ts';
import { loginInUrl } from '../../src/http/credentials.ts';
import { chooseProxy } from '../../src/http/proxy.ts';
import { listen } from '../modules/network/web-server.ts';

const server = createServer(({ url }, response) => {
  if (url === '/stalls') response.write('half');
  else if (url !== '/silent') response.end(url);
}).on('connect', (request, socket) => {
  if (request.url.startsWith('refused')) socket.end('HTTP/1.1 407 No\r\n\r\n');
  else socket.on('end', () => socket.end()).resume();
});
const web = `http://127.0.0.1:${await listen(server, '127.0.0.1')}`;
afterEach(() => vi.unstubAllEnvs());

function get(address, options = {}, signal = undefined) {
  const request = { url: new URL(address), path: writtenPath(address), method: 'GET', headers: {} };
  return requestFromController(request, { ...PLAIN_FETCH, use_proxy: false, maxBytes: 99, ...options }, signal);
}

test.each([
  ['http://a.test/', 'http://a.test/b', true],
  ['http://a.test/', 'https://a.test/', true],
  ['https://a.test/', 'http://a.test/', false],
  ['https://a.test/', 'https://a.test:8443/', false],
  ['https://a.test/', 'https://b.a.test/', false],
])('a redirect from %s to %s keeps credentials and cookies: %s', async (from, location, kept) => {
  const sent = [];
  const exchange = async ({ headers }) => ({
    status: sent.push(headers) === 1 ? 302 : 200,
    headers: { location },
    cookies: ['a=b'],
  });
  const options = { ...PLAIN_FETCH, url_username: 'u', url_password: 'p', force_basic_auth: true };
  await perform({ options }, exchange, { url: new URL(from), method: 'GET', headers: {} });
  expect(sent[1]).toEqual(kept ? { authorization: 'Basic dTpw', cookie: 'a=b' } : {});
});

test('dots in a path are sent as written', async () => {
  expect(String((await get(`${web}/a/./b/../é?c=d`)).body)).toBe('/a/./b/../%C3%A9?c=d');
});

test('silence, an abort and too large a body end a request', async () => {
  await expect(get(`${web}/silent`, { timeout: 0.05 })).rejects.toThrow('timed out');
  await expect(get(`${web}/stalls`, { timeout: 0.05 })).rejects.toThrow('timed out');
  await expect(get(`${web}/long`, { maxBytes: 2 })).rejects.toThrow('over 2 bytes');
  const abort = new AbortController();
  server.once('request', () => abort.abort(new Error('stop')));
  await expect(get(`${web}/silent`, { timeout: 600 }, abort.signal)).rejects.toThrow('stop');
});

test('a proxy that refuses is named, and one that is silent is hung up on', async () => {
  vi.stubEnv('https_proxy', web);
  vi.stubEnv('no_proxy', 'elsewhere.test');
  await expect(get('https://refused.test', { use_proxy: true })).rejects.toThrow(`The proxy ${web} answered 407`);
  vi.stubEnv('https_proxy', web.replace('http:', 'https:'));
  await expect(get('https://refused.test', { use_proxy: true })).rejects.toThrow(`The proxy ${web} answered 407`);
  const abort = new AbortController();
  const asking = get('https://silent.test', { use_proxy: true, timeout: 600 }, abort.signal).catch(String);
  const [, socket] = await once(server, 'connect');
  abort.abort('stop');
  await once(socket, 'close');
  expect(await asking).toBe('stop');
});

test.each([
  ['http://a.b.test', 'x, .b.test', true],
  ['http://ab.test', 'b.test', false],
  ['http://b.test:81', 'b.test:81', true],
  ['http://192.0.2.7', '192.0.2.0/24', true],
  ['http://[2001:db8::1]', '2001:db8::/32', true],
  ['http://192.0.2.7', '192.0.2.0/99,192.0.2.0/', false],
])('%s with no_proxy=%s goes directly: %s', (address, noProxy, direct) => {
  expect(chooseProxy(address, 'http://proxy.test', noProxy) === undefined).toBe(direct);
});

test('a TLS handshake that was given up leaves no uncaught error', async () => {
  const deadline = new AbortController();
  vi.spyOn(AbortSignal, 'timeout').mockReturnValueOnce(deadline.signal);
  // Like an SSH channel, it is no socket, and ends some time after it is closed.
  const channel = new Duplex({ read() {}, write: (_chunk, _encoding, done) => done(deadline.abort()) });
  channel.destroy = () => setImmediate(() => channel.push(null));
  const agent = new ServerAgent(async () => channel, { server: 'https://a.test', tls: {} });
  const request = { method: 'GET', path: '/', headers: {}, signal: new AbortController().signal };
  await expect(agent.send(request)).rejects.toThrow('handshake did not finish');
  await sleep(50);
});

test('any password in a URL is read back', () => {
  const readsBack = fc.property(fc.string({ unit: 'grapheme' }), (password) => {
    expect(loginInUrl(new URL(`http://u:${encodeURIComponent(password)}@a.test`))).toEqual({ user: 'u', password });
  });
  fc.assert(readsBack, { seed: 1 });
  expect(loginInUrl(new URL('http://u:100%@a.test')).password).toBe('100%');
});
