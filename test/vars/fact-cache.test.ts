import { readdirSync, symlinkSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dictFromPlain, toPlain } from '../../src/values/plain.ts';
import { openFactCache } from '../../src/vars/fact-cache.ts';
import { Project } from '../project.ts';

function open(files = {}, classic = false) {
  const project = new Project(files);
  const warnings = [];
  const settings = {
    factCaching: 'jsonfile',
    factCachingConnection: project.folder,
    factCachingPrefix: '',
    factCachingTimeout: 3600,
  };
  const reopen = () => openFactCache(settings, { classic, warn: (text) => warnings.push(text) });
  const cache = reopen();
  /** What the next run would find. */
  const read = async (host) => {
    await cache.flush();
    const next = reopen();
    await next.load([host]);
    return next.read(host);
  };
  return { project, warnings, cache, read };
}

test.each([
  [false, 's1_a%2Fb'],
  [true, 'a%2Fb'],
])('facts come back until they are cleared (classic: %s)', async (classic, file) => {
  const { cache, project, read } = open({}, classic);
  const facts = dictFromPlain({ big: 2n ** 60n, text: '{{ never }}' });
  cache.write('a/b', new Map());
  cache.write('a/b', facts);
  await cache.flush();
  expect([readdirSync(project.folder), await read('a/b')]).toEqual([[file], facts]);
  cache.clear('a/b');
  expect(await read('a/b')).toBeUndefined();
});

test("of Ansible's two layouts the newer file counts, until it expires", async () => {
  const payload = JSON.stringify({ x: { __ansible_type: '_AnsibleTaggedStr', value: 'modern', tags: [] } });
  const { read, project } = open({ a: '{"x": "classic"}', s1_a: JSON.stringify({ __payload__: payload }) });
  const age = (file, seconds) => utimesSync(project.path(file), 0, Date.now() / 1000 - seconds);
  age('a', 600);
  expect(toPlain(await read('a'))).toEqual({ x: 'modern' });
  age('s1_a', 7200);
  expect(toPlain(await read('a'))).toEqual({ x: 'classic' });
  age('a', 7200);
  expect(await read('a')).toBeUndefined();
});

test('a damaged entry is warned of and not used', async () => {
  const { read, warnings } = open({ s1_a: '{"x": ' });
  expect([await read('a'), warnings.length]).toEqual([undefined, 1]);
});

test('a link in place of an entry is replaced, not written through', async () => {
  const { cache, project } = open({ victim: 'kept' });
  symlinkSync(project.path('victim'), project.path('s1_a'));
  cache.write('a', new Map());
  await cache.flush();
  expect(project.read('victim')).toBe('kept');
});
