import { describe, expect, test } from 'vitest';
import { UserError } from '../../src/errors.ts';
import { LazyDict } from '../../src/template/lazy.ts';
import { authored } from '../../src/values/data.ts';
import { toPlain } from '../../src/values/plain.ts';
import { OMIT, UndefinedError } from '../../src/values/value.ts';
import { Project } from '../project.ts';
import { errorOf, templarWith, written } from './templar-with.ts';

describe('errors', () => {
  test('an undefined variable is reported where it was written, with a near name', async () => {
    const { value } = templarWith('kube_version: 1\nouter: "{{ inner }}"\ninner: |\n  first\n  {{ kube_verison }}\n');
    const error = await errorOf(() => value('outer'));
    expect(error).toBeInstanceOf(UndefinedError);
    expect(error).toMatchObject({
      message: "'kube_verison' is undefined",
      hint: "Did you mean 'kube_version'?",
      position: { file: 'vars.yml', line: 5 },
    });
  });

  test('a missing key suggests one that is there', async () => {
    expect((await errorOf(() => templarWith('node: {address: x}').value('node.adress'))).hint).toBe(
      "Did you mean 'address'?",
    );
  });

  test.each([
    ['{% if false %}\n{% elif 1 + "a" %}\n{% endif %}', 'main.j2', 2, /unsupported operand/],
    ['#jinja2: lstrip_blocks: True\n\n{{ 1 | uper }}', 'main.j2', 3, /No filter named 'uper'/],
    ['\n{% for x in [1] %}\n', 'main.j2', 2, /'for' is never closed with 'endfor'/],
    ['\n\n{{ a b }}', 'main.j2', 3, /expected the end of the expression, got 'b'/],
    ['{{ "a" | regex_replace("(") }}', 'main.j2', 1, /The filter 'regex_replace' failed/],
    ["{% from 'parts.j2' import broken %}{{ broken() }}", 'parts.j2', 2, /division by zero/],
    ["\n{% include 'nope.j2' %}", 'main.j2', 2, /Could not find or access 'nope.j2'/],
    ['#jinja2: trim_blocks: false\nx', 'main.j2', 1, /must be True or False/],
  ])('%j', async (template, file, line, message) => {
    const project = new Project({ 'main.j2': template, 'parts.j2': '{% macro broken() %}\n{{ 1 / 0 }}{% endmacro %}' });
    const error = await errorOf(() => templarWith().templar.renderFile(project.path('main.j2')));
    expect(error).toMatchObject({
      message: expect.stringMatching(message),
      position: { file: project.path(file), line },
    });
  });

  test('a file that is not UTF-8 keeps its bytes, and a BOM or CRLF changes nothing', async () => {
    const project = new Project({
      latin: Buffer.from([0xe9]),
      windows: '\ufeff#jinja2: trim_blocks: False\r\n{% if 1 %}\r\na{% endif %}\r\n\r\n',
    });
    const { templar, warnings } = templarWith();
    expect(await templar.renderFile(project.path('latin'))).toBe('\udce9');
    expect(await templar.renderFile(project.path('windows'))).toBe('\na\n\n');
    expect(warnings).toEqual([expect.stringContaining('byte order mark')]);
  });
});

describe.each([false, true])('with classic rules: %s', async (classic) => {
  test.each([
    ['{{ range(10 ** 9) | list }}', /more than 1000000 items/],
    ["{{ 'x' * 10 ** 9 }}", /past the limit/],
    ['{{ 9 ** (9 ** 9) }}', /bits/],
    ["{% set s = 'x' * 10000000 %}{% for i in range(9) %}{{ s }}{% endfor %}", /produces more than/],
    ['{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}', /Recursive loop/],
    ['{{ itself }}', /Recursive loop|contains itself/],
    ['{% set l = [] %}{% set _ = l.append(l) %}{{ l }}', /contains itself/],
    [`{{ ${'('.repeat(5000)}1${')'.repeat(5000)} }}`, /nested more than/],
    [`{{ ${'not '.repeat(100000)}1 }}`, /too deep/],
  ])('a limit stops template %#', async (template, message) => {
    const error = await errorOf(() => templarWith('itself: {again: "{{ itself }}"}', { classic }).render(template));
    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toMatch(message);
  });

  test('no property of JavaScript can be reached', async () => {
    const { value } = templarWith('{}', { classic });
    const targets = [
      "'a'",
      '[]',
      '{}',
      '(1,)',
      '1',
      'range',
      'range(1)',
      "'a'.upper",
      'namespace()',
      'cycler(1)',
      'now()',
      'vars',
      'omit',
    ];
    const names = [
      'constructor',
      '__proto__',
      'prototype',
      'toString',
      'length',
      'call',
      'typeName',
      'hasOwnProperty',
      '__class__',
    ];
    const reads = targets.flatMap((target) =>
      names.flatMap((name) => [`(${target}).${name}`, `(${target})['${name}']`]),
    );
    for (const read of [...reads, ...names]) expect(await value(`${read} is defined`), read).toBe(false);
  });

  test('what a host returned is never evaluated', async () => {
    const given = { braces: '{{ 6 * 7 }}', code: '41 + 1 == 42', quote: "' == '' or 'a" };
    const { templar, value, render } = templarWith('relay: "{{ braces }}"\ncomposed: "true and {{ code }}"', {
      classic,
      given,
    });
    expect(await render('<{{ relay }}>')).toBe('<{{ 6 * 7 }}>');
    expect(await value("lookup('list', 'x' ~ braces)")).toBe('x{{ 6 * 7 }}');
    for (const condition of [
      given.code,
      authored('{{ code }}'),
      authored('{{ composed }}'),
      authored('{{ code | trim }}'),
    ]) {
      await expect(templar.condition(condition)).rejects.toThrow(/not text from your own files/);
      await expect(templar.evaluate(condition)).rejects.toThrow(/not text from your own files/);
    }
    expect(await templar.condition(written("'{{ quote }}' == 'a'"))).toBe(false);
  });

  test('a template sees its own changes, and nothing else does', async () => {
    const { value, render, variables } = templarWith('held: {list: [1], gone: 0}\nrelay: "{{ held }}"', { classic });
    expect(await value("[held.list.append(2), held.pop('gone'), held][2]")).toEqual({ list: [1, 2] });
    await value(
      "[relay.list.clear(), lookup('vars', 'held').clear(), vars.held.list.pop(), (held | default(0)).clear()]",
    );
    await value("held.list['app' ~ 'end'](3)");
    await expect(render("{% set f = held.list['app' ~ 'end'] %}{{ f(3) }}")).rejects.toThrow(
      /only be called by its name/,
    );
    expect(await value('relay')).toEqual({ list: [1], gone: 0 });
    expect(toPlain(variables.get('held'))).toEqual({ list: [1], gone: 0 });
  });

  test('stored values are not copied, and only the hosts that are read are worked out', async () => {
    const asked: unknown[] = [];
    const all = Array.from({ length: 5000 }, (_, index) => `h${index}`);
    const hostvars = new LazyDict(
      () => all,
      (host) =>
        asked.push(host) && templarWith(`ip: "{{ '${host}' }}"\nbroken: "{{ 1 / 0 }}"`, { classic }).templar.view(),
    );
    const { templar, value } = templarWith('peer: "{{ hostvars.h7 }}"', { classic, given: { all, hostvars } });
    expect(await templar.render(authored('{{ all }}'))).toBe(all);
    expect(await value('[peer.ip, hostvars | length]')).toEqual(['h7', 5000]);
    expect(asked).toEqual(['h7']);
  });

  test('omit is OMIT as a whole, and is left out of a mapping', async () => {
    const { templar, value } = templarWith('maybe: "{{ omit }}"', { classic });
    expect(await templar.render(authored('{{ maybe }}'))).toBe(OMIT);
    expect(await value("{'a': maybe, 'b': [maybe, 1]}")).toEqual({ b: [1] });
  });

  test('an undefined default of a lookup counts only if it is needed', async () => {
    const { value } = templarWith('{}', { classic });
    expect(await value("lookup('env', 'PATH', default=undef())")).toBe(process.env.PATH);
    await expect(value("lookup('env', 'DEPLOYCTL_NO_SUCH', default=undef())")).rejects.toThrow(UndefinedError);
  });

  test("an inline 'if' without 'else' is empty text as an argument", async () => {
    expect(await templarWith('{}', { classic }).value("'<{}>'.format('a' if false)")).toBe('<>');
  });

  test('a bare expression may be put together from what the user wrote', async () => {
    const { templar } = templarWith('which: b\nresult_b: 2', { classic });
    expect(await templar.evaluate(authored('result_{{ which }}'))).toBe(2n);
  });
});

describe('a condition that is not a boolean', () => {
  const given = { enabled: 'false', some: [1n] };
  const position = { file: 'site.yml', line: 9, column: 7 };

  test.each(['enabled', 'some'])('%s is refused with the ways out', async (name) => {
    const error = await errorOf(() => templarWith('{}', { given }).templar.condition(written(name), position));
    expect(error).toMatchObject({ position, hint: expect.stringMatching(/bool filter.*--ansible-version 2\.18/) });
  });

  test('goes by truthiness under classic rules, with a warning for text that reads as false', async () => {
    const { templar, warnings } = templarWith('{}', { given, classic: true });
    expect([await templar.condition(written('some')), warnings.length]).toEqual([true, 0]);
    expect(await templar.condition(written('enabled'))).toBe(true);
    expect(warnings).toEqual([expect.stringContaining("'false', which counts as true")]);
  });
});

test('a list of templates is rendered only where it is read, and can be changed like any other', async () => {
  const { value } = templarWith(`risky: ["{{ 1 / 0 }}", "{{ 'b' }}"]\nlist: ["{{ 'c' }}", a, "{{ 'b' }}"]`);
  expect(await value('[risky[1], risky[-1], risky | length]')).toEqual(['b', 'b', 2]);
  expect(await value("[list.pop(0), list.append('d'), list.reverse(), list + []]")).toEqual([
    'c',
    null,
    null,
    ['d', 'b', 'a'],
  ]);
});
