// What test/recorded/filters cannot hold: deliberate differences from Ansible, messages, and the controller's files.

import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { UserError } from '../../src/errors.ts';
import { VaultError } from '../../src/formats/vault.ts';
import { filterNames, findFilter } from '../../src/template/filters/index.ts';
import { testNames } from '../../src/template/tests/index.ts';
import { errorOf, templarWith } from './templar-with.ts';

test.each([
  ["'10.0.0.1/8' | ipaddr('prefix')", 8],
  ["'10.0.0.1/8' | ansible.netcommon.ipaddr('netmask')", '255.0.0.0'],
  ["'10.1.1.1' is ansible.utils.in_network '10.0.0.0/8'", true],
  ["'10.1.1.1' is ansible.utils.in_one_network ['10.0.0.0/8', '10.1.0.0/16']", false],
  ["'10.0.0.0/8' is ansible.utils.supernet_of '10.1.0.0/16'", true],
  ["[{'n': 2}, {'n': 1}] | json_query('sort_by(@, &n)[].n')", [1, 2]],
  ["[{'n': 2}, {'n': 1}] | json_query('sum([].n)') | type_debug", 'int'],
  ["['c', 'a'] | union(['b', 'a'])", ['c', 'a', 'b']],
  ["{'k': [1]} | json_query('{__proto__: k}') is mapping", true],
])('%s', async (expression, expected) => {
  expect(await templarWith().value(expression)).toEqual(expected);
});

test.each([
  ['[1] | sort(reversed=true)', /unexpected keyword argument 'reversed'.*Did you mean 'reverse'/],
  ["'10.0.0.1' | ipaddr('adress')", /Did you mean 'address'/],
  ["'v1.2' is version('1.2', '>')", /leading 'v'/],
  ['[1] | to_yaml(canonical=true)', /canonical is not supported/],
  ["'a' | b64encode('cp500')", /cp500' is not supported/],
  ["'é' | b64encode('ascii')", /cannot be written in ascii/],
  ['range(100) | permutations', /limit/],
  ['range(1000) | product(repeat=4)', /limit/],
  ["'a' | center(10 ** 12)", /limit/],
  ["'fd00::/64' | usable_range", /limit/],
])('%s is refused', async (expression, explanation) => {
  const error = await errorOf(() => templarWith().value(expression));
  expect(error).toBeInstanceOf(UserError);
  expect(`${error.message} ${error.hint}`).toMatch(explanation);
});

test('no filter or test crashes on a value of the wrong kind', async () => {
  const { value } = templarWith();
  const inputs = ['none', "''", "'a/1'", '-1', '1.5', '[]', '[[1], {}]', "{'a': none}"];
  const isDistinct = (name) => /^[a-z]/.test(name) && !/^ansible\.(builtin|legacy|netcommon)/.test(name);
  const calls = [
    ...filterNames()
      .filter((name) => isDistinct(name) && !/password_hash|vault|^ansible/.test(name))
      .map((name) => `| ${name}`),
    ...testNames()
      .filter(isDistinct)
      .map((name) => `is ${name}`),
  ];
  const expressions = calls.flatMap((call) =>
    inputs.flatMap((input) => ['', ...inputs].map((argument) => `(${input}) ${call}(${argument})`)),
  );
  const crashes: string[] = [];
  for (const expression of expressions) {
    await value(expression).catch((error) => {
      const isForUser = error instanceof UserError && !error.cause?.stack?.match(/^(Type|Range|Syntax)Error/);
      if (!isForUser) crashes.push(`${expression}: ${error}`);
    });
  }
  expect(crashes).toEqual([]);
}, 120_000);

test("short names that Ansible leaves free are left to users' plugins", () => {
  expect(findFilter('to_ini')).toBeUndefined();
  expect(findFilter('community.general.to_ini')).toBeDefined();
});

test('bool warns of a value that is not a boolean, and under classic rules passes none through', async () => {
  const current = templarWith();
  expect(await current.value("'maybe' | bool")).toBe(false);
  expect(current.warnings).toHaveLength(1);
  const classic = templarWith('{}', { classic: true });
  expect(await classic.value("['maybe' | bool, none | bool]")).toEqual([false, null]);
  expect(classic.warnings).toEqual([]);
});

test('under classic rules pprint sorts and wraps', async () => {
  const { render } = templarWith('{}', { classic: true });
  const word = 'x'.repeat(40);
  expect(await render(`={{ {'b': '${word}', 'a': ['${word}']} | pprint }}`)).toBe(
    `={'a': ['${word}'],\n 'b': '${word}'}`,
  );
});

test('vaulted values are known as such, and what unvault opens is a secret', async () => {
  const { value, secrets } = templarWith('token: !vault opened-token\nopen: plain');
  expect(await value('[token is vault_encrypted, open is vault_encrypted]')).toEqual([true, false]);
  expect(await value("'hidden' | vault('password') | unvault('password')")).toBe('hidden');
  expect(secrets).toContain('hidden');
});

test.each([false, true])('a value that cannot be decrypted is never passed over; classic: %s', async (classic) => {
  const ciphertext = await templarWith().value("'hidden' | vault('password')");
  const { value } = templarWith(`v: !vault ${JSON.stringify(ciphertext)}\nboth: {v: !vault x, open: 1}`, {
    classic,
    decrypt: () => Promise.reject(new VaultError('no password fits')),
  });
  expect(await value("[v | unvault('password'), v is vault_encrypted, both.open]")).toEqual(['hidden', true, 1]);
  const uses = `v; v ~ ''; v == 'x'; v | default('x'); v is defined; v is undefined; v is string; v | mandatory; both; vars
    1 if v else 2; [both] | map(attribute='v', default='x') | list; both | xmlattr; both | to_json; 'x' in [v]
    lookup('vars', 'v', default='x'); lookup('first_found', [v], skip=true); both.values() | select('defined') | list
    lookup('env', v, errors='ignore'); query('file', [v], errors='warn'); lookup('vars', 'v', errors='ignore')`;
  for (const use of uses.split(/;|\n/)) await expect(value(use), use).rejects.toThrow('no password fits');
});

test('default gives no empty value for an inline if that is false', async () => {
  const { value } = templarWith('{}');
  for (const use of ["('a' if false) | default(omit)", "('a' if false) | d('b')", "['a' if false] | map('d', 'b')"])
    await expect(value(use), use).rejects.toThrow("it has no 'else'");
  const replaced = "[('a' if false) | d('b', true), ('a' if false) | d(''), 'x' ~ ('a' if false) | d('b')]";
  expect(await value(replaced)).toEqual(['b', '', 'x']);
});

test('path filters and tests look at the controller', async () => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'filters-')));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, 'real'));
  for (const name of ['b.yml', 'a.yml', '.hidden.yml']) writeFileSync(join(folder, 'real', name), '');
  symlinkSync('real', join(folder, 'link'));
  symlinkSync('loop', join(folder, 'loop'));
  const { value } = templarWith('{}', { given: { folder } });
  expect(await value("(folder ~ '/r*/*.yml') | fileglob | map('basename')")).toEqual(['a.yml', 'b.yml']);
  expect(await value("(folder ~ '/link/not/there') | realpath")).toBe(join(folder, 'real/not/there'));
  expect(await value("(folder ~ '/link') is same_file(folder ~ '/real')")).toBe(true);
  expect(await value("[(folder ~ '/loop') is exists, (folder ~ '/loop') is link_exists]")).toEqual([false, true]);
});
