import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../src/errors.ts';
import { TemplateCache } from '../../src/template/cache.ts';
import { inspectTemplate } from '../../src/template/inspect.ts';
import { repr } from '../../src/values/python.ts';
import { generate } from './jinja/generate.ts';
import { templarWith } from './templar-with.ts';

const SEED = { seed: 20, numRuns: 1500 };
const extensions = ['jinja2.ext.do', 'jinja2.ext.loopcontrols'];
const PIECES = [
  ...'{{ }} {% %} {# #} {%- -%} ( ) [ ] { } , : . | ~ = == * ** - \' " \\ 1 1.5 a b "s" #jinja2:'.split(' '),
  ...'if else elif endif for in endfor set endset is not and macro endmacro call endcall filter endfilter'.split(' '),
  ...'raw endraw with endwith block endblock import from as include extends context do break recursive'.split(' '),
  '\n',
];
const soup = fc.array(fc.constantFrom(...PIECES), { maxLength: 9 }).map((pieces) => pieces.join(' '));

/** Whatever the text, the outcome is a value or an error for the user that has a place. */
async function survives(text: string) {
  try {
    await templarWith('a: [1]', { extensions }).render(text);
  } catch (error) {
    if (!(error instanceof UserError) || !error.position) throw error;
  }
}

const renderFile = (text: string) =>
  templarWith('{}', { readFile: async () => Buffer.from(text) }).templar.renderFile('t.j2');

test('any run of tokens is read or refused', async () => {
  const tag = fc.constantFrom('{{', '{%', ...PIECES.filter((piece) => /^\w\w/.test(piece)).map((word) => `{% ${word}`));
  await fc.assert(fc.asyncProperty(soup, survives), SEED);
  await fc.assert(
    fc.asyncProperty(tag, soup, soup, (opening, inside, after) =>
      survives(`${opening} ${inside} ${opening === '{{' ? '}}' : '%}'}${after}`),
    ),
    { ...SEED, numRuns: 5000 },
  );
});

test('a valid template with a piece cut out is read or refused', async () => {
  const templates = fc.constantFrom(...generate(3, 200).map(({ template }) => template));
  const damage = (text: string, at: number, length: number) =>
    text.slice(0, at % text.length) + text.slice((at % text.length) + length);
  await fc.assert(
    fc.asyncProperty(templates, fc.nat(), fc.nat(12), (text, at, length) => survives(damage(text, at, length))),
    SEED,
  );
});

test('text inside raw comes out as it went in', async () => {
  const inner = soup.filter((text) => !text.includes('endraw'));
  await fc.assert(
    fc.asyncProperty(inner, async (text) => (await renderFile(`<{% raw %}${text}{% endraw %}>`)) === `<${text}>`),
    SEED,
  );
});

test('any text, written as a literal, is read back', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.string({ unit: 'binary' }),
      async (text) => (await renderFile(`<{{ ${repr(text)} }}>`)) === `<${text}>`,
    ),
    SEED,
  );
});

const named = (text: string, options = {}) =>
  inspectTemplate(text, { environment: { extensions, cache: new TemplateCache() }, ...options }).map(
    ({ kind, name, conditional }) => `${kind} ${name}${conditional ? '?' : ''}`,
  );

test.each([
  [
    "{{ a | map('b64encode') | selectattr('x', 'match', b) }}",
    ['filter selectattr', 'test match', 'filter map', 'filter b64encode', 'variable a', 'variable b'],
  ],
  [
    "{% for x in xs if x is odd %}{{ loop.index }}{{ q('env', x) }}{% endfor %}{{ x }}",
    ['variable xs', 'test odd', 'lookup env', 'variable x'],
  ],
  [
    '{% set a = a %}{% macro m(p, o=d) %}{{ p }}{{ o }}{{ a }}{% endmacro %}{{ m(omit) }}',
    ['variable a', 'variable d'],
  ],
  ["{% from 'm.j2' import f as g %}{{ g() | a.b.c if on }}", ['template m.j2', 'variable on?', 'filter a.b.c?']],
])('inspecting %s', (text, expected) => {
  expect(named(text)).toEqual(expected);
});

test('inspecting conditions and files', () => {
  expect(named('a is defined', { bare: true })).toEqual(['test defined', 'variable a']);
  expect(named('{{ a }} > 1', { bare: true })).toEqual(['variable a']);
  expect(named('<% a %>{{ b }}', { file: { variableStart: '<%', variableEnd: '%>' } })).toEqual(['variable a']);
  expect(() => named('a +', { bare: true })).toThrow(/Syntax error/);
});
