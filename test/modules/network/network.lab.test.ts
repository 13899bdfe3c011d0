import { createHash } from 'node:crypto';
import { createServer } from 'node:net';
import { describe, expect, test } from 'vitest';
import { useLab } from '../../lab/use-lab.ts';
import { reach } from '../system/lab-host.ts';
import { FILE, listen, startWebServers } from './web-server.ts';

const lab = await useLab({ hosts: [{}, { busybox: true }, { sshdConfig: ['AllowTcpForwarding no'] }] });
const [machine, small, closed] = lab.hosts;
const [host, busyBox, noForwarding] = lab.hosts.map((one) => reach(lab, one));
const { controller } = lab.network;

await machine.run(`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=web.test \
  -addext subjectAltName=DNS:web.test,DNS:proxied.test -keyout /share/key.pem -out /share/cert.pem 2>&1`);
const tls = { key: await machine.read('/share/key.pem'), cert: await machine.read('/share/cert.pem') };
const { port, securePort } = await startWebServers(controller, tls);
const greeterPort = await listen(
  createServer((socket) => socket.on('error', () => {}).end('hello v42\n')),
  controller,
);
// Only the hosts know these names.
for (const one of lab.hosts) await one.run(`echo ${controller} web.test alias.test >> /etc/hosts`);
const web = `http://web.test:${port}`;
const secure = `https://web.test:${securePort}`;
const login = { url_username: 'ada', url_password: 'open sesame' };
const sha256 = createHash('sha256').update(FILE).digest('hex');

describe('uri', () => {
  const echo = async (args, overrides) => (await host.ok('uri', { url: `${web}/echo`, ...args }, overrides)).json;

  test('the request comes from the host', async () => {
    const result = await host.ok('uri', { url: `${web}/echo?a=b`, headers: { 'X-Number': 1 } });
    expect(result).toMatchObject({ status: 200, changed: false, redirected: false, content_type: 'application/json' });
    expect(result.json).toMatchObject({
      peer: machine.address,
      url: '/echo?a=b',
      headers: { 'x-number': '1', host: `web.test:${port}` },
    });
  });

  test('bodies are encoded', async () => {
    const post = (body_format, body) => echo({ method: 'post', body_format, body });
    expect(await post('json', { a: [1, 'é'] })).toMatchObject({ method: 'POST', body: '{"a": [1, "\\u00e9"]}' });
    expect((await post('form-urlencoded', { a: ['1 2', '&'] })).body).toBe('a=1+2&a=%26');
    const { body, headers } = await post('form-multipart', {
      note: 'hi',
      upload: { filename: 'a.txt', content: 'text' },
    });
    const form = await new Response(body, { headers: { 'content-type': headers['content-type'] } }).formData();
    expect([form.get('note'), await form.get('upload').text()]).toEqual(['hi', 'text']);
    expect((await echo({ method: 'PUT', src: '/etc/hostname', remote_src: true })).body).toBe('h1\n');
  });

  test('a failure still returns its status', async () => {
    expect(await host.run('uri', { url: `${web}/none`, return_content: true })).toMatchObject({
      failed: true,
      status: 404,
      content: 'nothing here',
      msg: 'Status code was 404 and not [200]: HTTP Error 404: Not Found',
    });
    expect(await host.run('uri', { url: 'http://127.0.0.1:9/' })).toMatchObject({ failed: true, status: -1 });
    await host.ok('uri', { url: 'http://127.0.0.1:9/', status_code: [200, -1] });
    expect(await host.refuses('uri', { url: `${web}/silent`, timeout: 1 })).toMatch(/timed out/);
    expect(await host.refuses('uri', { url: `${web}/loop` })).toMatch(/redirects/);
    expect(await host.refuses('uri', { url: web, headers: { a: 'b\r\nc: d' } })).toMatch(/Invalid character/);
    expect(await noForwarding.refuses('uri', { url: web })).toMatch(/forbids TCP forwarding/);
  });

  test('redirects keep cookies at home, and credentials too', async () => {
    const auth = { ...login, force_basic_auth: true };
    const home = await host.ok('uri', { url: `${web}/redirect?to=/echo`, ...auth });
    expect(home).toMatchObject({ redirected: true, url: `${web}/echo`, cookies_string: 'visit=1' });
    expect(Object.keys(home.json.headers)).toEqual(expect.arrayContaining(['cookie', 'authorization']));
    const away = await echo({ url: `${web}/redirect?to=http://alias.test:${port}/echo`, ...auth });
    expect([away.headers.cookie, away.headers.authorization]).toEqual([undefined, undefined]);
    const post = { url: `${web}/redirect?to=/echo&status=307`, method: 'POST', body: 'kept' };
    expect((await host.run('uri', post)).status).toBe(307);
    expect((await echo({ ...post, follow_redirects: 'all' })).body).toBe('kept');
  });

  test('TLS goes by the host’s authorities and certificates', async () => {
    const url = `${secure}/echo`;
    expect(await host.refuses('uri', { url })).toMatch(/self.signed/);
    expect(
      (await echo({ url, validate_certs: false, client_cert: '/share/cert.pem', client_key: '/share/key.pem' })).client,
    ).toBe('web.test');
    await echo({ url, ca_path: '/share/cert.pem' });
    expect(await host.refuses('uri', { url: url.replace('web', 'alias'), ca_path: '/share/cert.pem' })).toMatch(
      /does not match/,
    );
    expect(await host.run('uri', { url, client_cert: '/none' })).toMatchObject({ status: -1, failed: true });
  });

  test('dest, creates and check mode', async () => {
    expect(await host.ok('uri', { url: `${web}/zipped`, dest: '/tmp/saved', mode: '0600' })).toMatchObject({
      changed: true,
      mode: '0600',
    });
    expect(await machine.read('/tmp/saved')).toBe('plain text');
    const posted = await host.ok('uri', { url: `${web}/echo`, method: 'POST', dest: '/tmp/saved' }, { diffMode: true });
    expect(posted.changes).toMatchObject([{ kind: 'command' }, { diff: { before: 'plain text' } }]);
    expect((await host.ok('uri', { url: `${web}/none`, creates: '/tmp/saved' })).stdout).toMatch(/^skipped/);
    expect((await host.ok('uri', { url: `${web}/none` }, { checkMode: true })).skipped).toBe(true);
  });
});

describe.each([
  ['curl, without forwarding', closed, noForwarding],
  ['no curl', small, busyBox],
])('get_url with %s', (_, one, reached) => {
  const fetched = async (args, environment = {}) => {
    await reached.ok(
      'get_url',
      { dest: '/tmp/fetched', timeout: 120, force: true, ...args },
      { host: reached.hostWith({ environment }) },
    );
    return one.read('/tmp/fetched');
  };

  test('a file with the right checksum is fetched once', async () => {
    const args = { url: `${web}/redirect?to=/file`, dest: '/srv/tool', checksum: `sha256:${sha256}`, mode: '0755' };
    await reached.converges('get_url', args);
    expect(await one.run('sha256sum /srv/tool; stat -c %a /srv/tool')).toBe(`${sha256}  /srv/tool\n755`);
    await reached.converges('get_url', { ...args, mode: '0700' });
    await one.run('echo damage >> /srv/tool');
    expect((await reached.ok('get_url', { ...args, url: `${web}/file`, checksum: `sha256:${web}/sums` })).changed).toBe(
      true,
    );
    expect(await reached.ok('get_url', { url: `${web}/file`, dest: '/srv/tool' })).toMatchObject({
      changed: false,
      status_code: 304,
    });
  });

  test('a download has a diff, and one that brings nothing new is no change', async () => {
    await one.write('/srv/text', 'old');
    const args = { url: `${web}/zipped`, dest: '/srv/text', force: true };
    expect((await reached.ok('get_url', args, { diffMode: true })).changes).toMatchObject([
      { summary: 'download /srv/text' },
      { summary: 'write /srv/text', diff: { before: 'old', after: 'plain text' } },
    ]);
    expect((await reached.ok('get_url', args)).changed).toBe(false);
  });

  test('a bad download leaves the old file and nothing else', async () => {
    await one.run('mkdir /srv/bad; echo old > /srv/bad/file');
    const args = { dest: '/srv/bad/file', force: true };
    expect(await reached.refuses('get_url', { ...args, url: `${web}/file`, checksum: 'sha1:abcd' })).toMatch(
      /did not match/,
    );
    expect(await reached.refuses('get_url', { ...args, url: `${web}/none` })).toMatch(/404/);
    expect(await reached.refuses('get_url', { ...args, url: `${web}/cut` })).toMatch(/^Request failed/);
    expect(await one.run('ls -A /srv/bad; cat /srv/bad/file')).toBe('file\nold');
  });

  test('a server’s file name stays inside the folder', async () => {
    expect((await reached.ok('get_url', { url: `${web}/file`, dest: '/opt' })).dest).toBe('/opt/named.bin');
  });

  test('credentials answer challenges and reach no script', async () => {
    for (const path of ['basic', 'digest']) expect(await fetched({ url: `${web}/${path}`, ...login })).toBe('in');
    await one.write(
      '/root/.netrc',
      'machine other login a password b\nmachine web.test\n  login ada\n  password "open sesame"\n',
    );
    expect(await fetched({ url: `${web}/basic` })).toBe('in');
    expect(reached.scripts.join()).not.toMatch(new RegExp(`sesame|${btoa('ada:open sesame')}`));
    expect(await fetched({ url: `${web}/zipped` })).toBe('plain text');
  });

  test('the task’s proxy variables are honoured', async () => {
    const environment = {
      http_proxy: web,
      HTTPS_PROXY: `web.test:${port}`,
      no_proxy: 'alias.test',
      SSL_CERT_FILE: '/share/cert.pem',
    };
    const urlSeen = async (url) => JSON.parse(await fetched({ url }, environment)).url;
    expect(await urlSeen('http://proxied.test/echo')).toBe('http://proxied.test/echo');
    expect(await urlSeen('https://proxied.test/echo')).toBe('/echo');
    expect(await urlSeen(`http://alias.test:${port}/echo`)).toBe('/echo');
  });
});

describe('waiting', () => {
  test('for a port, and for what it says', async () => {
    const args = { host: 'web.test', port: greeterPort, connect_timeout: 120 };
    expect(await host.ok('wait_for', { ...args, search_regex: 'v(?P<version>\\d+)' })).toMatchObject({
      changed: false,
      match_groups: ['42'],
      match_groupdict: { version: '42' },
    });
    await host.ok('wait_for', { port: 9, state: 'stopped' });
    expect(await host.refuses('wait_for', { port: 9, timeout: 0 })).toBe('Timeout when waiting for 127.0.0.1:9');
    expect(await host.refuses('wait_for', { ...args, state: 'stopped', timeout: 0, msg: 'still up' })).toBe('still up');
    expect(await noForwarding.refuses('wait_for', { port: 22, state: 'stopped', connect_timeout: 120 })).toMatch(
      /forbids TCP forwarding/,
    );
  });

  test('for a file that appears meanwhile', async () => {
    const progress = () => small.write('/tmp/late', 'a\nready\n');
    await busyBox.ok('wait_for', { path: '/tmp/late', search_regex: '^ready$' }, { progress });
    expect(await busyBox.refuses('wait_for', { path: '/tmp/late', state: 'absent', timeout: 0 })).toMatch(
      /to be absent/,
    );
  });

  test('for a file to go, whatever it holds, and not for one that may not be read', async () => {
    await machine.run('mkdir -m 700 /tmp/closed; echo text > /tmp/private; chmod 600 /tmp/private');
    const args = { path: '/tmp/private', search_regex: 'other', timeout: 0 };
    expect(await host.refuses('wait_for', { ...args, state: 'absent' })).toMatch(/to be absent/);
    const asUser = { host: host.hostWith({ become: undefined }) };
    for (const path of ['/tmp/private', '/tmp/closed/a/b'])
      expect(await host.refuses('wait_for', { ...args, path }, asUser)).toMatch(/Permission denied/);
    expect(await host.refuses('wait_for', { ...args, path: '/tmp/none/a' }, asUser)).toMatch(/^Timeout/);
  });

  test('for a pattern that runs away, only until the task is aborted', async () => {
    await machine.write('/tmp/letters', `${'a'.repeat(60)}!`);
    const overrides = { host: host.hostWith({ signal: AbortSignal.timeout(1000) }) };
    await expect(host.run('wait_for', { path: '/tmp/letters', search_regex: '^(a+)+$' }, overrides)).rejects.toThrow(
      /timeout/,
    );
  });

  test('for connections to drain', async () => {
    const args = { host: '0.0.0.0', port: 22, state: 'drained', timeout: 0 };
    expect(await host.refuses('wait_for', args)).toMatch(/to drain/);
    await host.ok('wait_for', { ...args, exclude_hosts: ['web.test'] });
  });

  test('ends when the task is aborted', async () => {
    const abort = new AbortController();
    const overrides = { host: host.hostWith({ signal: abort.signal }), progress: () => abort.abort(new Error('stop')) };
    await expect(host.run('wait_for', { port: 9, sleep: 600, timeout: 600 }, overrides)).rejects.toThrow('stop');
  });

  test('for a host that comes back', async () => {
    await small.stop();
    expect(await busyBox.refuses('wait_for_connection', { timeout: 0, connect_timeout: 1 })).toMatch(
      /^timed out waiting/,
    );
    let starting: Promise<void> | undefined;
    const progress = () => {
      starting ??= small.start();
    };
    await busyBox.ok('wait_for_connection', { connect_timeout: 2 }, { progress });
    await starting;
  });
});
