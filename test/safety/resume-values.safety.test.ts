import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  failedRun,
  gate,
  journalFiles,
  journalText,
  KILL_HERE,
  killedRun,
  log,
  plays,
  RUN,
  refused,
  resumed,
  site,
  words,
} from '../journal/broken-runs.ts';
import { cliFile, Project } from '../project.ts';

const VAULT = ['--vault-password-file', 'pw'];
const write = (name: string, content: string) => ({
  name,
  copy: { dest: `${name}-{{ inventory_hostname }}`, content },
});
const around = (content: string) => [write('before', content), gate, write('after', content)];
const generate = { name: 'generate', set_fact: { pw: "{{ lookup('password', '/dev/null') }}" } };
const issue = {
  name: 'issue',
  shell: 'echo issue >> log-{{ inventory_hostname }}; echo TOKEN-$$',
  register: 'token',
  no_log: true,
};

function expectSame(project: Project) {
  expect(project.read('after-a')).toBe(project.read('before-a'));
}

test('a generated secret comes back under a vault password, and is not in the journal', async () => {
  const project = await failedRun({ ...site([generate, ...around('{{ pw }}')]), pw: 'word' }, VAULT);
  const { output } = await resumed(project, '--diff', '-vvv');
  expectSame(project);
  expect(output + journalText(project)).not.toContain(project.read('after-a'));
});

test('without one it is refused, or drawn anew for all that used it', async () => {
  const project = await failedRun(site([generate, ...around('{{ pw }}')]));
  await refused(project, "'after' needs what 'generate' gave on a");
  await resumed(project, '--unsure', 'repeat');
  expectSame(project);
});

test('a password that is kept in a file, and one that nothing has used, are no obstacle', async () => {
  const kept = { set_fact: { kept: "{{ lookup('password', playbook_dir ~ '/kept') }}" } };
  const project = await failedRun(site([kept, generate, ...around('{{ kept }}'), write('last', '{{ pw }}')]));
  await resumed(project);
  expectSame(project);
});

test('a vaulted common word in a command is no reason to run that again', async () => {
  const tasks = [log('production', { register: 'init' }), gate, write('after', '{{ init.cmd }} {{ db_name }}')];
  const project = new Project({
    ...site(tasks, { vars_files: ['vaulted.yml'] }),
    'vaulted.yml': 'db_name: prod',
    pw: 'word',
  });
  await project.deployctl(['vault', 'encrypt', 'vaulted.yml', ...VAULT]);
  await project.deployctl([...RUN, ...VAULT]);
  project.write({ mended: '' });
  await resumed(project);
  expect([words(project, 'a'), project.read('after-a')]).toEqual([['production'], 'echo production >> log-a prod']);
});

test('a registered no_log command is not run again, and its status is known', async () => {
  const project = await failedRun(site([issue, gate, log('last', { when: 'token is changed and token.rc == 0' })]));
  await resumed(project);
  expect(words(project, 'a')).toEqual(['issue', 'last']);
});

test('where its output is needed, it runs again only when the user says so', async () => {
  const project = await failedRun(site([issue, ...around('{{ token.stdout }}')]));
  await refused(project, 'it is not run twice unasked');
  await refused(project, "reads what 'issue' gave", '--unsure', 'skip');
  expect(words(project, 'a')).toEqual(['issue']);
  await resumed(project, '--unsure', 'repeat');
  expectSame(project);
  expect(journalText(project)).not.toContain('TOKEN-');
});

test.each([
  ['a default', { ...write('after', "{{ lookup('vars', 'to' ~ 'ken').stdout | default('') }}"), ignore_errors: true }],
  [
    'a rescue',
    {
      block: [{ include_tasks: 'none.yml', when: "lookup('vars', 'to' ~ 'ken').stdout != ''" }],
      rescue: [log('rescue')],
    },
  ],
])('%s does not hide that a value is lost', async (_, task) => {
  const project = await failedRun({ ...site([issue, gate, task], { hosts: 'a' }), 'none.yml': '[]' });
  await refused(project, "reads what 'issue' gave");
  expect(words(project, 'a')).toEqual(['issue']);
});

test('a secret that was only read is read again', async () => {
  const read = { slurp: { src: 'key' }, register: 'key', no_log: true };
  const project = await failedRun({ ...site([read, ...around('{{ key.content }}')]), key: 'KEY-TEXT' });
  await resumed(project);
  expectSame(project);
});

test.each([
  ['gathered', {}],
  [
    'cached',
    { 'ansible.cfg': '[defaults]\ngathering = smart\nfact_caching = jsonfile\nfact_caching_connection = facts\n' },
  ],
])('%s facts are the same after the break', async (_, files) => {
  const tasks = around('{{ ansible_facts.date_time.iso8601_micro }}');
  const project = await failedRun({ ...site(tasks, { gather_facts: true, gather_subset: 'min' }), ...files });
  await resumed(project);
  expectSame(project);
});

const INVENTORY = '[web]\na port=1\nb port=2\n[all:vars]\nansible_connection=local\n';
test.each([
  ["the variable 'port' of b has changed", { hosts: INVENTORY.replace('port=2', 'port=3') }],
  ['c has been added to the run', { hosts: `c\n${INVENTORY}` }],
  ['a is in other groups', { hosts: `${INVENTORY}[db]\na\n` }],
  ['a has been given another address', { hosts: INVENTORY.replace('port=1', 'port=1 ansible_host=127.0.0.2') }],
  ["the variable 'included' has changed", { 'vars.yml': 'included: 2' }],
  ['tree/file has changed', { 'tree/file': 'other' }],
  ['tree has changed', { 'tree/new': '' }],
  ['*.conf has changed', { 'new.conf': '' }],
])('it refuses when %s, and goes on with --accept-changes', async (reason, edit) => {
  const tasks = [
    { include_vars: 'vars.yml' },
    { copy: { src: '{{ item }}', dest: 'copied' }, with_fileglob: '*.conf' },
    { copy: { src: 'tree', dest: 'copy-{{ inventory_hostname }}' } },
    { ...log('first{{ hostvars.b.port }}{{ included }}'), when: "inventory_hostname == 'a'" },
    gate,
  ];
  const files = { ...site(tasks), hosts: INVENTORY, 'vars.yml': 'included: 1', 'tree/file': '' };
  const project = await failedRun(files, [], ['run', 'site.yml', '-i', 'hosts']);
  project.write(edit);
  await refused(project, reason);
  await resumed(project, '--accept-changes');
  expect(words(project, 'a')).toEqual(['first21']);
});

test('each inventory has its own last run', async () => {
  const files = {
    ...site([log('first'), gate]),
    production: 'a ansible_connection=local',
    staging: 'b ansible_connection=local',
  };
  const project = await failedRun(files, [], ['run', 'site.yml', '-i', 'production']);
  await project.deployctl(['run', 'site.yml', '-i', 'staging']);
  await resumed(project, '-i', 'production');
  expect(words(project, 'a')).toEqual(['first']);
});

test('other runs are noticed: a later one earns a warning, and the rollback of an earlier one a refusal', async () => {
  const other = (content: string) => site([write('other', content)])['site.yml'];
  const project = new Project({ ...site([gate]), 'earlier.yml': other('1'), 'later.yml': other('2') });
  const play = (name: string) => project.deployctl(['run', name, ...RUN.slice(2)]);
  await play('earlier.yml');
  await play('site.yml');
  const { runs } = JSON.parse((await project.deployctl(['runs', '--json'])).stdout);
  await project.deployctl(['rollback', runs[1].id, '--yes', '--force']);
  await refused(project, 'has been rolled back on');
  await play('later.yml');
  project.write({ mended: '' });
  expect((await resumed(project, '--accept-changes')).stderr).toContain('in the meantime');
});

test('a run whose journal ran out of room is not resumed', async () => {
  const tasks = [{ shell: 'seq 9000', register: 'long' }, log('first'), gate];
  const project = new Project(plays({ tasks }));
  const limited = ['-c', 'trap "" XFSZ; ulimit -f 40; exec "$@"', 'sh', process.execPath, cliFile, ...RUN];
  expect((await project.start('sh', limited).result).stderr).toContain('this run cannot be resumed');
  await refused(project, 'the room on its disk', 'site.yml');
});

test('after a restart of the controller, the journal of a killed run is not trusted unasked', async () => {
  const project = await killedRun(site([{ shell: KILL_HERE, changed_when: false }]));
  const [file] = journalFiles(project);
  writeFileSync(file, readFileSync(file, 'utf8').replace(/"started":\d+/, '"started":1'));
  await refused(project, 'the controller has restarted');
});
