import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checksum } from '../../src/checksum.ts';
import { listTree } from '../../src/host/tree.ts';
import { sh } from '../../src/transport/script.ts';

const piece = fc.constantFrom(...'a-. \t\n\r\'"\\$`*?[]{}|;&<>()!#%~=:é東', '$HOME', "': No such file or directory\n");
const fileName = fc.string({ unit: piece, minLength: 1, maxLength: 6 }).filter((name) => !/^\.\.?$/.test(name));

export function describeObserving(open) {
  describe('observing', () => {
    test('any name is found, read, hashed and listed, or known to be absent', async () => {
      const property = fc.asyncProperty(fc.uniqueArray(fileName, { minLength: 12, maxLength: 24 }), async (names) => {
        const present = names.filter((_, index) => index % 2 === 0);
        const site = await open(
          present
            .map((name) => sh`printf %s ${name} > ${`./${name}`}`)
            .map(({ code }) => code)
            .join('\n'),
        );
        const host = site.host();
        const [hashed, read, tree] = await Promise.all([
          Promise.all(names.map((name) => host.observe(name, { literal: true, sha1: true }))),
          Promise.all(names.map((name) => host.observe('.', { below: name, content: true }))),
          listTree(host, '.', { sha1: true }),
        ]);
        const expected = names.map((name) => (present.includes(name) ? Buffer.from(name) : undefined));
        expect(hashed.map(({ facts }) => facts?.sha1)).toEqual(expected.map((bytes) => bytes && checksum(bytes)));
        expect(read.map(({ facts }) => facts?.content)).toEqual(expected);
        expect(tree.entries.map(({ name, facts }) => [name, facts.sha1])).toEqual(
          present.sort().map((name) => [name, checksum(Buffer.from(name))]),
        );
      });
      await fc.assert(property, { seed: 7, numRuns: 8 });
    });

    test('all that is asked in one turn shares a request, also through several Host objects', async () => {
      const site = await open('echo text > f; mkdir d');
      const paths = Array.from({ length: 1200 }, (_, index) => ['f', 'd'][index] ?? `none${index}`);
      const requests = await site.countRequests(async () => {
        const [states, failing, binary] = await Promise.all([
          Promise.all(paths.map((path) => site.host().observe(path, { sha1: true }))),
          site.host().query(sh`echo out; echo err >&2; exit 3`),
          site.host().query(sh`printf '\000\377'`),
        ]);
        expect(states.flatMap(({ facts }) => facts?.kind ?? [])).toEqual(['file', 'directory']);
        expect([failing.status, `${failing.stdout}`, `${failing.stderr}`]).toEqual([3, 'out\n', 'err\n']);
        expect(binary).toEqual({ status: 0, stdout: Buffer.of(0, 255), stderr: Buffer.alloc(0) });
      });
      expect(requests).toBe(1);
    });

    test('one stat and one sha1sum serve a whole batch', async () => {
      // A trace also shows the applets that BusyBox's shell prefers to what is on PATH.
      const site = await open('touch a b c d');
      let trace = '';
      const request = async (sent, become) => {
        const reply = await site.connection.request({ ...sent, script: sh`set -x; ${sent.script}` }, become);
        trace += reply.stderr;
        return reply;
      };
      const host = site.host({ connection: { ...site.connection, request } });
      await Promise.all(['a', 'b', 'c', 'd'].map((path) => host.observe(path, { sha1: true, follow: true })));
      const started = trace.match(/(?<=^\++ (exec )?)(stat|sha1sum)(?= )/gm);
      expect(started).toEqual(['sha1sum', 'stat']);
    });

    test('absence is told from what cannot be examined', async () => {
      const site = await open('touch f; ln -s gone broken; ln -s f/x through');
      const host = site.host();
      const absent = ['none', 'none/a/b', 'f/x', 'f/', 'f/.', 'broken/x', 'through/y', 'none/../none', ''];
      const states = await Promise.all(absent.map((path) => host.observe(path)));
      expect(states.map(({ facts }) => facts)).toEqual(absent.map(() => undefined));
      const [tooLong, beside] = await Promise.allSettled(['x'.repeat(300), 'none'].map((path) => host.observe(path)));
      expect([tooLong.reason?.message, beside.status]).toEqual([expect.stringMatching(/too long/), 'fulfilled']);
    });

    test('a name that is not UTF-8 is carried byte for byte, or refused', async () => {
      const site = await open(`mkdir d; echo x > "d/$(printf 'caf\\351')"`);
      const host = site.host();
      if (await site.sh('[ "$(stat -c %n d/*)" = "$(echo d/*)" ] || echo garbled')) {
        const names = await listTree(host, 'd').then(({ entries }) => entries.map(({ name }) => name), String);
        expect(String(names)).toMatch(/^caf\udce9$|cannot print the name/);
        return;
      }
      const [{ name }] = (await listTree(host, 'd')).entries;
      expect(name).toBe('caf\udce9');
      expect((await host.observe('d', { below: name, content: true })).facts.content.toString()).toBe('x\n');
      await site.run('file', { path: 'd', recurse: true, mode: 'go=' });
      expect(await site.sh('stat -c %a d/*')).toBe('600\n');
    });

    test('links are described, or followed even to nothing', async () => {
      const site = await open('echo x > f; ln -s f a; ln -s a b; ln -s gone/deeper broken; ln -s loop loop');
      const host = site.host();
      expect((await host.observe('b')).facts).toMatchObject({ kind: 'link', target: 'a' });
      expect(await host.observe('b', { follow: true })).toMatchObject({ path: `${site.folder}/f`, facts: { size: 2 } });
      const broken = await host.observe('broken', { follow: true });
      expect([broken.absolutePath, broken.facts]).toEqual([`${site.folder}/gone/deeper`, undefined]);
      await expect(host.observe('loop/x')).rejects.toThrow(/Could not examine loop\/x: .*(links|loop)/);
    });

    test('a path has its home folder and the variables that are set expanded, and nothing else', async () => {
      const host = (await open()).host({ environment: { HOME: '/h o', X: '*' } });
      const { path } = await host.observe('~/$X/${X}/$UNSET/${UNSET}/$(id)/`id`/a~');
      expect(path).toBe('/h o/*/*/$UNSET/${UNSET}/$(id)/`id`/a~');
    });
  });
}
