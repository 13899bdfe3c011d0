import fc from 'fast-check';
import { expect, test } from 'vitest';
import { linesOf } from '../../../src/host/text.ts';
import { findEntries, withEntry, withoutEntry } from '../../../src/modules/system/mount/fstab.ts';
import { linesFor } from '../../../src/modules/system/mount/fstab-edit.ts';
import { restoreLines } from '../../../src/modules/system/mount/reversers.ts';

const settings = { seed: 20261225, numRuns: 400 };
const data = { src: '/dev/sdb', path: '/data', fstype: 'ext4', opts: 'defaults', dump: '0', passno: '0' };

const field = fc.string({ unit: fc.constantFrom(...'ab/ \t\n\r\\#040é='), minLength: 1, maxLength: 8 });
const entry = fc.record({
  src: field,
  path: field.map((name) => `/wanted${name}x`),
  fstype: field,
  opts: field,
  dump: field,
  passno: field,
});
const noise = fc
  .array(
    fc.constantFrom(
      '/dev/sda',
      '/',
      '/data',
      'ext4',
      'none',
      'swap',
      '0',
      '#',
      '\\040',
      '\\',
      ' ',
      '\t',
      '\n',
      '\r\n',
      '\uFEFF',
    ),
    { maxLength: 40 },
  )
  .map((pieces) => pieces.join(''));

test('any entry is read back as it was written, and only once', () => {
  fc.assert(
    fc.property(noise, entry, (text, wanted) => {
      const written = withEntry(text, wanted);
      expect(findEntries(written, wanted.path)).toEqual([wanted]);
      expect(withEntry(written, wanted)).toBe(written);
      expect(written.startsWith(text)).toBe(true);
      expect(linesOf(written)).toHaveLength(linesOf(text).length + 1);
    }),
    settings,
  );
});

test('a rollback gives back the very bytes', () => {
  fc.assert(
    fc.property(
      noise,
      fc.constantFrom('', '\n/dev/old\t/data ext4 ro # mine\n'),
      noise,
      fc.boolean(),
      (head, own, tail, removing) => {
        const text = head + own + tail;
        const edited = removing ? withoutEntry(text, '/data') : withEntry(text, data);
        const [before, after] = [text, edited].map((version) => linesFor(version, '/data', undefined));
        const closed = !removing && before.length === 0 && /[^\n]$/.test(text);
        expect(restoreLines(edited, { path: '/data', src: null, before, after, closed })).toBe(text);
      },
    ),
    settings,
  );
});

test.each(['/dev/sdb\t/data/  ext4\tdefaults 0 0  # the big disk\n', '\uFEFF/dev/sdb /data ext4 defaults 0 0\r\n'])(
  '%j already says it',
  (text) => {
    expect(withEntry(text, data)).toBe(text);
  },
);

test('a changed line keeps its comment and its ending', () => {
  expect(withEntry('/dev/sdb /data ext4 ro 0 0 # big\r\n', data)).toBe('/dev/sdb /data ext4 defaults 0 0 # big\r\n');
});

test('a commented line is no entry', () => {
  expect(findEntries('  #/dev/sdb /data ext4 defaults 0 0\n', '/data')).toEqual([]);
});

test('swap entries are told apart by their source', () => {
  const text = '/a none swap sw 0 0\n/b none swap sw 0 0\n';
  expect(withoutEntry(text, 'none', '/a')).toBe('/b none swap sw 0 0\n');
  expect(withoutEntry(text, 'none')).toBe('');
  expect(withEntry(text, { ...data, src: '/c', path: 'none', fstype: 'swap' })).toBe(
    `${text}/c none swap defaults 0 0\n`,
  );
});
