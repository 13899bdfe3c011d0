import { expect, test } from 'vitest';
import { KnownHosts } from '../../../src/transport/ssh/known-hosts.ts';
import { Project } from '../../project.ts';

const KEY = Buffer.from('\0\0\0\x0bssh-ed25519 and the rest');
const entry = (hosts) => `${hosts} ssh-ed25519 ${KEY.toString('base64')}`;
const fileWith = (text) => new Project({ known_hosts: text }).path('known_hosts');

test.each([
  ['a,node1,b', 'node1', true],
  ['node1', 'node10', false],
  ['NODE1', 'node1', true],
  ['node?', 'node1', true],
  ['*.example.org', 'a.example.org', true],
  ['*.example.org', 'a.exampleXorg', false],
  ['*.example.org,!a.*', 'a.example.org', false],
  ['!a', 'b', false],
  ['[node1]:2222', '[node1]:2222', true],
  ['[node*]:2222', '[node1]:2222', true],
  ['[node1]:2222', 'node1', false],
  ['# node1', 'node1', false],
])('%s names %s: %s', async (hosts, name, expected) => {
  expect((await new KnownHosts().find([fileWith(entry(hosts))], name)).length > 0).toBe(expected);
});

test('a BOM, CRLF, tabs, comments and broken lines leave the other entries readable', async () => {
  const file = fileWith(`\ufeff${entry('a')}\r\n\r\na broken\r\n  @revoked\t${entry('a')} a comment\r\n`);
  expect(await new KnownHosts().find([file, '/no/such/file'], 'a')).toMatchObject([
    { marker: undefined, key: KEY, line: 1 },
    { marker: '@revoked', key: KEY, line: 4 },
  ]);
});

test('a hashed entry is found under its own name only, as soon as it is added', async () => {
  const known = new KnownHosts();
  const file = fileWith('');
  expect(await known.find([file], 'a')).toEqual([]);
  await known.add(file, 'a', KEY, true);
  expect(await known.find([file], 'a')).toMatchObject([{ hosts: expect.stringMatching(/^\|1\|/), key: KEY }]);
  expect(await known.find([file], 'b')).toEqual([]);
});
