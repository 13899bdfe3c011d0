import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Limit } from '../../src/inventory/limit.ts';
import { positionOf, TemplateText } from '../../src/values/data.ts';
import { Project } from '../project.ts';
import { openInventory } from './open.ts';

describe('a broken inventory is an error with its line', () => {
  test.each([
    ['[web]\na\n[web:var]\n', 3, /no known kind/],
    ['[web servers]\na\n', 1, /not a valid section/],
    ['[web\na\n', 1, /not a valid section/],
    ['[web]\na\n[wbe:vars]\nx=1\n', 3, /'wbe' is used here/],
    ['[k8s:children]\nweb\n', 2, /'web' is used here/],
    ['[k8s:children]\na x=1\n', 2, /not the name of a group/],
    ['[a:children]\nb\n[b:children]\na\n', 4, /cannot be a child/],
    ['[web]\na note=two words\n', 2, /name=value/],
    ['[web]\na x="open\n', 2, /no closing quotation/],
    ['[web]\na\n[web:vars]\nx: 1\n', 4, /name=value/],
    ['[web]\na:\n', 2, /not a host name/],
    ['[web]\nn[1-3]\n', 2, /\[1-3\] is not valid/],
    ['[web]\nn[3:1]\n', 2, /ends before it begins/],
    ['[web]\nn[01:100]\n', 2, /same number of digits/],
    ['[web]\nn[1:3:0]\n', 2, /step of 0/],
    ['[web]\nn[1:3\n', 2, /do not pair up/],
    ['[web]\nn[0:999][0:999]\n', 2, /more than 100000 hosts/],
    ['[web]\n[web:vars]\nansible_group_priority=high\n', 3, /whole number/],
    ['all:\n  hosts:\n    - a\n', 2, /must be a mapping/],
    ['all:\n  hosts:\n    a\n    b\n', 2, /must be a mapping/],
    ['all:\n  hosts:\n    a: x=1\n', 3, /variables of the host 'a'/],
    ['all:\n  hosts:\n    10:\n', 3, /not text/],
    ['web: [a, b]\n', 1, /group 'web' must be a mapping/],
    ['all:\n  hosts:\n    a: {x: 1\n', 4, /./],
    ['- hosts: all\n', 1, /mapping of groups/],
  ])('%j', async (hosts, line, message) => {
    const error = await openInventory({ hosts }).catch((thrown) => thrown);
    expect(error.message).toMatch(message);
    expect(error.position).toMatchObject({ file: expect.stringMatching(/hosts$/), line });
  });
});

test('a source that does not exist is refused', async () => {
  await expect(openInventory({}, ['nowhere'])).rejects.toThrow(/does not exist/);
});

test('a BOM and CRLF change nothing', async () => {
  const { inventory, variables } = await openInventory({ hosts: '\uFEFF[web]\r\na x=1\r\n\r\n[web:vars]\r\ny=z\r\n' });
  expect(inventory.match('web')).toEqual(['a']);
  expect(await variables('a')).toMatchObject({ x: 1n, y: 'z' });
});

test('each layer knows the line of each variable', async () => {
  const { inventory } = await openInventory({
    hosts: '[web]\na x=1\n[web:vars]\nansible_group_priority=2\nx=2\n',
    'group_vars/web.yml': '\n\nx: 3\n',
  });
  const layers = (await inventory.loadLayers('a', [])).filter(({ values }) => values.has('x'));
  expect(layers.map(({ label, values }) => [label, positionOf(values, 'x').line])).toEqual([
    ['inventory variables of group web', 5],
    ['group_vars of web', 3],
    ['inventory variables of a', 2],
  ]);
});

test('a misspelt section of a YAML group is warned of', async () => {
  const { warnings } = await openInventory({ hosts: 'web:\n  host:\n    a:\n' });
  expect(warnings).toEqual([expect.stringContaining("Did you mean 'hosts'?")]);
});

test("one of the controller's names in the inventory stands for the others", async () => {
  const { inventory, variables } = await openInventory({ hosts: '127.0.0.1 x=1\n' });
  expect(inventory.match('localhost')).toEqual(['127.0.0.1']);
  expect((await variables('localhost')).x).toBe(1n);
});

describe('patterns', () => {
  const hosts = '[web]\nw[1:3]\n';

  test('an unknown name is warned of once, or refused if the settings say so', async () => {
    const { inventory, warnings } = await openInventory({ hosts });
    expect([inventory.match('wbe'), inventory.match('wbe,w1')]).toEqual([[], ['w1']]);
    expect(warnings).toEqual([expect.stringContaining("Did you mean 'web'?")]);
    const strict = await openInventory({ hosts }, ['hosts'], { hostPatternMismatch: 'error' });
    expect(() => strict.inventory.match('wbe')).toThrow(/No host or group/);
  });

  test('a subscript past the end is refused', async () => {
    const { inventory } = await openInventory({ hosts });
    expect(() => inventory.match('web[3]')).toThrow(/subscripted pattern/);
  });

  test('an empty limit does not mean every host', async () => {
    const { inventory, project } = await openInventory({ hosts, retry: '\n' });
    for (const pattern of ['', ' ', `@${project.path('retry')}`]) {
      expect(() => new Limit(inventory, pattern)).toThrow(/leaves no host/);
    }
  });

  test('a limit covers hosts that are added later', async () => {
    const { inventory } = await openInventory({ hosts });
    const limit = new Limit(inventory, 'web:!w1');
    inventory.addHost('new', ['web'], new Map());
    expect(limit.apply(inventory.match('all'))).toEqual(['new', 'w2', 'w3']);
  });
});

describe('changes during a run', () => {
  test('only a real change counts, and renews the groups variable', async () => {
    const { inventory } = await openInventory({ hosts: 'a\n' });
    const before = inventory.groups();
    expect(inventory.addHost('a', [], new Map())).toBe(false);
    expect(inventory.groups()).toBe(before);
    expect([1n, 1n, 2n].map((x) => inventory.addHost('a', [], new Map([['x', x]])))).toEqual([true, false, true]);
    expect([1, 2].map(() => inventory.addToGroup('a', 'g', ['p']))).toEqual([true, false]);
    expect(Object.fromEntries(inventory.groups())).toEqual({ all: ['a'], ungrouped: [], g: ['a'], p: ['a'] });
  });

  test('a group name that a host chose reads no file outside group_vars', async () => {
    const { inventory, variables } = await openInventory({ hosts: 'a\n', 'group_vars/x': '', 'secret.yml': 'leak: 1' });
    inventory.addToGroup('a', '../secret', []);
    expect(await variables('a')).not.toHaveProperty('leak');
  });

  test('a refresh sees edited sources and variable files', async () => {
    const { inventory, project, variables } = await openInventory({ hosts: 'a\n' });
    expect((await variables('a')).x).toBeUndefined();
    project.write({ hosts: 'a\nb\n', 'host_vars/a.yml': 'x: 1' });
    await inventory.refresh();
    expect([inventory.match('all'), (await variables('a')).x]).toEqual([['a', 'b'], 1n]);
  });
});

describe('scripts', () => {
  const script = (body) => {
    const project = new Project({ "it's hosts": `#!/bin/sh\n${body}\n` });
    chmodSync(project.path("it's hosts"), 0o755);
    return openInventory(project, ["it's hosts"]);
  };

  test('a host name reaches the script as one word, and its answer may hold templates', async () => {
    const { variables } = await script(
      `[ "$1" = --list ] && echo '{"g": ["a $(b); c"]}' || printf '{"me": "%s", "t": "{{ me }}"}' "$2"`,
    );
    expect(await variables('a $(b); c')).toMatchObject({ me: 'a $(b); c', t: expect.any(TemplateText) });
  });

  test.each([
    ['echo no token >&2; exit 3', /exit code 3: no token/],
    ['echo hello', /did not print a JSON object/],
    [`echo '{"g": {"hosts": "a"}}'`, /g.hosts must be a list/],
  ])('%s is an error', (body, message) => expect(script(body)).rejects.toThrow(message));

  test('one that is not executable is named as such', async () => {
    await expect(openInventory({ hosts: '#!/bin/sh\necho {}\n' })).rejects.toThrow(/not executable/);
  });
});

test('5,000 hosts in 50 groups all get their variables', async () => {
  const racks = Array.from(
    { length: 50 },
    (_, rack) => `[r${rack}]\nr${rack}n[1:100]\n[r${rack}:vars]\nrack=${rack}\n`,
  );
  const { inventory, variables } = await openInventory({ hosts: racks.join('') });
  const hosts = inventory.match('all');
  expect(hosts).toHaveLength(5000);
  const found = await Promise.all(hosts.map((host) => variables(host)));
  expect(hosts.filter((host, index) => !host.startsWith(`r${found[index].rack}n`))).toEqual([]);
});
