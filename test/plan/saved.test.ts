import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkPlace, readPlan } from '../../src/plan/saved-plan.ts';
import { Project } from '../project.ts';
import { book, HOSTS, open } from './play.ts';

const SITE = book(
  `
  - file: path=out state=directory
  - template: src=conf.j2 dest=out/conf
    notify: reload
  - lineinfile: {path: list, line: "{{ item }}", create: true}
    loop: [b, c]
  - {shell: echo ran >>log; echo go, register: said}
  - {copy: {dest: said, content: "{{ said.stdout }} {{ word }}"}, when: said.rc == 0 and said.stdout == 'go'}
  - {file: path=out/link src=conf state=link, delegate_to: localhost}`,
  '\n  - {name: reload, shell: echo reloaded >>log}',
);
const FILES = { 'conf.j2': '{{ word }}', 'group_vars/all.yml': 'word: one\n' };

describe.concurrent('a saved plan', () => {
  test('of format 1 runs in any folder, also as saved by an editor on Windows', async () => {
    const stored = readFileSync(new URL('format-1.json', import.meta.url), 'utf8');
    const { project, apply } = open(SITE, { ...FILES, saved: `\ufeff${stored.replaceAll('\n', '\r\n')}` });
    const { exitCode, stderr } = await apply();
    expect([exitCode, stderr]).toEqual([0, '']);
    expect(['out/conf', 'list', 'log', 'said'].map((file) => project.read(file))).toEqual([
      'one',
      'b\nc\n',
      'ran\nreloaded\n',
      'go one',
    ]);
    expect(project.read('out/link')).toBe('one');
  });

  test('makes again, or edits, what an approved command has moved or written by name', async () => {
    const { project, save, apply } = open(
      book(`
  - command: mv {{ playbook_dir }}/data {{ playbook_dir }}/old
  - copy: {dest: "{{ playbook_dir }}/data/", src: seed}
  - shell: echo b >>{{ playbook_dir }}/list
  - lineinfile: {path: "{{ playbook_dir }}/list", line: c}`),
      { seed: 'x', 'data/seed': 'x', list: 'a\n' },
    );
    await save();
    const { exitCode, output } = await apply();
    expect(exitCode, output).toBe(0);
    expect([project.read('data/seed'), project.read('list')]).toEqual(['x', 'a\nb\nc\n']);
  });

  test("lets an approved command's own effects pass, and reports what is no longer made", async () => {
    const { project, save, apply } = open(
      book(`
  - shell: echo packaged >conf; mkdir -m 700 data
  - copy: dest=conf content=ours
  - file: path=data state=directory mode=755
  - {name: greet, copy: dest=motd content=hello}`),
    );
    await save();
    project.write({ motd: 'hello' });
    const { exitCode, stderr } = await apply();
    expect([exitCode, stderr.trim()]).toEqual([0, '[WARNING]: Planned, and not made on one: write motd (greet)']);
    expect([project.read('conf'), statSync(project.path('data')).mode & 0o777]).toEqual(['ours', 0o755]);
  });

  test('lets later tasks replace or remove what an approved command brings, also with secrets', async () => {
    const { project, plan, apply } = open(
      book(`
  - {shell: echo packaged | tee conf hidden default, register: r}
  - copy: {dest: conf, content: "{{ lookup('password', 'word') }}"}
  - {copy: {dest: hidden, content: ours}, no_log: true}
  - {name: remove, file: path=default state=absent}
  - {include_vars: more.yml, when: r is changed}
  - copy: {dest: named, content: "{{ word }}"}`),
      { ...FILES, 'more.yml': 'word: two' },
    );
    expect((await plan('--save', 'saved')).undecided.map(({ task }) => task)).toContain('remove');
    const { exitCode, output } = await apply();
    expect(exitCode, output).toBe(0);
    expect(['conf', 'hidden', 'named'].map((file) => project.read(file))).toEqual([
      project.read('word').trim(),
      'ours',
      'two',
    ]);
    expect(existsSync(project.path('default'))).toBe(false);
  });

  test('keeps its limit, tags and extra variables, also in a resumed run', async () => {
    const { project, command, save, apply } = open(
      book(`
  - {shell: "echo {{ inventory_hostname }} {{ n }} >>log", tags: a}
  - {command: test -e mended, tags: a}
  - {copy: dest=file content=new, tags: a}
  - shell: echo untagged >>log`),
      { hosts: `${HOSTS}two ansible_connection=local` },
    );
    await save('-l', 'one', '-t', 'a', '-e', 'n=1');
    const refusals = [['-e', 'n=2'], ['-t', 'b'], ['--check'], ['other.yml'], ['-e', 'n=1', '-l', 'two']];
    const codes = await Promise.all(refusals.map(async (flags) => (await apply(...flags)).exitCode));
    expect([codes, existsSync(project.path('log'))]).toEqual([[1, 5, 2, 1, 2], false]);
    expect((await apply('-e', 'n=1')).exitCode).toBe(2);
    project.write({ mended: '', file: 'by hand' });
    const { output } = await command('run', '--resume', '-e', 'n=1');
    expect(output).toContain('Refused to write file');
    expect([project.read('log'), project.read('file')]).toEqual(['one 1\n', 'by hand']);
  });

  test('is private, and has neither a secret nor a quick digest of one', async () => {
    const { project, save, apply } = open(
      book(`
  - {copy: {dest: "{{ word }}", content: "{{ word }}"}, no_log: true}
  - {shell: "echo {{ word }}"}
  - copy: {dest: login, content: "{{ word }}"}`),
      { login: 'letmein' },
    );
    await save('-e', 'word=hunter2');
    const text = project.read('saved');
    const sums = ['hunter2', 'letmein'].map((word) => createHash('sha1').update(word).digest('hex'));
    expect(text).not.toMatch(new RegExp(['hunter2', 'letmein', ...sums].join('|')));
    const { hosts, machines } = await readPlan(project.path('saved'));
    const digests = [...hosts[0].approvals.map(({ digest }) => digest), machines[0].found[1].state];
    expect(digests.filter((digest) => !digest.startsWith('scrypt:'))).toEqual([]);
    expect(statSync(project.path('saved')).mode & 0o777).toBe(0o600);
    expect((await apply('-e', 'word=hunter2')).exitCode).toBe(0);
  });

  test('remembers its inventory, and refuses one that lacks its hosts', async () => {
    const { project, save } = open(book('\n  - copy: dest=file content=new'));
    await save();
    const other = await project.deployctl(['run', '--plan', 'saved', '-i', 'two,']);
    expect([other.exitCode, other.stderr]).toEqual([1, expect.stringContaining('lacks hosts of the plan saved: one')]);
    expect([(await project.deployctl(['run', '--plan', 'saved'])).exitCode, project.read('file')]).toEqual([0, 'new']);
  });

  test('is not written if it is incomplete', async () => {
    const { project, save } = open(book('\n  - fail:'));
    expect([(await save()).exitCode, existsSync(project.path('saved'))]).toEqual([2, false]);
  });
});

test('a plan replaces only a plan or an empty file', async () => {
  const old = readFileSync(new URL('format-1.json', import.meta.url), 'utf8');
  const project = new Project({ old, empty: '', 'site.yml': SITE, 'folder/file': '' });
  for (const name of ['old', 'empty', 'new']) await checkPlace(project.path(name));
  for (const name of ['site.yml', 'folder'])
    await expect(checkPlace(project.path(name))).rejects.toThrow('is not a saved plan');
  await expect(checkPlace(project.path('no/folder'))).rejects.toThrow('ENOENT');
});

test.each([
  ['is damaged', (text) => text.slice(0, 200)],
  ['has been edited', (text) => text.replace('"one"', '"two"')],
  ['has format version 2', (text) => text.replace('"version": 1', '"version": 2')],
  ['is not a saved plan', () => '{"type": "plan"}'],
  ['is not a saved plan', () => 'null'],
  ['is not a saved plan', () => ''],
])('a file that %s is refused', async (message, spoil) => {
  const project = new Project({ saved: spoil(readFileSync(new URL('format-1.json', import.meta.url), 'utf8')) });
  await expect(readPlan(project.path('saved'))).rejects.toThrow(message);
});
