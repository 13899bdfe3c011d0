import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ParseError } from '../../src/errors.ts';
import { dumpYaml } from '../../src/formats/yaml-dump.ts';
import { loadYaml, parseYaml, parseYamlDocuments } from '../../src/formats/yaml-load.ts';
import { EncryptedText, positionOf, TemplateText } from '../../src/values/data.ts';
import { repr } from '../../src/values/python.ts';
import { errorOf } from '../template/templar-with.ts';
import { anyValue, awkwardText, SEEDED } from '../values/arbitraries.ts';

const load = (text) => loadYaml(text, 'vars.yml');

describe('loading', () => {
  test.each([
    ['', 'None'],
    ['# only a comment\n', 'None'],
    ['\uFEFFa: |\r\n  x\r\n  y\r\nb: no\r\n', "{'a': 'x\\ny\\n', 'b': False}"],
    ['a: |\n  x', "{'a': 'x'}"],
    ['a: |\n  x\n  ', "{'a': 'x\\n'}"],
    ['[y, e1000, ., 0644, 1e3, 1.0e+3, 1:30]', "['y', 'e1000', '.', 420, '1e3', 1000.0, 90]"],
    ['{"a": 1e3,\n\t"b": "\\ud83d\\ude00"}', "{'a': 1000.0, 'b': '😀'}"],
    ['a:\n  b: [1,\n2]\n  c: "x\ny"\n  d: 1', "{'a': {'b': [1, 2], 'c': 'x y', 'd': 1}}"],
    ['- &a {x: 1, y: 1}\n- {z: 3, y: 2, <<: *a}', "[{'x': 1, 'y': 1}, {'x': 1, 'y': 2, 'z': 3}]"],
    ['__proto__: 1', "{'__proto__': 1}"],
    ['a: 2024-02-29', "{'a': datetime.date(2024, 2, 29)}"],
  ])('%j', (text, expected) => {
    expect(repr(load(text))).toBe(expected);
  });

  test('a key that is set twice keeps its last value, with a warning', () => {
    const lines = [];
    const data = loadYaml('a: 1\nb: 2\na: 3\n', 'vars.yml', (_, position) => lines.push(position.line));
    expect(repr(data)).toBe("{'a': 3, 'b': 2}");
    expect(lines).toEqual([3]);
  });

  test('entries and templates know their lines', () => {
    const data = load('base: &base\n  x: 1\nlist:\n  - a\n  - |\n    {{ b }}\nmerged:\n  <<: *base\n');
    expect(positionOf(data, 'list')).toEqual({ file: 'vars.yml', line: 3, column: 1 });
    expect(positionOf(data.get('list'), 1).line).toBe(5);
    expect(data.get('list')[1].position).toMatchObject({ line: 6, column: 5 });
    expect(positionOf(data.get('merged'), 'x').line).toBe(2);
    expect(load('{\n "a": 1,\n "b": "{{ c }}"}').get('b').position.line).toBe(3);
  });

  test('only the text of a file that is not marked unsafe is a template', () => {
    const data = load('a: &a "{{ x }}"\nb: !unsafe ["{{ x }}", *a]\nc: !vault |\n  secret\n');
    expect(data.get('a')).toBeInstanceOf(TemplateText);
    expect(data.get('b')).toEqual(['{{ x }}', '{{ x }}']);
    expect(data.get('c')).toBeInstanceOf(EncryptedText);
    expect(parseYamlDocuments('"{{ x }}"\n---\n')).toEqual(['{{ x }}', null]);
    expect(() => parseYaml('!vault x')).toThrow(ParseError);
  });
});

describe('errors', () => {
  const laughs = Array.from({ length: 12 }, (_, level) => `- &a${level + 1} [${Array(9).fill(`*a${level}`)}]`);

  test.each([
    ['a: 1\nb: {{ x }}\n', 2, /starts with a template/],
    ['a: {{ x }}/y\n', 1, /starts with a template/],
    ['a:\n\tb: 1\n', 2, /spaces/],
    ['a: echo x: y\n', 1, /colon and a space/],
    ['a: "x" and "y"\n', 1, /must end with it/],
    ["a: 1\nb: 'open\nc: 1\nd: 2\n", 2, /Close the quote/],
    ['a: 1\n<<<<<<< HEAD\nb: 2\n', 2, /merge conflict/],
    ['a: 1\n---\nb: 2\n', 2, /second document/],
    ['a: [x]: 1\n', 1, /no key/],
    ['a: 2020-13-01\n', 1, /no such date/],
    ['a\0:\0', 1, /UTF-8/],
    ['a: &x [*x]\n', 1, /alias/],
    [['- &a0 x', ...laughs].join('\n'), 8, /aliases stand for over/],
    ['['.repeat(100_000), 1, /nests deeper/],
    ['- '.repeat(100_000), 1, /nests deeper/],
    ['\n'.repeat(5_000_001), 5_000_002, /too large.*Split it/],
    [`[${'0,'.repeat(3_000_000)}0]`, 1, /JSON is too large.*Split it/],
  ])('case %#', async (text, line, explanation) => {
    const error = await errorOf(() => load(text));
    expect(error).toBeInstanceOf(ParseError);
    expect(error.position).toMatchObject({ file: 'vars.yml', line });
    expect(`${error.message} ${error.hint}`).toMatch(explanation);
  });

  test('a long text is one value, however many lines it has', () => {
    const lines = `  ${'x'.repeat(76)}\n`.repeat(80_000);
    expect(load(`bundle: |\n${lines}`).get('bundle')).toHaveLength(77 * 80_000);
  });

  test('any text is either read or refused with a position', () => {
    const isHandled = (text) => {
      try {
        return load(text) !== undefined;
      } catch (error) {
        return error instanceof ParseError && error.position.line >= 1;
      }
    };
    fc.assert(fc.property(awkwardText, isHandled), SEEDED);
  });
});

test('what is dumped loads as the same value, in every layout', () => {
  const layout = fc.record({
    indent: fc.integer({ min: 2, max: 5 }),
    width: fc.constantFrom(12, 80),
    flowStyle: fc.constantFrom(null, false, true),
    allowUnicode: fc.boolean(),
  });
  fc.assert(
    fc.property(anyValue, layout, (value, options) => {
      expect(repr(parseYaml(dumpYaml(value, { ...options, sortKeys: false })))).toBe(repr(value));
    }),
    SEEDED,
  );
});
