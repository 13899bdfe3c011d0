import { mkdirSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';

const SETUP = `mkdir -p d/sub parts; printf 'k=1\\n' > f; echo x > d/sub/x; ln -s sub/x d/l; echo a > parts/1; echo b > parts/2
  tar -czf a.tgz d`;

/** Each task with what it must leave, as shell code and its output, and the requests it costs once it is done. */
const CHANGES = [
  ['file', { path: 'n/e/w', state: 'directory', mode: '2750' }, 'stat -c %a n n/e/w', '2750\n2750\n'],
  ['file', { path: 'd', recurse: true, follow: false, mode: 'go=' }, 'stat -c %a d/sub d/sub/x', '700\n600\n'],
  ['file', { path: 'd', recurse: true, mode: 'g+w' }, 'stat -c %a d/sub/x', '664\n'],
  ['file', { path: 'd/l', src: '../f', state: 'link' }, 'readlink d/l', '../f\n'],
  ['file', { path: 'h', src: 'f', state: 'hard' }, 'stat -c %h f', '2\n'],
  ['file', { path: 'f', modification_time: '202001020304.05' }, 'stat -c %y f | cut -c-19', '2020-01-02 03:04:05\n'],
  ['file', { path: 'd', state: 'absent' }, 'ls', 'a.tgz\nf\nparts\n'],
  ['copy', { content: '-n \\0 é', dest: 'f', mode: '4755' }, 'stat -c %a f; cat f', '4755\n-n \\0 é'],
  ['copy', { src: 'f', dest: 'd', remote_src: true }, 'cat d/f', 'k=1\n'],
  ['copy', { src: 'tree', dest: 'to' }, 'cat to/tree/*/*', 'deep'],
  ['lineinfile', { path: 'f', regexp: '^k=', line: 'k=2' }, 'cat f', 'k=2\n'],
  ['blockinfile', { path: 'n/f', block: 'b', marker: '#{mark}', create: true }, 'cat n/f', '#BEGIN\nb\n#END\n'],
  ['replace', { path: 'd/l', regexp: 'x', replace: 'y' }, 'readlink d/l; cat d/sub/x', 'sub/x\ny\n'],
  ['ini_file', { path: 'd/l', section: 's', option: 'k', value: 'v' }, 'cat d/l d/sub/x', 'x\n[s]\nk = v\nx\n'],
  ['assemble', { src: 'parts', dest: 'f', delimiter: '-' }, 'cat f', 'a\n-\nb\n'],
  // These learn what the source holds before they can ask about the destination.
  ['copy', { src: 'd/', dest: 'to', remote_src: true }, 'readlink to/l; cat to/l', 'sub/x\nx\n', 2],
  [
    'unarchive',
    { src: 'a.tgz', dest: 'parts', remote_src: true, mode: 'g+w' },
    'stat -Lc %a parts/d/l; ls -A parts',
    '664\n1\n2\nd\n',
    3,
  ],
];

export function describeFileModules(open) {
  describe('file modules', () => {
    test.each(CHANGES)(
      '%s %j is foreseen, done, and then found done',
      async (name, args, probe, expected, cost = 1) => {
        const site = await open(SETUP);
        mkdirSync(`${site.controllerFolder}/tree/$HOME`, { recursive: true });
        writeFileSync(`${site.controllerFolder}/tree/$HOME/file`, 'deep');
        const before = await site.snapshot();
        expect((await site.run(name, args, { checkMode: true, diffMode: true })).changed).toBe(true);
        expect(await site.snapshot()).toBe(before);
        expect((await site.run(name, args)).changed).toBe(true);
        expect(await site.sh(probe)).toBe(expected);
        const requests = await site.countRequests(async () => expect((await site.run(name, args)).changed).toBe(false));
        // Only GNU's tar compares an archive without unpacking it.
        const unpacks = name === 'unarchive' && !(await site.sh('tar --version 2>&1 || :')).includes('GNU');
        expect(requests).toBe(cost + Number(unpacks));
      },
    );

    test('stat, slurp and find each cost one request', async () => {
      const site = await open(SETUP);
      const requests = await site.countRequests(async () => {
        const { stat } = await site.run('stat', { path: 'd/l', follow: true, checksum_algorithm: 'md5' });
        expect(stat).toMatchObject({
          isreg: true,
          size: 2,
          mode: '0644',
          checksum: '401b30e3b8b5d629635a5c613cdb7919',
        });
        expect((await site.run('slurp', { src: 'd/l' })).content).toBe('eAo=');
        const { files } = await site.run('find', { paths: 'd,parts', recurse: true, age: '-1d', excludes: '2' });
        expect(files.map(({ path }) => path)).toEqual(['d/sub/x', 'parts/1']);
      });
      expect(requests).toBe(3);
    });

    test('a link that ini_file replaces passes on the mode of its file', async () => {
      const site = await open('touch secret; chmod 600 secret; ln -s secret link');
      expect(await site.run('ini_file', { path: 'link', option: 'k', value: 'v' })).toMatchObject({
        mode: '0600',
        state: 'file',
      });
    });

    test('an edit makes the file that a broken link leads to, or replaces the link', async () => {
      const site = await open('ln -s made followed; ln -s never replaced');
      await site.run('lineinfile', { path: 'followed', line: 'a', create: true });
      await site.run('ini_file', { path: 'replaced', option: 'k', value: 'v' });
      expect(await site.sh('ls; cat made')).toBe('followed\nmade\nreplaced\na\n');
    });

    test('an edit keeps bytes that are not UTF-8', async () => {
      const site = await open("printf 'caf\\351 \\303\\251 \\355\\240\\200\\nb\\n' > f");
      await site.run('lineinfile', { path: 'f', regexp: '^b', line: 'c' });
      expect(await site.sh("printf 'caf\\351 \\303\\251 \\355\\240\\200\\nc\\n' | cmp - f && echo same")).toBe(
        'same\n',
      );
    });

    test('a last line without a line break is not joined to the next, nor missed as a marker', async () => {
      const site = await open("printf 'a' > f; printf '#BEGIN\\nold\\n#END' > g");
      await site.run('lineinfile', { path: 'f', line: 'b', insertafter: 'a' });
      await site.run('blockinfile', { path: 'g', block: 'new', marker: '#{mark}' });
      expect(await site.sh('cat f g')).toBe('a\nb\n#BEGIN\nnew\n#END\n');
    });

    test('tasks that edit one file at the same moment lose no line', async () => {
      const site = await open();
      const lines = [...'abcdefghijklmn'];
      await Promise.all(lines.map((line) => site.run('lineinfile', { path: 'n/hosts', line, create: true })));
      expect(await site.sh('sort n/hosts')).toBe(`${lines.join('\n')}\n`);
    });

    test("tar knows an archive's own name, where it can use it", async () => {
      const site = await open('echo x > f; tar czf app-1.0.tar.gz f; mkdir d');
      const option = (await site.sh('tar --one-top-level --version 2>/dev/null || :')) ? ['--one-top-level'] : [];
      await site.run('unarchive', { src: 'app-1.0.tar.gz', dest: 'd', remote_src: true, extra_opts: option });
      expect(await site.sh('ls d')).toBe(option.length > 0 ? 'app-1.0\n' : 'f\n');
    });

    test('unarchive mends an edited file, unless it is to keep newer ones', async () => {
      const site = await open(`${SETUP}; echo edited > d/sub/x; touch -t 203701010000 d/sub/x`);
      const args = { src: 'a.tgz', dest: '.', remote_src: true };
      expect((await site.run('unarchive', { ...args, keep_newer: true })).changed).toBe(false);
      expect((await site.attempt('unarchive', { ...args, extra_opts: ['-P'] })).msg).toContain("does not support '-P'");
      expect((await site.run('unarchive', args)).changed).toBe(true);
      expect(await site.sh('cat d/sub/x; ls -A')).toBe('x\na.tgz\nd\nf\nparts\n');
    });
  });
}
