import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../src/errors.ts';
import { loadYaml } from '../../src/formats/yaml-load.ts';
import { HostGraph, membersOf, withAncestors } from '../../src/inventory/graph.ts';
import { readIni } from '../../src/inventory/ini.ts';
import { Listing } from '../../src/inventory/listing.ts';
import { readGroups } from '../../src/inventory/yaml.ts';
import { openInventory } from './open.ts';

const RUNS = { seed: 20_26, numRuns: 1500 };
const warn = () => {};
const pieces = (...choices) => fc.array(fc.constantFrom(...choices), { maxLength: 24 }).map((all) => all.join(''));

/** The graph that `read` builds, or nothing if it gives the user an error. Any other error fails the test. */
function graphOf(read) {
  const graph = new HostGraph({ forceValidGroupNames: 'ignore', warn });
  try {
    read(graph);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
  graph.adoptOrphans();
  return graph;
}

function expectSound(graph) {
  if (!graph) return;
  expect(membersOf(graph.all).sort()).toEqual([...graph.hosts.keys()].sort());
  for (const group of graph.groups.values()) {
    expect(withAncestors([group])).toContain(graph.all);
    expect(group.depth).toBe(Math.max(-1, ...[...group.parents].map((parent) => parent.depth)) + 1);
  }
}

const document = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 5 }, fc.constantFrom(null, 'a', 1, ['a', 'b'], ['all'], [1]), tie('map'), tie('map')),
  map: fc.dictionary(
    fc.constantFrom('all', 'ungrouped', 'a', 'b', 'n[1:2]', 'hosts', 'children', 'vars', '_meta', '', '__proto__'),
    tie('value'),
    { maxKeys: 3 },
  ),
})).map;

test('any INI text gives a sound inventory or an error for the user', () => {
  const text = pieces(
    ...[
      '\n',
      '\n',
      '\r\n',
      ' ',
      '[',
      ']',
      ':',
      '=',
      '#',
      ';',
      '"',
      "'",
      '\\',
      '{',
      '(',
      ',',
      '0',
      '9',
      'a',
      'b',
      'é',
      '\0',
    ],
    ...['\n[a]\n', '\n[b:children]\n', '\n[a:children]\n', '\n[all:children]\n', '\n[a:vars]\n', 'all', '[1:3]', ' x='],
  );
  fc.assert(
    fc.property(text, (ini) => expectSound(graphOf((graph) => readIni(ini, 'hosts', graph)))),
    RUNS,
  );
});

test("any YAML inventory and any script's output does too", () => {
  fc.assert(
    fc.property(document, (data) => {
      const text = JSON.stringify(data);
      expectSound(graphOf((graph) => readGroups(loadYaml(text, 'hosts'), graph, warn)));
      expectSound(graphOf((graph) => new Listing(text, 'script').addTo(graph)));
    }),
    RUNS,
  );
});

test('the same groups in INI and in YAML have the same members', () => {
  const groups = fc.array(fc.record({ hosts: fc.subarray(['a', 'b', 'c']), below: fc.subarray([1, 2, 3]) }), {
    minLength: 1,
    maxLength: 6,
  });
  fc.assert(
    fc.property(groups, (list) => {
      const children = (index) =>
        list[index].below.filter((step) => list[index + step]).map((step) => `g${index + step}`);
      const ini = list.flatMap(({ hosts }, index) => [
        `[g${index}]`,
        ...hosts,
        `[g${index}:children]`,
        ...children(index),
      ]);
      const keys = (names) => `{${names.map((name) => `${name}: `).join(', ')}}`;
      const yaml = list.map(
        ({ hosts }, index) => `g${index}: {hosts: ${keys(hosts)}, children: ${keys(children(index))}}`,
      );
      const [first, second] = [
        graphOf((graph) => readIni(ini.join('\n'), 'hosts', graph)),
        graphOf((graph) => readGroups(loadYaml(yaml.join('\n'), 'hosts'), graph, warn)),
      ].map((graph) => new Map([...graph.groups].map(([name, group]) => [name, membersOf(group).sort()])));
      expect(first).toEqual(second);
    }),
    { ...RUNS, numRuns: 150 },
  );
});

test('any pattern selects distinct hosts of the inventory, or gives the user an error', async () => {
  const { inventory } = await openInventory({ hosts: '[a]\nn[1:3]\n[b]\nn[3:5]\n' });
  const pattern = pieces(...'a b n 1 3 all * ? ! & ~ : , [ ] - ( ) | \\ .'.split(' '), ' ');
  fc.assert(
    fc.property(pattern, (text) => {
      try {
        const hosts = inventory.match(text);
        return new Set(hosts).size === hosts.length && hosts.every((host) => inventory.hasHost(host));
      } catch (error) {
        return error instanceof UserError;
      }
    }),
    RUNS,
  );
});
