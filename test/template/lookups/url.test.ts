import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { afterAll, expect, test } from 'vitest';
import { authored } from '../../../src/values/data.ts';
import { Project } from '../../project.ts';
import { templarWith } from '../templar-with.ts';

const servers = [];
afterAll(() => Promise.all(servers.map((server) => once(server.close(), 'close'))));

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  servers.push(server);
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

test('lines, headers, credentials, redirects, a proxy and failures', async () => {
  const other = await serve((request, response) => response.end(`${request.url} ${request.headers.authorization}`));
  const main = await serve(({ url, headers }, response) => {
    if (url === '/lines') response.end('a\nb\n');
    else if (url === '/header') response.end(headers['x-token']);
    else if (url === '/away') response.writeHead(302, { location: `${other}/there` }).end();
    else if (url !== '/private') response.writeHead(404).end();
    else response.writeHead(headers.authorization ? 200 : 401).end(headers.authorization);
  });
  const results = [
    `query('url', '${main}/lines', use_proxy=false)`,
    `lookup('url', '${main}/lines', use_proxy=false, split_lines=false)`,
    `lookup('url', '${main}/header', use_proxy=false, headers={'X-Token': 't'})`,
    `lookup('url', '${main}/private', use_proxy=false, username='u', password='p')`,
    `lookup('url', '${main}/away', use_proxy=false, username='u', password='p', force_basic_auth=true)`,
    `lookup('url', '${main}/away', use_proxy=false, follow_redirects='none', errors='ignore')`,
    `lookup('url', '${main}/lines')`,
  ];
  const project = new Project({
    'site.yml': JSON.stringify([
      {
        hosts: 'localhost',
        gather_facts: false,
        tasks: [
          { copy: { dest: '{{ playbook_dir }}/out', content: `{{ [${results}] | to_json }}` } },
          { debug: { msg: `{{ lookup('url', '${main}/nope', use_proxy=false) }}` } },
        ],
      },
    ]),
  });
  const { output } = await project.deployctl(['run', 'site.yml'], {
    env: { http_proxy: other, no_proxy: '', NO_PROXY: '' },
  });
  expect(output).toContain('Credentials did not follow the redirect');
  expect(output).toContain('HTTP Error 404');
  expect(JSON.parse(project.read('out'))).toEqual([
    ['a', 'b'],
    'a\nb\n',
    't',
    'Basic dTpw',
    '/there undefined',
    null,
    `${main}/lines undefined`,
  ]);
});

test('a lookup that waits holds up no other, and is ended by the signal', async () => {
  const waiting = [];
  const server = await serve(({ url }, response) => {
    if (url === '/first') waiting.push(response);
    else if (url === '/second') response.end('two');
    else abort.abort(new Error('stop'));
  });
  const abort = new AbortController();
  const { templar } = templarWith();
  const lookUp = (path, signal) => {
    const text = `{{ lookup('url', '${server}/${path}', use_proxy=false, timeout=600) }}`;
    return templar.with({ signal }).render(authored(text, { file: 'site.yml', line: 1, column: 1 }));
  };
  const first = lookUp('first');
  await expect.poll(() => waiting.length, { timeout: 60_000 }).toBe(1);
  expect(await lookUp('second')).toBe('two');
  waiting[0].end('one');
  expect(await first).toBe('one');
  await expect(lookUp('silent', abort.signal)).rejects.toThrow('stop');
});
