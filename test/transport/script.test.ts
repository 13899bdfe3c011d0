import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { packageRoot } from '../../src/package-root.ts';
import { inOrder, lines, ShellLibrary, sh } from '../../src/transport/script.ts';
import { decodeText, encodeText } from '../../src/values/bytes.ts';
import { openPool } from './connect.ts';

const source = join(packageRoot, 'src');
const files = readdirSync(source, { recursive: true, encoding: 'utf8' });
const read = (file) => readFileSync(join(source, file), 'utf8');
const found = (text, pattern) => [...text.matchAll(pattern)].map(([, ...groups]) => groups);
const libraries = files.filter((file) => file.endsWith('.sh'));
const functionsOf = (file) => found(read(file), /^(\w+)\(\)/gm).flat();
const SHELLS = [['dash'], ['bash', '--posix'], ['busybox', 'sh']];

describe('the libraries', () => {
  test('no two functions have one name', () => {
    const names = libraries.flatMap(functionsOf);
    expect(names.filter((name, index) => !name.startsWith('dc_') || names.indexOf(name) !== index)).toEqual([]);
  });

  test('each call names a function of its library', () => {
    const texts = files.filter((file) => file.endsWith('.ts')).map(read);
    const declared = (text) => found(text, /(\w+)(?:: ShellLibrary)? = new ShellLibrary\(\s*'([^']+)'/g);
    const everywhere = texts.flatMap(declared);
    const calls = texts.flatMap((text) =>
      found(text, /(\w+)\s*\.call\(\s*'(dc_\w+)'/g).map(([variable, name]) => {
        const named = (all) => all.filter(([other]) => other === variable);
        const own = named(declared(text));
        return { name, paths: (own.length > 0 ? own : named(everywhere)).map(([, path]) => path) };
      }),
    );
    expect(calls.length).toBeGreaterThan(5);
    expect(calls.filter(({ name, paths }) => !paths.flatMap(functionsOf).includes(name))).toEqual([]);
  });

  test.each(SHELLS)('%s reads each of them as it is sent, and runs nothing', async (shell, ...flags) => {
    const texts = await Promise.all(libraries.map((file) => new ShellLibrary(file).read()));
    const { status, stderr } = spawnSync(shell, [...flags, '-x'], { input: texts.join('\n'), encoding: 'utf8' });
    expect([status, stderr]).toEqual([0, '']);
  });
});

const special = fc.constantFrom(...Buffer.from('\'"\\$`!*~#=% \n\t;&|(){}-'));
const bytes = fc.array(fc.oneof(special, fc.integer({ min: 1, max: 255 }))).map((codes) => Buffer.from(codes));

test.each(SHELLS)('%s takes any bytes for one word, however deep in a script', (shell, ...flags) => {
  const words = fc.sample(bytes, { seed: 3, numRuns: 300 });
  const print = sh`printf '%s\0' ${words.map(decodeText)}`;
  const input = encodeText(inOrder([sh`eval ${print.code}`]).code);
  const printed = execFileSync(shell, flags, { input });
  expect(printed.toString('hex')).toBe(words.map((word) => `${word.toString('hex')}00`).join(''));
});

describe('in a kept shell', () => {
  const connection = openPool({}, afterAll).get({ kind: 'local', folder: tmpdir() });
  const lock = new ShellLibrary('transport/lock.sh');
  const run = (script) => connection.request({ script, wellBehaved: true });

  test('words arrive byte for byte', async () => {
    const arrives = async (word) => (await run(sh`printf %s ${decodeText(word)}`)).stdout.equals(word);
    await fc.assert(fc.asyncProperty(bytes, arrives), { seed: 4, numRuns: 50 });
  });

  test('a library stays defined, is sent again to a new shell, and is hidden from programs', async () => {
    const isDefined = sh`command -v dc_lock_words`;
    const use = lines([sh`false && ${lock.call('dc_lock_words')}`, isDefined]);
    expect([(await run(use)).status, (await run(isDefined)).status]).toEqual([0, 0]);
    expect((await run(sh`env | grep ^dc_ || exec sh -c ${isDefined.code}`)).stdout.toString()).toBe('');
    await connection.close();
    expect((await run(isDefined)).status).not.toBe(0);
    expect((await run(use)).status).toBe(0);
  });

  test('inOrder ends at the first step that fails', async () => {
    const { status, stdout } = await run(inOrder([sh`echo 1`, undefined, sh`(exit 4)`, sh`echo 2`]));
    expect([status, stdout.toString()]).toEqual([4, '1\n']);
  });

  test('a NUL is refused', () => {
    expect(() => sh`echo ${'a\0b'}`).toThrow('NUL');
  });
});
