import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatMode, parseMode, resolveMode } from '../../src/host/mode.ts';

const bits = fc.integer({ min: 0, max: 0o7777 });

test('a mode survives being reported and read again', () => {
  fc.assert(
    fc.property(bits, (mode) => parseMode(formatMode(mode)) === mode),
    { seed: 1 },
  );
});

test.each(['rwx', '0999', 'u=rw,', 'u=z', '', 'preserve', 0o10000, -1])('%j is refused', (mode) => {
  expect(() => parseMode(mode)).toThrow('octal or symbolic');
});

test('a symbolic mode gives what chmod gives', () => {
  const letters = (from) => fc.subarray([...from]).map((some) => some.join(''));
  const clause = fc.tuple(letters('ugo'), fc.constantFrom(...'+-='), letters('rwx')).map((parts) => parts.join(''));
  const mode = fc.array(clause, { minLength: 1, maxLength: 3 }).map((clauses) => clauses.join());
  const special = ['a+X', 'a=rX', 'u+s,g+s', 'o+t', 'g=u', 'go=u-w', 'u=rwx,g=u,o=g'];
  const cases = fc.sample(fc.tuple(fc.integer({ min: 0, max: 0o777 }), fc.oneof(mode, fc.constantFrom(...special))), {
    seed: 2,
    numRuns: 100,
  });
  const folder = mkdtempSync(`${tmpdir()}/deployctl-modes-`);
  const lines = cases.map(
    ([start, text], name) => `: > ${name}; chmod ${start.toString(8)} ${name}; chmod -- ${text} ${name}`,
  );
  execFileSync('sh', ['-c', `umask 027; ${lines.join('\n')}; :`], { cwd: folder, stdio: 'ignore' });
  const byChmod = cases.map(([, text], name) => [text, statSync(`${folder}/${name}`).mode & 0o7777]);
  rmSync(folder, { recursive: true });
  expect(cases.map(([start, text]) => [text, resolveMode(parseMode(text), start, false, 0o027)])).toEqual(byChmod);
});
