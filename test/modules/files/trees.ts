// Many files at once, and large ones.
import { mkdirSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { lines, sh } from '../../../src/transport/script.ts';
import { Random } from '../../safety/generated/random.ts';
import { writeFiles } from '../../write-files.ts';

const ODD_NAMES = ['-n', 'two words', "it's", 'new\nline', '$(x)*', '%s\\', 'café', '.hidden'];
const FILES = Object.fromEntries(
  ['.', 'kept', 'new', 'new/deep'].flatMap((folder) =>
    ODD_NAMES.map((name, index) => [
      `tree/${folder}/${name}`,
      index % 2 ? `-${name}%s` : Buffer.from([45, 0, 255, index]),
    ]),
  ),
);
const OLD = `mkdir -p to/kept; cd to/kept; for name in ./-n café .hidden; do echo old > $name; done; chmod 600 café
  chmod 4755 .hidden; ln ./-n shared; [ "$(id -u)" != 0 ] || { chown 12:34 café . && chmod 2775 .; }`;
const COPY = { src: 'tree/', dest: 'to', local_follow: false };

export function describeTrees(openSite) {
  async function open(setup = OLD) {
    const site = Object.assign(await openSite(setup), { undoRun: 'run1' });
    writeFiles(site.controllerFolder, FILES);
    mkdirSync(`${site.controllerFolder}/tree/empty`);
    for (const name of ['link', 'new/link']) symlinkSync('café', `${site.controllerFolder}/tree/${name}`);
    return site;
  }

  /** Has the site's requests call `code` in place of a program, and lose the reply of one that is killed. */
  function interfere(site, code: string): () => void {
    const { request } = site.connection;
    site.connection.request = async (given, as) => {
      const reply = await request({ ...given, script: lines([sh`eval ${code}`, given.script]) }, as);
      if (reply.status > 128) throw new Error('killed');
      return reply;
    };
    return () => Object.assign(site.connection, { request });
  }

  describe('a tree', () => {
    test('takes few requests, ends as if each file were written alone, and is rolled back', async () => {
      const [site, alone] = [await open(), await open()];
      const before = await site.snapshot();
      expect(await site.countRequests(() => site.run('copy', COPY))).toBeLessThan(12);
      await alone.run('copy', { ...COPY, validate: 'test -f %s' });
      expect(await site.snapshot()).toBe(await alone.snapshot());
      expect(await site.countRequests(async () => expect((await site.run('copy', COPY)).changed).toBe(false))).toBe(1);
      await site.run('copy', { src: 'to/', dest: 'twin', remote_src: true });
      expect(await site.sh('diff -r to twin')).toBe('');
      await site.run('copy', { src: 'to/new', dest: 'to/kept', remote_src: true });
      const groups = await site.sh('stat -c %g to/kept to/kept/new/deep/café; stat -c %a to/kept/new/deep');
      expect(groups).toMatch(/^(\d+\n)\1(?:755)\n$/);
      expect(new Set((await site.rollBack()).map(({ outcome }) => outcome))).toEqual(new Set(['undo']));
      expect(await site.snapshot()).toBe(before);
    });

    test('that is killed between two renames has only whole files, and can be rolled back or finished', async () => {
      const site = await open();
      const before = await site.snapshot();
      const kill = `mv() { [ "$1" = -f ] || { command mv "$@"; return; }
        for last; do :; done; command mv -f "$2" "$last"; kill -KILL "$(exec sh -c 'echo $PPID')"; }`;
      const restore = interfere(site, kill);
      await expect(site.attempt('copy', { ...COPY, mode: '0640' })).rejects.toThrow('killed');
      restore();
      expect(await site.sh('find to -name ".deployctl.*" -exec stat -c %A {} + | cut -c 1-6,8- | sort -u')).toBe(
        'drwx-----\n',
      );
      await site.sh('find to -name ".deployctl.*" -prune -exec rm -r {} +');
      const written = (await site.snapshot()).split('\n').filter((line) => !before.includes(line));
      const outcomes = (await site.rollBack()).map(({ outcome }) => outcome);
      expect(new Set(outcomes)).toEqual(new Set(['undo', 'unchanged']));
      expect(await site.snapshot()).toBe(before);
      await site.run('copy', { ...COPY, mode: '0640' });
      const whole = await site.snapshot();
      expect(written.filter((line) => !whole.includes(line))).toEqual([]);
      expect(written.length).toBeGreaterThan(3);
    });

    test('within the host needs room for few of its files at once', async () => {
      const site = await openSite(
        'mkdir from to; for name in 1 2 3 4 5; do head -c 9000000 /dev/zero > from/$name; done',
      );
      interfere(site, 'sync() { echo $# >> synced; }');
      await site.run('copy', { src: 'from/', dest: 'to', remote_src: true });
      expect(await site.sh('diff -r from to; cat synced')).toBe('1\n2\n2\n');
    });

    test('names the file that cannot be written, and tells only of the changes that were begun', async () => {
      const site = await open();
      interfere(
        site,
        `sync() { case "$*" in *café*) return 1 ;; esac; }; mv() { case $3 in */kept/café) echo no >&2; return 1 ;; esac; command mv "$@"; }`,
      );
      const { msg, changes } = await site.attempt('copy', COPY);
      expect(msg).toBe('Could not write to/kept/café: no');
      const writes = changes.map(({ summary }) => summary).filter((summary) => summary.startsWith('write'));
      expect(writes.at(-1)).toBe('write to/kept/café');
      expect(await site.sh('cat to/kept/café; find to -name ".deployctl.*"; find to -name new')).toBe('old\n');
    });
  });

  test('a large file within the host is compared by its bytes, whatever its size and time', async () => {
    const site = await openSite('head -c 5000000 /dev/zero > big; cp -p big same; cp big other; echo x > small');
    await site.sh('printf x | dd of=other bs=1 seek=4999999 conv=notrunc 2>/dev/null; touch -r big other');
    const checksum = (await site.sh('sha1sum big')).slice(0, 40);
    const copy = (dest: string, more?: object) => site.run('copy', { src: 'big', dest, remote_src: true }, more);
    const restore = interfere(site, 'sha1sum() { exit 1; }');
    expect(await copy('same')).toMatchObject({ changed: false });
    restore();
    expect(await copy('same', { isRegistered: true })).toMatchObject({ changed: false, checksum });
    for (const dest of ['other', 'small', 'new']) expect(await copy(dest)).toMatchObject({ changed: true, checksum });
    interfere(site, 'cmp() { return 127; }');
    expect(await copy('other')).toMatchObject({ changed: false, checksum });
  });

  describe('an archive that is in place', () => {
    const PACK = String.raw`mkdir -p p/d p/e/f to; cd p; echo a > a; ln a hard; ln -s 'a -> "' link; echo b > "$(printf 'd/n\n"\\é')"
      echo c > e/f/c; chmod 750 a d; [ "$(id -u)" != 0 ] || chown -h 4321:4 a link; touch -t 202001010000 a e/f/c; cd ..
      tar -czf a.tgz p/a p/hard p/link p/d p/e/f/c`;
    const EDITS = [
      ...[':', 'chmod 600 a', 'chmod 700 d e', 'touch a', 'rm hard; cp -p a hard', 'ln -sf x link', 'rm e/f/c'],
      ...['echo x > e/f/c; touch -t 202001010000 e/f/c', 'chown 1 a || :', 'chown -h 1:1 link || :', 'chmod u+s a'],
    ];

    test('is not unpacked to be compared, where tar is that of GNU', async () => {
      const site = await openSite(PACK);
      const args = {
        src: 'a.tgz',
        dest: 'to',
        remote_src: true,
        mode: '0755',
        extra_opts: ['--strip-components', '1'],
      };
      await site.run('unarchive', args);
      const isGnu = (await site.sh('tar --version 2>&1 || :')).includes('GNU');
      if (isGnu) interfere(site, 'tar() { [ "$1" = -dvv ] && command tar "$@"; }');
      expect(
        await site.countRequests(async () => expect((await site.run('unarchive', args)).changed).toBe(false)),
      ).toBe(isGnu ? 3 : 4);
    });

    test('gets the same plan as by unpacking it, after any edit', async () => {
      const site = await openSite(PACK);
      const random = new Random('archives');
      for (const edit of EDITS) {
        await site.sh(`rm -r to; mkdir to; cd to; tar -xzf ../a.tgz; cd p; { ${edit}; } 2>/dev/null`);
        const more = random.pick([
          {},
          {},
          { mode: 'g+w' },
          { owner: '1' },
          { keep_newer: true },
          { include: ['p/a', 'p/d'] },
        ]);
        const args = { src: 'a.tgz', dest: 'to', remote_src: true, list_files: true, ...more };
        const plan = () => site.run('unarchive', args, { checkMode: true, diffMode: true });
        const compared = await plan();
        const restore = interfere(site, 'export TAR_OPTIONS=--no-xattrs');
        expect(compared, `${edit} ${JSON.stringify(more)}`).toEqual(await plan());
        restore();
      }
    });
  });
}
