import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Project } from '../project.ts';

const RUN = ['run', 'site.yml', '-i', 'hosts.json', '--output', 'jsonl'];
const TICK = "lookup('pipe', 'echo ' ~ item.n ~ ' >> ' ~ dir ~ '/log; wc -l < ' ~ dir ~ '/log') | int";
const HOSTS = JSON.stringify({
  all: {
    hosts: { one: { ansible_connection: 'local', tick: "{{ lookup('pipe', 'echo >> ticks; wc -l < ticks') }}" } },
  },
});

/** In these, `R` stands for the task's register. */
const ACTIONS = [
  { lineinfile: { path: '{{ path }}', line: '{{ item.text }}', state: '{{ item.state }}', create: true } },
  { copy: { dest: '{{ path }}', content: '{{ item.text }}' } },
  { copy: { dest: '{{ path }}', content: "{{ item.text }} {{ lookup('file', dir ~ '/a', errors='ignore') }}" } },
  { copy: { dest: '{{ path }}', content: '{{ item.text }} {{ last_changed }}' } },
  { copy: { dest: '{{ path }}', content: `{{ item.text if item.n is even else ${TICK} }}` } },
  { copy: { dest: '{{ path }}', content: '{{ item.text if item.n < 2 else hostvars.one["a_" ~ (dir | basename)] }}' } },
  { template: { dest: '{{ path }}', src: 'last-changed.j2' } },
  { template: { dest: '{{ path }}', src: 'tick.j2' } },
  { file: { path: '{{ path }}/{{ item.text }}', state: 'directory' } },
  { file: { path: '{{ path }}.d', state: "{{ 'directory' if item.state == 'present' else 'absent' }}" } },
  { slurp: { src: '{{ path }}' } },
];
const CONDITIONS = [
  true,
  'R is not defined or R is not changed',
  'not last_changed',
  "not (vars['R'] | default({})).changed | default(false)",
  "lookup('vars', 'R', default={}) is not changed",
  "query('varnames', '^R$') | length == 0 or item.n is even",
  'hostvars[inventory_hostname].R is not defined',
  'item.n is even or hostvars.one.tick | int > 0',
  `${TICK} is odd`,
  `item.n < 2 or ${TICK} > 0`,
  "item.n is even or lookup('pipe', 'echo x >> ' ~ dir ~ '/a') == ''",
  "(dir ~ '/b') is not exists or item.n is even",
];

const loops = fc.record({
  action: fc.constantFrom(...ACTIONS),
  when: fc.constantFrom(...CONDITIONS),
  check_mode: fc.constantFrom(undefined, false, true, '{{ item.n is odd }}'),
  changed_when: fc.constantFrom(undefined, undefined, false, `${TICK} is odd`),
  items: fc.array(
    fc.record({
      file: fc.constantFrom('a', 'b'),
      text: fc.constantFrom('x', 'y'),
      state: fc.constantFrom('present', 'absent'),
    }),
    { minLength: 3, maxLength: 6 },
  ),
});
const LOOPS = fc.sample(loops, { seed: 11, numRuns: 50, unbiased: true });

/** A pause, even of no length, makes a loop go item by item. */
function playbook(control: object): string {
  const tasks = LOOPS.map(({ action, items, ...keywords }, index) => {
    const task = {
      name: `loop ${index}`,
      ...action,
      ...keywords,
      loop: items.map((item, n) => ({ ...item, n })),
      loop_control: control,
      register: 'R',
      vars: {
        dir: `{{ playbook_dir }}/loops/${index}`,
        path: '{{ dir }}/{{ item.file }}',
        last_changed: '{{ R.changed | default(false) }}',
      },
    };
    return JSON.parse(JSON.stringify(task).replace(/\bR\b/g, `result_${index}`));
  });
  return JSON.stringify([{ hosts: 'all', gather_facts: false, ignore_errors: true, tasks }]);
}

async function play(control: object, flags: string[]) {
  const project = new Project({
    'site.yml': playbook(control),
    'hosts.json': HOSTS,
    'host_vars/one.yml': LOOPS.map((_, index) => `a_${index}: "{{ lookup('file', 'loops/${index}/a') }}"\n`).join(''),
    'last-changed.j2': '{{ item.text }} {{ last_changed }}\n',
    'tick.j2': `{{ item.text if item.n < 2 else ${TICK} }}\n`,
    ticks: '',
    ...Object.fromEntries(LOOPS.map((_, index) => [`loops/${index}/a`, 'x\n'])),
  });
  const { stdout, stderr, exitCode } = await project.deployctl([...RUN, ...flags]);
  expect(exitCode, stdout.slice(-500) + stderr).toBe(0);
  const events = stdout
    .replaceAll(project.folder, '')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const items = events
    .filter(({ type }) => type === 'item-result')
    .map(({ task, status, changes, result: { msg, content, checksum } }) => ({
      task: task.name,
      status,
      changes,
      msg,
      content,
      checksum,
    }));
  const files = readdirSync(project.path('loops'), { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return [relative(project.folder, path), entry.isFile() && readFileSync(path, 'utf8')];
  });
  return { items, files: Object.fromEntries(files), ticks: project.read('ticks') };
}

test.each([[[]], [['--check']]])(
  'a loop planned ahead equals the loop played item by item, with flags %j',
  async (flags) => {
    const [ahead, stepwise] = await Promise.all([play({}, flags), play({ pause: 0 }, flags)]);
    expect(ahead).toEqual(stepwise);
    expect(new Set(ahead.items.map(({ status }) => status))).toEqual(new Set(['ok', 'changed', 'skipped', 'failed']));
  },
);

test('a condition sees the register through a variable, and an item the writes before it under --check', async () => {
  const project = new Project({
    'hosts.json': HOSTS,
    'site.yml': `
- hosts: all
  gather_facts: false
  vars: {found: "{{ probe.stat.exists | default(false) }}"}
  tasks:
    - {stat: {path: "{{ item }}"}, loop: [nope, lines, hosts.json], when: not found, register: probe}
    - assert: {that: "probe.results | map(attribute='skipped', default=false) | list == [false, false, true]"}
    - {lineinfile: {path: lines, line: a, state: "{{ item }}"}, loop: [absent, present], check_mode: false}
`,
    lines: 'a\n',
  });
  const { exitCode, output } = await project.deployctl([...RUN, '--check']);
  expect([exitCode, project.read('lines')], output).toEqual([0, 'a\n']);
});

test('items that do not depend on each other are observed in one request', async () => {
  const project = new Project({
    'hosts.json': HOSTS,
    'bin/stat': '#!/bin/sh\necho >> calls\nPATH=${PATH#*:} exec stat "$@"\n',
    'site.yml': `
- hosts: all
  gather_facts: false
  environment: {PATH: "{{ playbook_dir }}/bin:/usr/bin:/bin"}
  tasks:
    - {lineinfile: {path: "file{{ item }}", line: "{{ lookup('file', 'file0') }}"}, loop: "{{ range(count | int) | list }}", register: lines}
`,
    ...Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`file${index}`, 'a\n'])),
  });
  chmodSync(project.path('bin/stat'), 0o755);
  const callsFor = async (count: number) => {
    project.write({ calls: '' });
    expect((await project.deployctl([...RUN, '-e', `count=${count}`])).exitCode).toBe(0);
    return project.read('calls').length;
  };
  const single = await callsFor(1);
  expect(single).toBeGreaterThan(0);
  expect(await callsFor(20)).toBe(single);
});

test('a long loop is planned in parts, and each item sees what those before it have set', async () => {
  const project = new Project({
    'hosts.json': HOSTS,
    'site.yml': `
- hosts: all
  gather_facts: false
  tasks:
    - {stat: {path: "file{{ item }}"}, loop: "{{ range(600) | list }}", register: seen}
    - assert: {that: "seen.results | selectattr('stat.exists') | map(attribute='item') | list == [0, 249, 250, 599]"}
    - {set_fact: {"sum{{ item }}": "{{ lookup('vars', 'sum' ~ (item - 1), default=0) + item }}"}, loop: "{{ range(600) | list }}"}
    - assert: {that: [sum0 == 0, sum599 == 179700]}
`,
    ...Object.fromEntries([0, 249, 250, 599].map((index) => [`file${index}`, ''])),
  });
  const { exitCode, output } = await project.deployctl(RUN);
  expect(exitCode, output.slice(-1000)).toBe(0);
});
