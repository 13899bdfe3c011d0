import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { evaluateSuspending } from '../../src/controller/suspension.ts';
import { Collections } from '../../src/playbook/collections.ts';
import { findAnsible } from '../../src/python/installation.ts';
import { PythonPlugins } from '../../src/python/plugins.ts';
import { LazyDict } from '../../src/template/lazy.ts';
import { authored } from '../../src/values/data.ts';
import { Project } from '../project.ts';
import { errorOf, templarWith } from '../template/templar-with.ts';

const FILTERS = `
import datetime, os, time
from ansible.utils.display import Display
def grumble(value):
    Display().warning("mind the gap")
    return value
def await_file(path):
    open(path + ".pid", "w").write(str(os.getpid()))
    while not os.path.exists(path):
        time.sleep(0.05)
    return "there"
def refuse(value):
    raise ValueError("not " + value)
class FilterModule:
    def filters(self):
        return {
            "same": lambda value: value,
            "types": lambda items: [next(t.__name__ for t in (bool, int, float, str, dict, datetime.date, object) if isinstance(i, t)) for i in items],
            "wrap": lambda text, left, right="": left + text + right,
            "pid": lambda _: os.getpid(),
            "crash": lambda _: os._exit(1),
            "grumble": grumble,
            "refuse": refuse,
            "await_file": await_file,
            "basename": lambda _: "the role's own",
        }
`;
const TESTS = `
class TestModule:
    def tests(self):
        return {"longer_than": lambda text, length: len(text) > length}
`;
const LOOKUP = `
from ansible.plugins.lookup import LookupBase
class LookupModule(LookupBase):
    def run(self, terms, variables=None, host=None):
        source = variables["hostvars"][host] if host else variables
        return [source.get(term, "absent") for term in terms]
`;
const RENDER = `
import os, ansible.template
from ansible.plugins.lookup import LookupBase
class LookupModule(LookupBase):
    def run(self, terms, variables=None):
        self._templar.available_variables = variables
        text = open(os.path.join(os.path.dirname(__file__), terms[0])).read()
        return [self._templar.template(getattr(ansible.template, "trust_as_template", str)(text))]
`;
const VARIABLES = `
port: 6443
url: "https://{{ 'h' | same }}:{{ port }}"
broken: "{{ never_set }}"
sample: [true, 9007199254740993, 2.0, "1", {1: one}, 2024-05-06]
`;

let open: () => ReturnType<typeof templarWith> & { plugins: PythonPlugins; heard: string[] };

beforeAll(async () => {
  const ansible = await findAnsible();
  const project = new Project({
    'roles/r/filter_plugins/mine.py': FILTERS,
    'lookup_plugins/render.py': RENDER,
    'text.j2': 'at {{ port }} in {{ hostvars.b.rack }}',
    'test_plugins/mine.py': TESTS,
    'lookup_plugins/peek.py': LOOKUP,
    'collections/ansible_collections/acme/infra/plugins/filter/several.py': FILTERS,
    'collections/ansible_collections/acme/infra/plugins/lookup/peek.py': LOOKUP,
  });
  const heard: string[] = [];
  const collections = new Collections(
    project.folder,
    { collectionsPath: [], collectionsScanSysPath: true },
    () => ansible,
  );
  const plugins = new PythonPlugins(
    collections,
    { filterPlugins: [], testPlugins: [], lookupPlugins: [] },
    ansible,
    (text) => heard.push(text),
  );
  for (const home of [project.folder, project.path('roles/r')]) plugins.addHome(home);
  const hostvars = new LazyDict(
    () => ['b'],
    () => templarWith('rack: "r{{ 1 + 1 }}"').templar.view(),
  );
  open = () => ({
    ...templarWith(VARIABLES, { plugins: [plugins], given: { hostvars, reply: '{{ 6 * 7 }}' } }),
    plugins,
    heard,
  });
});

describe('Python plugins', () => {
  test.each([
    ["'a' | wrap('<', right='>')", '<a>'],
    ["'a' | acme.infra.wrap('<')", '<a'],
    ["['a', 'b'] | map('wrap', '-')", ['-a', '-b']],
    ['sample | types', ['bool', 'int', 'float', 'str', 'dict', 'date']],
    ['sample | same == sample', true],
    ['sample | same | map("type_debug")', ['bool', 'int', 'float', 'str', 'dict', 'date']],
    ["['abc' is longer_than 2, 'a' is longer_than(2)]", [true, false]],
    ["query('peek', 'port', 'nope')", [6443, 'absent']],
    ["lookup('acme.infra.peek', 'rack', host='b')", 'r2'],
    ["lookup('render', '../text.j2')", 'at 6443 in r2'],
    [
      "lookup('community.general.cartesian', [1, 2], ['a'])",
      [
        [1, 'a'],
        [2, 'a'],
      ],
    ],
    ["{'a': 1} | community.general.dict_kv('k')", { k: { a: 1 } }],
    ["lookup('peek', 'url')", 'https://h:6443'],
    ["'/a/b' | basename", "the role's own"],
    ["'/a/b' | ansible.builtin.basename", 'b'],
    ["('x' * 300000) | same | length", 300000],
    ["[reply | same, lookup('peek', 'reply')]", ['{{ 6 * 7 }}', '{{ 6 * 7 }}']],
  ])('%s', async (expression, expected) => {
    expect(await open().value(expression)).toEqual(expected);
  });

  test('one process serves call after call', async () => {
    expect(await open().value('1 | pid')).toBe(await open().value('2 | pid'));
  });

  test('a name can be asked for', async () => {
    const { plugins } = open();
    const names = ['wrap', 'acme.infra.wrap', 'acme.infra.nope', 'not.installed.wrap', 'nope', 'a }}{{ b'];
    expect(await evaluateSuspending(() => names.filter((name) => plugins.exists('filter', name)))).toEqual([
      'wrap',
      'acme.infra.wrap',
    ]);
  });

  test('warnings and failures are passed on', async () => {
    const { value, heard } = open();
    expect(await value('1 | grumble')).toBe(1);
    expect(heard).toContain('mind the gap');
    expect(await errorOf(() => value("'this' | refuse"))).toMatchObject({
      message: expect.stringMatching(/refuse.*not this/s),
      position: { file: 'site.yml' },
    });
    await expect(value("lookup('peek', 'broken')")).rejects.toThrow(/never_set/);
  });

  test('a call that waits holds up neither the event loop nor another call', async () => {
    const path = new Project().path('go');
    const waiting = open().value(`'${path}' | await_file`);
    await expect.poll(() => existsSync(`${path}.pid`), { timeout: 60_000 }).toBe(true);
    expect(await open().value('1 | same')).toBe(1);
    writeFileSync(path, '');
    expect(await waiting).toBe('there');
  });

  test('a call that is given up ends its process', async () => {
    const path = new Project().path('never');
    const timeout = new AbortController();
    const waiting = open()
      .templar.with({ signal: timeout.signal })
      .render(authored(`{{ '${path}' | await_file }}`));
    await expect
      .poll(() => existsSync(`${path}.pid`) && readFileSync(`${path}.pid`, 'utf8'), { timeout: 60_000 })
      .toBeTruthy();
    timeout.abort(new Error('too late'));
    await expect(waiting).rejects.toThrow('too late');
    await expect
      .poll(() => existsSync(`/proc/${readFileSync(`${path}.pid`, 'utf8')}`), { timeout: 60_000 })
      .toBe(false);
  });

  test('many hosts whose plugins need other plugins all finish', async () => {
    const urls = await Promise.all(Array.from({ length: 40 }, () => open().value("lookup('peek', 'url')")));
    expect(new Set(urls)).toEqual(new Set(['https://h:6443']));
  });

  test('a crash fails only its own call', async () => {
    await expect(open().value('1 | crash')).rejects.toThrow(/Python process that runs plugins .* has ended/);
    expect(await open().value('1 | same')).toBe(1);
  });
});
