import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  failedRun,
  gate,
  journalFiles,
  KILL_HERE,
  killedRun,
  log,
  plays,
  refused,
  resumed,
  site,
  words,
} from '../journal/broken-runs.ts';
import type { Project } from '../project.ts';

const write = (content: string, more = {}) => ({ copy: { dest: 'conf-{{ inventory_hostname }}', content }, ...more });
const remove = { file: { path: 'conf-{{ inventory_hostname }}', state: 'absent' } };
const reload = { name: 'reload', shell: 'echo $(cat conf-{{ inventory_hostname }}) >> log-{{ inventory_hostname }}' };

/** Takes out of the journal what release 0.1.0 did not write. */
function makeOld(project: Project) {
  const [file] = journalFiles(project);
  const lines = readFileSync(file, 'utf8').trim().split('\n');
  const old = lines
    .map((line) => JSON.parse(line))
    .filter(({ type, afterFailure }) => !['inventory', 'item'].includes(type) && !afterFailure);
  writeFileSync(file, old.map(({ blocks, acts, item, ...record }) => `${JSON.stringify(record)}\n`).join(''));
}

test('what a rescue has reversed is done again, and its handler runs', async () => {
  const block = { block: [write('new', { notify: 'reload' }), gate], rescue: [write('old'), { fail: {} }] };
  const project = await failedRun(site([log('before'), block], { handlers: [reload] }));
  await resumed(project);
  for (const host of ['a', 'b']) expect(words(project, host)).toEqual(['before', 'new']);
});

test('a block that was rescued to its end is not played again', async () => {
  const project = await failedRun(
    site([{ block: [log('try'), { fail: {} }], rescue: [log('rescue')] }, gate, log('last')]),
  );
  await resumed(project);
  expect(words(project, 'a')).toEqual(['try', 'rescue', 'last']);
});

test('a run killed in a rescue ends that, and the next resume starts the block again', async () => {
  const rescue = [write('old'), { shell: KILL_HERE, changed_when: false }, { fail: {} }];
  const project = await killedRun(site([{ block: [write('new'), gate], rescue }], { hosts: 'a' }));
  expect((await project.deployctl(['run', '--resume'])).exitCode).toBe(2);
  await resumed(project);
  expect(project.read('conf-a')).toBe('new');
});

test('of a block in a looped include, only the round that failed starts again', async () => {
  const block = { block: [log('{{ item }}'), { ...gate, when: 'item == 2' }], rescue: [write('old'), { fail: {} }] };
  const project = await failedRun({
    ...site([{ include_tasks: 'more.yml', loop: [1, 2, 3] }]),
    'more.yml': JSON.stringify([block]),
  });
  await resumed(project);
  expect([words(project, 'a'), words(project, 'b')]).toEqual([
    ['1', '2', '2', '3'],
    ['1', '2', '3'],
  ]);
});

test('under any_errors_fatal, the hosts that were dragged into the rescue start again too', async () => {
  const block = { block: [write('new'), gate], rescue: [write('old'), { fail: {}, run_once: true }] };
  const project = await failedRun(site([block], { any_errors_fatal: true }));
  await resumed(project);
  expect([project.read('conf-a'), project.read('conf-b')]).toEqual(['new', 'new']);
});

test.each([
  ['a task', [gate], {}],
  ['an include', [{ include_tasks: "{{ 'none.yml' if 'mended' is exists else 'missing.yml' }}" }], {}],
  ['max_fail_percentage', [{ ...gate, changed_when: false }], { max_fail_percentage: 0 }],
])('what an always has removed after the failure of %s is made again', async (_, failing, play) => {
  const block = { block: [write('made'), ...failing, reload], always: [remove] };
  const project = await failedRun({ ...site([block], play), 'none.yml': '[]' });
  await resumed(project);
  expect([words(project, 'a'), words(project, 'b')]).toEqual([['made'], ['made']]);
});

test.each([
  ['repeat', ['first', 'always', 'first', 'always']],
  ['skip', ['first', 'always', 'always']],
])('a command that an always may have reversed is left to the user, who says %s', async (answer, expected) => {
  const project = await failedRun(site([{ block: [log('first'), gate], always: [log('always')] }]));
  await refused(project, "may have reversed what 'first' had done on a");
  await resumed(project, '--unsure', answer);
  expect(words(project, 'a')).toEqual(expected);
});

test('of a loop, only the item that failed runs again, and the result has them all', async () => {
  const loop = {
    shell: `test {{ item }} != 2 || ${gate.shell} && echo {{ item }} | tee -a log-{{ inventory_hostname }}`,
    loop: [1, 2, 1, 3],
    register: 'all',
  };
  const project = await failedRun(site([loop, write("{{ all.results | map(attribute='stdout') | join }}")]));
  await resumed(project);
  expect([words(project, 'a'), project.read('conf-a')]).toEqual([['1', '1', '3', '2'], '1213']);
});

test('a file that an early item of an unfinished loop copied is copied again if it has changed', async () => {
  const loop = { copy: { src: '{{ item }}', dest: 'copy-{{ item }}' }, loop: ['one', 'two', 'mended'] };
  const project = await failedRun({ ...site([loop], { hosts: 'a' }), one: '1', two: '2' });
  project.write({ one: 'edited' });
  await resumed(project);
  expect(project.read('copy-one')).toBe('edited');
});

test.each([
  ['repeat', {}, ['1', '2', '2', '3', 'handler']],
  ['skip', {}, ['1', '2', '3', 'handler']],
  ['repeat', { creates: 'never' }, ['1', '2', '2', '3', 'handler']],
])('a command that a kill cut short is left to the user, who says %s (%o)', async (answer, args, expected) => {
  const shell = `echo {{ item }} >> log-a; test {{ item }} != 2 || ${KILL_HERE}`;
  const tasks = [{ name: 'slow', shell, args, loop: [1, 2, 3], notify: 'handler' }];
  const project = await killedRun(site(tasks, { hosts: 'a', handlers: [log('handler')] }));
  await refused(project, "an item of 'slow' was cut short on a");
  await resumed(project, '--unsure', answer);
  expect(words(project, 'a')).toEqual(expected);
});

test('a command that says it is repeatable runs again unasked', async () => {
  const tasks = [{ shell: `echo ran >> log-a; ${KILL_HERE}`, vars: { deployctl_repeatable: true } }];
  const project = await killedRun(site(tasks, { hosts: 'a' }));
  await resumed(project);
  expect(words(project, 'a')).toEqual(['ran', 'ran']);
});

test('under serial, each batch has its run_once task once', async () => {
  const project = await failedRun(
    site([log('once', { run_once: true }), gate, log('last')], { serial: 1, order: 'reverse_sorted' }),
  );
  await resumed(project);
  for (const host of ['a', 'b']) expect(words(project, host)).toEqual(['once', 'last']);
});

test('under the free strategy, handlers between failures run once', async () => {
  const tasks = [
    log('first', { notify: 'handler' }),
    { meta: 'flush_handlers' },
    gate,
    log('last', { notify: 'handler' }),
  ];
  const project = await failedRun(
    plays({ tasks, strategy: 'free', handlers: [log('handler')] }, { tasks: [log('next')] }),
  );
  await resumed(project);
  for (const host of ['a', 'b']) expect(words(project, host)).toEqual(['first', 'handler', 'last', 'handler', 'next']);
});

test('a handler that ran once for all, before the failed host made its change, is owed again', async () => {
  const handlers = [{ name: 'collect', shell: 'cat conf-* > all', run_once: true }];
  const project = await failedRun(site([gate, write('{{ inventory_hostname }}', { notify: 'collect' })], { handlers }));
  for (const _ of ['first', 'again']) await refused(project, 'before a change that notifies it again');
  await resumed(project, '--unsure', 'repeat');
  expect(project.read('all')).toBe('ab');
});

test('a task that read what the failed host had yet to find out does not pass for done', async () => {
  const tasks = [
    gate,
    { set_fact: { port: 80 } },
    {
      set_fact: { ports: "{{ groups.all | map('extract', hostvars) | map(attribute='port', default=0) | join(',') }}" },
    },
    write('{{ ports }}', { name: 'balance' }),
  ];
  const project = await failedRun(site(tasks));
  for (const _ of ['first', 'again']) await refused(project, "'balance' ran on b and read 'ports'");
  await resumed(project, '--accept-changes');
  expect([project.read('conf-a'), project.read('conf-b')]).toEqual(['80,80', '80,80']);
});

test.each([
  ["read 'groups'", [{ group_by: { key: 'web' } }, write('{{ groups.web }}')]],
  ['while a was missing', [write('{{ ansible_play_hosts }}')]],
])('it refuses where a task has %s', async (reason, tasks) => {
  await refused(await failedRun(site([gate, ...tasks])), reason);
});

test.each([
  ['a rescue', { rescue: [remove, { fail: {} }] }],
  ['an always', { always: [remove] }],
])('a journal without blocks, as release 0.1.0 wrote it, is not trusted after %s', async (_, cleanUp) => {
  const project = await failedRun(site([{ block: [write('new'), gate], ...cleanUp }]));
  makeOld(project);
  await refused(project, 'does not say which tasks that may have reversed');
  await resumed(project, '--accept-changes');
});

test.each([
  ['repeat', ['migrate', 'migrate', 'last']],
  ['skip', ['migrate', 'last']],
])('after a rescue that only explains, a command is left to the user, who says %s', async (answer, expected) => {
  const project = await failedRun(
    site([{ block: [log('migrate'), gate, log('last')], rescue: [{ debug: {} }, { fail: {} }] }]),
  );
  await refused(project, "a 'rescue' that changed nothing");
  await resumed(project, '--unsure', answer);
  expect(words(project, 'a')).toEqual(expected);
});

test('nor is its failed loop of commands run again unasked', async () => {
  const project = await failedRun(site([{ shell: 'test {{ item }} = 1 -o -e mended', loop: [1, 2] }]));
  makeOld(project);
  await refused(project, 'may have run in whole, in part');
});

test.each([
  ['a rescue', { rescue: [write('old'), { fail: {} }] }],
  ['an always', { always: [remove] }],
])('a task before the block that %s has reversed is done again', async (_, cleanUp) => {
  const project = await failedRun(site([log('first'), write('new'), { block: [gate, reload], ...cleanUp }]));
  await resumed(project);
  expect(words(project, 'a')).toEqual(['first', 'new']);
});

test('a block whose rescue only sets the flag for a later fail starts again', async () => {
  const block = { block: [write('new'), gate], rescue: [write('old'), { set_fact: { reverted: true } }] };
  const project = await failedRun(site([log('first'), block, { fail: {}, when: 'reverted is defined' }, reload]));
  await resumed(project);
  expect(words(project, 'a')).toEqual(['first', 'new']);
});
