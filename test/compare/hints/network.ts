// The modules that make HTTP requests. They ask web_server.py, on the host's own loopback.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Host } from '../../lab/host.ts';
import type { Draft, Hints } from '../draft.ts';
import { fileAt, place, withAttributes } from './scenery.ts';

export const SERVER = 'http://127.0.0.1:8080';
const FILE = 'port=80\n';
const digest = (algorithm: string): string => createHash(algorithm).update(FILE).digest('hex');

function address({ random }: Draft, paths: string[]): string {
  const path = random.pick(paths);
  if (random.chance(0.03)) return 'http://127.0.0.1:9/closed';
  if (random.chance(0.15)) return `${SERVER}/redirect?status=${random.pick([301, 302, 303, 307, 308])}&to=/${path}`;
  return `${SERVER}${random.pick(['', '', '', '', '/a/.', '/a/..', '/a%20b', '/'])}/${path}`;
}

function destination(draft: Draft): string {
  const odds = { file: 6, absent: 8, noParent: 1, folder: 3, link: 1, brokenLink: 1 };
  const path = place(draft, 'opt', odds, draft.random.chance(0.4) ? FILE : undefined);
  if (draft.random.chance(0.4)) draft.setup.push('find opt -type f -exec touch -m -d @1700000000 {} +');
  return path;
}

const none = () => undefined;

export async function startWebServer(host: Host): Promise<void> {
  await host.write('/run/web_server.py', readFileSync(new URL('web_server.py', import.meta.url), 'utf8'));
  await host.run('setsid --wait /usr/bin/python3 /run/web_server.py </dev/null >/dev/null 2>&1');
}

const shared = {
  prepare: startWebServer,
  values: {
    headers: [
      { 'X-Token': 'abc' },
      { 'X-Token': 7, Cookie: 'a=b' },
      { 'content-type': 'text/csv' },
      { Authorization: 'Bearer t' },
    ],
    http_agent: ['probe/1.0'],
    url_username: ['ada'],
    url_password: ['open sesame', 'open sesame', 'not the one'],
    unredirected_headers: [['X-Token'], ['authorization']],
    timeout: [20],
    ...{ client_cert: none, client_key: none, ciphers: none, ca_path: none },
  },
  finish({ args }) {
    if (!String(args.url).includes('basic')) return;
    args.url_username ??= 'ada';
    args.url_password ??= 'open sesame';
  },
  volatileFields: /^result\.(elapsed|src)$/,
  volatile: [/(?<=This action \()[\w.]+/g],
} satisfies Hints;

export const networkHints: Record<string, Hints> = {
  get_url: withAttributes({
    ...shared,
    values: {
      ...shared.values,
      url(draft) {
        if (draft.random.chance(0.9))
          return address(draft, [...Array(7).fill('file'), 'file?v=1', 'named', 'zipped', 'basic', 'echo', 'gone', '']);
        draft.files.push({ path: 'source', kind: 'file', content: FILE });
        return 'file://@DIR@/source';
      },
      dest: destination,
      checksum: [
        `sha256:${digest('sha256')}`,
        `sha1:${digest('sha1').toUpperCase()}`,
        `md5:${digest('md5')}`,
        `sha256:${SERVER}/sums`,
        `sha256:${'0'.repeat(64)}`,
        '',
      ],
      tmp_dest: (draft) => place(draft, 'tmp', { folder: 6, absent: 1 }),
    },
    chances: { checksum: 0.35, force: 0.3, backup: 0.2 },
  }),
  uri: withAttributes({
    ...shared,
    tidy(result) {
      // Left over from an error, and not documented.
      delete result.body;
      // Of a request that got no answer, only the cause is not wording.
      if (result.status === -1) result.msg = /Connection refused|timed out/.exec(String(result.msg))?.[0] ?? null;
    },
    values: {
      ...shared.values,
      url: (draft) =>
        address(draft, [
          ...Array(9).fill('echo'),
          'echo?a=1&b=%2F',
          'file',
          'file',
          'named',
          'zipped',
          'basic',
          'latin',
          'plain-json',
          'bad-json',
          'empty',
          'made',
          'broken',
          'gone',
        ]),
      method: ['GET', 'POST', 'POST', 'PUT', 'post', 'DELETE', 'HEAD', 'PATCH'],
      body: [
        'a=1&b=2',
        '{"a": 1}',
        { name: 'é b', list: [1, 'two'], on: true },
        { a: 'b' },
        [
          ['a', 1],
          ['a', '~*'],
        ],
        '',
      ],
      body_format: ['json', 'json', 'form-urlencoded', 'raw'],
      src(draft) {
        draft.args.remote_src = draft.random.chance(0.5);
        draft[draft.args.remote_src ? 'files' : 'controllerFiles'].push({
          ...fileAt(draft.random, 'body', FILE),
          owner: undefined,
        });
        return draft.args.remote_src ? '@DIR@/body' : '@CONTROLLER@/body';
      },
      status_code: [[200, 201, 204, 304], [200, 404, 500, -1], '200,302', [301, 302, 303, 307, 308, 200]],
      dest: destination,
      creates: (draft) => place(draft, 'var', { file: 1, absent: 2 }),
      removes: (draft) => place(draft, 'run', { file: 2, absent: 1 }),
    },
    chances: {
      method: 0.5,
      body: 0.35,
      body_format: 0.35,
      status_code: 0.5,
      return_content: 0.5,
      dest: 0.2,
      follow_redirects: 0.2,
      mode: 0.1,
      owner: 0.03,
      group: 0.03,
    },
  }),
};
