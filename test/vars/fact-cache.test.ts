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
  return { project, warnings, cache: openFactCache(settings, { classic, warn: (text) => warnings.push(text) }) };
}

test.each([
  [false, 's1_a%2Fb'],
  [true, 'a%2Fb'],
])('facts come back until they are cleared (classic: %s)', (classic, file) => {
  const { cache, project } = open({}, classic);
  const facts = dictFromPlain({ big: 2n ** 60n, text: '{{ never }}' });
  cache.write('a/b', facts);
  expect([readdirSync(project.folder), cache.read('a/b')]).toEqual([[file], facts]);
  cache.clear('a/b');
  expect(cache.read('a/b')).toBeUndefined();
});

test("of Ansible's two layouts the newer file counts, until it expires", () => {
  const payload = JSON.stringify({ x: { __ansible_type: '_AnsibleTaggedStr', value: 'modern', tags: [] } });
  const { cache, project } = open({ a: '{"x": "classic"}', s1_a: JSON.stringify({ __payload__: payload }) });
  const age = (file, seconds) => utimesSync(project.path(file), 0, Date.now() / 1000 - seconds);
  age('a', 600);
  expect(toPlain(cache.read('a'))).toEqual({ x: 'modern' });
  age('s1_a', 7200);
  expect(toPlain(cache.read('a'))).toEqual({ x: 'classic' });
  age('a', 7200);
  expect(cache.read('a')).toBeUndefined();
});

test('a damaged entry is warned of and not used', () => {
  const { cache, warnings } = open({ s1_a: '{"x": ' });
  expect([cache.read('a'), warnings.length]).toEqual([undefined, 1]);
});

test('a link in place of an entry is replaced, not written through', () => {
  const { cache, project } = open({ victim: 'kept' });
  symlinkSync(project.path('victim'), project.path('s1_a'));
  cache.write('a', new Map());
  expect(project.read('victim')).toBe('kept');
});
