import { describe, expect, test } from 'vitest';
import { encryptVault, Vault } from '../../src/formats/vault.ts';
import { authored } from '../../src/values/data.ts';
import { originOf, SECRET } from '../../src/values/origin.ts';
import { dictFromPlain } from '../../src/values/plain.ts';
import { UserFiles } from '../../src/vars/files.ts';
import { Project } from '../project.ts';
import { templarWith, written } from './templar-with.ts';

// The host returns the very text that the user wrote, so only its origin can tell the two apart.
const given = { said: '1 == 1', reply: dictFromPlain({ lines: ['1 == 1'], '1 == 1': 1 }), which: 'k' };
const VARIABLES = `
  own: 1 == 1
  relay: "{{ own }}"
  list: [1 == 1]
  table: {k: 1 == 1}
  mixed: {own: "{{ own }}", said: "{{ said }}"}
  unsafe: &unsafe !unsafe 1 == 1
  aliased: [*unsafe]
  merged: {<<: {a: 1 == 1, b: !unsafe 1 == 1}}`;

describe.each([false, true])('with classic rules: %s', (classic) => {
  const holds = (template: string) => templarWith(VARIABLES, { classic, given }).templar.condition(written(template));

  test.each([
    'relay',
    'table[which]',
    'table.get(which)',
    'mixed.own',
    'merged.a',
    'vars.own',
    "lookup('vars', 'own')",
    'nothing | default(own)',
    'own if said else said',
    'own | string',
    '(list + reply.lines)[0]',
    '(list + list) | unique | first',
    '(table | dict2items)[0].value',
    "[table] | selectattr('k', 'eq', said) | map(attribute='k') | first",
    "query('items', [said, own]) | last",
    'which | extract(table)',
  ])("the user's text stays an expression through %s", async (expression) => {
    expect(await holds(`{{ ${expression} }}`)).toBe(true);
  });

  test.each([
    '{{ said }}',
    '{{ unsafe }}',
    '{{ aliased[0] }}',
    '{{ merged.b }}',
    '{{ mixed.said }}',
    '{{ said | default(own) }}',
    '{{ (list + reply.lines)[1] }}',
    '{{ [own, said] | reverse | list | first }}',
    '{{ (mixed | dict2items)[1].value }}',
    "{{ (table | combine({'k': said})).k }}",
    '{{ {said: own} | first }}',
    '{{ reply | last }}',
    "{{ own ~ ' and ' ~ said }}",
    '{{ own.replace(own, said) }}',
    "{{ [{}] | map(attribute='k', default=said) | first }}",
    "{{ lookup('pipe', 'echo 1 == 1') }}",
    '{% set _ = list.insert(0, said) %}{{ list[0] }}',
    '{% set l = [said, own] %}{% set _ = l.reverse() %}{{ l[1] }}',
    '{% set l = [[own]] | list %}{% set _ = l[0].append(said) %}{{ l | flatten | last }}',
    '{% set _ = table.update(k=said) %}{{ table.k }}',
    '{% set ns = namespace(a=own) %}{% set ns.a = said %}{{ ns.a }}',
    '{% macro m(a) %}{{ a }}{% endmacro %}{{ m(said) }}',
    '{% for a in reply.lines %}{{ a }}{% endfor %}',
  ])("a host's text is no expression in %s", async (template) => {
    await expect(holds(template)).rejects.toThrow(/not text from your own files/);
  });

  test.each(["{{ own ~ ' and true' }}", '{{ own | trim }}', "{{ '1 == 1' }}"])(
    'what is composed, as in %s, is a condition only under classic rules',
    async (template) => {
      expect(await holds(template).catch(() => false)).toBe(classic);
    },
  );

  const isSecret = async (template: string) => {
    const variables = 'token: !vault word\nopen: word\ndb: {user: word, password: !vault word}';
    return Boolean(originOf(await templarWith(variables, { classic }).templar.trace(authored(template))) & SECRET);
  };

  test.each([
    ['{{ token | b64encode }}', true],
    ['a {{ token[:2].upper() }} b', true],
    ["{{ 'x' ~ db.password | hash }}", true],
    ['={{ db | to_json }}', true],
    ['{{ [db] | list | to_yaml }}', true],
    ["{{ token.split('o') | map('upper') | join }}", true],
    ['{% set l = [] %}{% set _ = l.append(token) %}{{ l | join }}', true],
    ["{{ lookup('password', '/dev/null') }}", true],
    ['{% for a in [token, open] %}{{ loop.previtem if loop.last }}{% endfor %}', true],
    ['{% for a in [token, open] %}{{ loop.index }}{% endfor %}', false],
    ['{{ open | b64encode }}', false],
    ['{{ db.user }}', false],
    ['{{ open if token else token }}', false],
  ])('%s is secret: %s', async (template, expected) => {
    expect(await isSecret(template)).toBe(expected);
  });
});

test('what is read from a vault file is secret', async () => {
  const secret = { id: 'default', password: Buffer.from('password') };
  const project = new Project({ 'vault.yml': await encryptVault(Buffer.from('db: {pin: 1234}'), secret) });
  const files = new UserFiles(new Vault([secret]), () => {});
  const { templar } = templarWith('{}', {
    given: { loaded: await files.loadVariables(project.path('vault.yml')) },
    folders: [project.folder],
    readFile: (path) => files.read(path),
  });
  for (const expression of ['loaded.db.pin + 1', "lookup('file', 'vault.yml')", "lookup('template', 'vault.yml')"])
    expect(originOf(await templar.trace(authored(`{{ ${expression} }}`))) & SECRET, expression).toBe(SECRET);
});

test('under classic rules, text stays text by where it came from, and not by what was rendered before', async () => {
  const { value } = templarWith('json: "{{ [1] | to_json }}"\nrelay: "{{ json }}"', {
    classic: true,
    given: { same: '[1]' },
  });
  expect([await value('relay'), await value('same'), await value('json | trim')]).toEqual(['[1]', [1], [1]]);
});
