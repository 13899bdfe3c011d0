import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sha1Of } from '../../src/host/observation.ts';
import { listTree } from '../../src/host/tree.ts';
import { sh } from '../../src/transport/quote.ts';

const piece = fc.constantFrom(...'a-. \t\n\r\'"\\$`*?[]{}|;&<>()!#%~=:é東', '$HOME', "': No such file or directory\n");
const fileName = fc.string({ unit: piece, minLength: 1, maxLength: 6 }).filter((name) => !/^\.\.?$/.test(name));

export function describeObserving(open) {
  describe('observing', () => {
    test('any name is found, read, hashed and listed, or known to be absent', async () => {
      const property = fc.asyncProperty(fc.uniqueArray(fileName, { minLength: 12, maxLength: 24 }), async (names) => {
        const present = names.filter((_, index) => index % 2 === 0);
        const site = await open(present.map((name) => sh`printf %s ${name} > ${`./${name}`}`).join('\n'));
        const host = site.host();
        const [hashed, read, tree] = await Promise.all([
          Promise.all(names.map((name) => host.observe(name, { literal: true, sha1: true }))),
          Promise.all(names.map((name) => host.observe('.', { below: name, content: true }))),
          listTree(host, '.', { sha1: true }),
        ]);
        const expected = names.map((name) => (present.includes(name) ? Buffer.from(name) : undefined));
        expect(hashed.map(({ facts }) => facts?.sha1)).toEqual(expected.map((bytes) => bytes && sha1Of(bytes)));
        expect(read.map(({ facts }) => facts?.content)).toEqual(expected);
        expect(tree.entries.map(({ name, facts }) => [name, facts.sha1])).toEqual(
          present.sort().map((name) => [name, sha1Of(Buffer.from(name))]),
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
          site.host().query('echo out; echo err >&2; exit 3'),
          site.host().query("printf '\\000\\377'"),
        ]);
        expect(states.flatMap(({ facts }) => facts?.kind ?? [])).toEqual(['file', 'directory']);
        expect([failing.status, `${failing.stdout}`, `${failing.stderr}`]).toEqual([3, 'out\n', 'err\n']);
        expect(binary).toEqual({ status: 0, stdout: Buffer.of(0, 255), stderr: Buffer.alloc(0) });
      });
      expect(requests).toBe(1);
    });

    test('one stat and one sha1sum serve a whole batch', async () => {
      const site = await open(`mkdir bin; touch a b c
        for name in stat sha1sum; do
          printf '#!/bin/sh\\necho %s >> log; PATH=\${PATH#*:} exec %s "$@"\\n' $name $name > bin/$name; chmod +x bin/$name
        done`);
      const host = site.host({ environment: { PATH: `${site.folder}/bin:/usr/bin:/bin` } });
      await Promise.all(['a', 'b', 'c', 'd'].map((path) => host.observe(path, { sha1: true, follow: true })));
      expect(await site.sh('sort log')).toBe('sha1sum\nstat\n');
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
