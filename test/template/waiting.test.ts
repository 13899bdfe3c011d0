import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { UserError } from '../../src/errors.ts';
import type { Lookup, TemplateFunction } from '../../src/template/contract.ts';
import { authored } from '../../src/values/data.ts';
import { str } from '../../src/values/python.ts';
import type { Value } from '../../src/values/value.ts';
import { Project } from '../project.ts';
import { templarWith } from './templar-with.ts';

/** With a lookup `slow` that counts its calls, and a filter `ask` that reads a variable while it is waited for. */
function withSlowLookup(yaml: string, options: Parameters<typeof templarWith>[1] = {}) {
  const calls: Value[] = [];
  const slow: Lookup = ([term = null], _, context) =>
    context.wait(async ({ signal }) => {
      const count = calls.push(term);
      await nextTurn(undefined, { signal });
      if (term === 'bad') throw new UserError('it is bad');
      return [`${str(term)}${count}`];
    });
  const ask: TemplateFunction = (name, _positional, _named, context) =>
    context.wait(({ evaluate }) => evaluate(() => context.variable(str(name)) ?? null));
  const plugin = {
    lookup: (name: string) => (name === 'slow' ? slow : undefined),
    filter: (name: string) => (name === 'ask' ? ask : undefined),
  };
  return { calls, ...templarWith(yaml, { plugins: [plugin], ...options }) };
}

describe.each([false, true])('a template that waits, with classic rules: %s', (classic) => {
  const VARIABLES = `
    x: "{{ lookup('slow', 'v') }}"
    y: "{{ lookup('slow', 'v') }}"
    held: [1]
    nested: {a: ["{{ lookup('slow', 'n') }}"]}
    itself: {a: "{{ lookup('slow', 'i') }}", b: "{{ itself.b }}"}
    asking: "{{ 'asking' | ask }}"`;
  const open = () => withSlowLookup(VARIABLES, { classic });

  test.each([
    ["{{ lookup('slow', 'a') }} {{ lookup('slow', 'a') }}", 'a1 a2', 2],
    ['{{ x }} {{ y }} {{ x }} {{ nested.a[0] }} {{ nested.a | first }}', 'v1 v2 v1 n3 n3', 3],
    ["={{ [held | length, held.append(2), lookup('slow', 'a'), held] }}", "=[1, None, 'a1', [1, 2]]", 1],
    ["{% if held %}{% set _ = held.pop() %}={{ lookup('slow', 'a') }}{% else %}no{% endif %}", '=a1', 1],
    ["{{ held and (held.pop() ~ lookup('slow', 'a')) }}", '1a1', 1],
    [
      "{% set ns = namespace(n=0) %}{% for i in 'ab' %}{% set ns.n = ns.n + 1 %}{{ lookup('slow', i) }}{% endfor %}{{ ns.n }}",
      'a1b22',
      2,
    ],
    [
      "{% set c = cycler('p', 'q') %}{% macro m(a=c.next()) %}{{ lookup('slow', a) }}{% endmacro %}{{ m() ~ m() }}",
      'p1q2',
      2,
    ],
    ["{{ lookup('slow', 'bad', errors='ignore') is none }} {{ lookup('slow', 'a') | default('lost') }}", 'True a2', 2],
    ["{{ ['x', 'y', 'x'] | map('ask') | join(' ') }}", 'v1 v2 v1', 2],
    ["{% for i in held %}{{ lookup('slow', i) }} {{ held.append(2) or '' if i < 2 }}{% endfor %}", '11 22 ', 2],
    ["{{ nested | json_query('a[0]') }}", 'n1', 1],
  ])('%s', async (template, expected, count) => {
    const { render, calls } = open();
    expect(await render(template)).toBe(expected);
    expect(calls).toHaveLength(count);
  });

  test('chance and the clock are asked once', async () => {
    const { render, calls } = open();
    const text = await render("{% set r = (10 ** 12) | random ~ now() %}{{ lookup('slow', r) }}={{ r }}");
    expect(text).toBe(`${calls[0]}1=${calls[0]}`);
  });

  test('a warning is given once, and a failure is blamed once', async () => {
    const { value, warnings } = open();
    await value("[lookup('pipe', 'true', 'true', odd=1), lookup('slow', 'bad', errors='warn'), x]");
    expect(warnings).toEqual([expect.stringContaining("'odd'"), "The lookup 'slow' failed: it is bad"]);
  });

  test('renders that run at once share a variable, but not their own lookups', async () => {
    const { render, calls } = open();
    const texts = await Promise.all([1, 2].map(() => render("{{ x }} {{ lookup('slow', 'own') }}")));
    expect([texts.toSorted(), calls.length]).toEqual([['v1 own2', 'v1 own3'], 3]);
  });

  test("one render's timeout does not fail another that waits for the same variable", async () => {
    const { templar, value } = open();
    const timeout = new AbortController();
    const [first, second] = [templar.with({ signal: timeout.signal }).variable('x'), value('x')];
    timeout.abort(new Error('too late'));
    await expect(first).rejects.toThrow('too late');
    expect(await second).toBe('v2');
  });

  test.each(['itself', 'asking'])('the variable %s, which needs itself, is refused', async (name) => {
    await expect(open().value(name)).rejects.toThrow(/Recursive loop/);
  });

  test('a long loop goes on where it was', async () => {
    const { render, variables } = open();
    const reads = vi.spyOn(variables, 'get');
    await render("{% for i in range(300) %}{{ absent | default('') }}{{ lookup('slow', i) }}{% endfor %}");
    expect(reads.mock.calls.filter(([name]) => name === 'absent').length).toBeLessThan(400);
  });

  test.each(["lookup('slow', 'a', errors='ignore') | default(1)", 'x', 'now()', '9 | random', "'/' is exists"])(
    'a watcher can forbid %s',
    async (expression) => {
      const { templar, calls } = open();
      const onAccess = () => {
        throw new UserError('not now');
      };
      await expect(templar.with({ onAccess }).render(authored(`{{ ${expression} }}`))).rejects.toThrow(/^not now$/);
      expect(calls).toEqual([]);
    },
  );
});

describe('a signal', () => {
  test.each([
    '{% for a in range(1000000) %}{% for b in range(1000000) %}{{ (9 ** 99999) % 2 }}{% endfor %}{% endfor %}',
    '{% macro m(n) %}{% if n %}{{ m(n - 1) }}{{ m(n - 1) }}{% endif %}{% endmacro %}{{ m(60) }}',
    "{{ range(1000000) | map('string') | map('center', 900) | map('hash') | select('none') }}",
    "{{ ('a' * 60 ~ '!') is match('(a+)+$') }}",
    "{{ ('a' * 5000) | regex_replace('a*a*a*a*a*b', '') }}",
    "{{ 'x' | password_hash('bcrypt', rounds=31) }}",
  ])('stops %s, while other templates go on', async (template) => {
    const { templar, value } = templarWith();
    const timeout = new AbortController();
    const runaway = templar.with({ signal: timeout.signal }).render(authored(template));
    expect(await value("lookup('pipe', 'echo meanwhile')")).toBe('meanwhile');
    timeout.abort(new Error('too late'));
    await expect(runaway).rejects.toThrow('too late');
  });

  test('kills a command and what it has started', async () => {
    const project = new Project();
    const { templar } = templarWith('{}', { folders: [project.folder] });
    const timeout = new AbortController();
    const lookup = authored("{{ lookup('pipe', 'sleep 600 & echo $! > draft; mv draft pid; wait') }}");
    const rendering = templar.with({ signal: timeout.signal }).render(lookup);
    await vi.waitUntil(() => existsSync(project.path('pid')), 60_000);
    timeout.abort(new Error('too late'));
    await expect(rendering).rejects.toThrow('too late');
    await vi.waitUntil(() => !existsSync(`/proc/${project.read('pid').trim()}/cwd`), 60_000);
  });
});

test('FIFOs that nobody writes to hold up only those who read them', async () => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f'];
  const project = new Project({ ordinary: 'at once' });
  execFileSync('mkfifo', names, { cwd: project.folder });
  const { value } = templarWith('{}', { folders: [project.folder] });
  const waiting = names.map((name) => value(`lookup('file', '${name}')`));
  expect(await value("lookup('file', 'ordinary')")).toBe('at once');
  for (const name of names) await writeFile(project.path(name), name);
  expect(await Promise.all(waiting)).toEqual(names);
});
