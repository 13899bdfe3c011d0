// What deployctl writes, Ansible's own programs read, and the other way round.
import { expect, test } from 'vitest';
import { requireProgram } from '../lab/tools.ts';
import { Project } from '../project.ts';

async function succeeding(running) {
  const { exitCode, stdout, output } = await running;
  expect(exitCode, output).toBe(0);
  return stdout;
}

function tools(files) {
  const project = new Project(files);
  return {
    project,
    ours: (words) => succeeding(project.deployctl(words.split(' '))),
    theirs(words) {
      const [program, ...args] = words.split(' ');
      return succeeding(project.start(requireProgram(program), args).result);
    },
  };
}

test('vault files', async () => {
  const { ours, theirs } = tools({ pw: 'pässword \n', a: 'from deployctl\n', b: 'from Ansible\n' });
  await Promise.all([ours('vault encrypt a --vault-id prod@pw'), theirs('ansible-vault encrypt b --vault-id prod@pw')]);
  expect(await theirs('ansible-vault decrypt a --output - --vault-id prod@pw')).toBe('from deployctl\n');
  expect(await ours('vault view b --vault-id prod@pw')).toBe('from Ansible\n');
});

const HOSTS = {
  'inventory/1-hosts':
    'solo l=[1.0,None]\n[web]\nw[1:2]:22 rack=r1\n[empty]\n[k8s:children]\nweb\n[web:vars]\nansible_group_priority=3\nn=1\n',
  'inventory/group_vars/k8s.yml': 'text: "{{ rack }}"',
};

test.each(['--list', '--list --export', '--list --yaml', '--graph --vars'])('inventory %s', async (flags) => {
  const { ours, theirs } = tools(HOSTS);
  expect(await ours(`inventory -i inventory ${flags}`)).toBe(await theirs(`ansible-inventory -i inventory ${flags}`));
});

test('an inventory plugin builds on the sources before it, and its failure is an error', async () => {
  const { project, ours } = tools({
    ...HOSTS,
    'inventory/2-racks.yml':
      'plugin: constructed\nkeyed_groups: [{key: rack, prefix: rack}]\ncompose: {twice: rack * 2}',
  });
  const listed = JSON.parse(await ours('inventory -i inventory --list'));
  expect(listed).toMatchObject({
    rack_r1: { hosts: ['w1', 'w2'] },
    _meta: { hostvars: { w1: { twice: 'r1r1', text: '{{ rack }}' } } },
  });
  project.write({ 'inventory/2-racks.yml': 'plugin: acme.none.missing' });
  expect(await project.deployctl(['inventory', '-i', 'inventory', '--list'])).toMatchObject({
    exitCode: 1,
    stdout: '',
  });
});

test('cached facts', async () => {
  const play = (task) => JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks: [task] }]);
  const { project, ours } = tools({
    'ansible.cfg': '[defaults]\nfact_caching = jsonfile\nfact_caching_connection = cache\n',
    'first.yml': play({ set_fact: { ours: ['é', 1], cacheable: true } }),
    'second.yml': play({ set_fact: { theirs: { seen: '{{ ours }}', plain: 'text' }, cacheable: true } }),
    'third.yml': play({ assert: { that: "theirs == {'seen': ['é', 1], 'plain': 'text'}" } }),
  });
  await ours('run first.yml');
  await succeeding(project.ansiblePlaybook(['second.yml']));
  expect(await ours('run third.yml')).toContain('failed=0');
});

test('collections from git, and those that ansible-galaxy builds', async () => {
  const galaxyFile = (version) =>
    `namespace: acme\nname: base\nversion: ${version}\nreadme: README.md\nauthors: [acme]\n`;
  const { project, ours, theirs } = tools({ 'repo/base/galaxy.yml': galaxyFile('1.0.0'), 'repo/base/README.md': '' });
  const git = 'git -C repo -c user.name=test -c user.email=test@example.com';
  for (const words of ['init', 'add .', 'commit -m first', 'tag v1']) await theirs(`${git} ${words}`);
  project.write({ 'repo/base/galaxy.yml': galaxyFile('2.0.0') });
  await theirs(`${git} commit -am second`);

  expect(await ours(`collection install git+file://${project.path('repo')}#base,v1 -p c`)).toContain('acme.base 1.0.0');
  expect(await theirs('ansible-galaxy collection verify acme.base --offline -p c')).toContain('Successfully verified');
  await theirs('ansible-galaxy collection build repo/base');
  expect(await ours('collection install acme-base-2.0.0.tar.gz -p c')).toContain('acme.base 2.0.0 was installed');
});
