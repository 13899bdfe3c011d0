import { expect, test } from 'vitest';
import { parseVariablePath } from '../../src/preview/variable-path.ts';
import { Project } from '../project.ts';

const FILES = {
  // Nothing answers at this name, so any connection would fail the command.
  hosts: '[web]\nweb1 ansible_host=nowhere.invalid\n',
  'group_vars/all.yml':
    'port: 80\ndomain: example.org\nsite:\n  url: "http://{{ fqdn }}:{{ port }}"\n  broken: "{{ nothing }}"\n',
  'group_vars/web.yml': 'port: 8080\nfqdn: "{{ inventory_hostname }}.{{ domain }}"\n',
  'roles/proxy/vars/main.yml': 'port: 443\n',
  'roles/proxy/tasks/main.yml': '- template: {src: proxy.j2, dest: /etc/proxy, trim_blocks: false}\n',
  'roles/proxy/templates/proxy.j2': '{% if port %}\nlisten {{ port }}{% endif %} in {{ template_destpath }}',
  'site.yml': `- name: Web
  hosts: web
  tasks:
  - include_role: name=proxy
  - {name: Probe, ping: , vars: {port: 1}}
  - set_fact: port=2
`,
};

function open(files = {}) {
  const project = new Project({ ...FILES, ...files });
  return { project, ask: (...args) => project.deployctl([...args, '-i', 'hosts']) };
}

test('explain shows the winner, what it beat, and the ingredients of a path', async () => {
  expect((await open().ask('explain', 'web1', 'site.url')).stdout).toBe(`site.url = "http://web1.example.org:8080"
  set by group_vars/all.yml:4 (group_vars of all): "http://{{ fqdn }}:{{ port }}"
  made from
    fqdn = "web1.example.org"
      set by group_vars/web.yml:2 (group_vars of web): "{{ inventory_hostname }}.{{ domain }}"
      made from
        inventory_hostname = "web1"
          set by built in
        domain = "example.org"
          set by group_vars/all.yml:2 (group_vars of all)
    port = 8080
      set by group_vars/web.yml:1 (group_vars of web)
      beats  group_vars/all.yml:1 (group_vars of all): 80
`);
});

test('with a playbook, it tells plays, roles and tasks apart, and names what a run would set', async () => {
  const { readings, setInRun } = JSON.parse(
    (await open().ask('explain', 'web1', 'port', '--playbook', 'site.yml', '--json')).stdout,
  );
  expect(readings.map(({ places, value }) => [places, value])).toEqual([
    [["play 'Web'"], 8080],
    [["role proxy in play 'Web'"], 443],
    [["task 'Probe'"], 1],
  ]);
  expect(setInRun).toMatchObject([{ by: 'set_fact', position: { line: 6 } }]);
});

test('a vaulted value is masked, also when it is short or reshaped, and render masks unless told not to', async () => {
  const { project, ask } = open({
    'ansible.cfg': '[defaults]\nvault_password_file=password\n',
    password: 'open sesame\n',
    'host_vars/web1/vault.yml': 'pin: xyz\nword: hunter2\n',
    'host_vars/web1/plain.yml': 'login: {user: ops, code: "{{ pin | upper }}"}\n',
    'word.j2': '{{ word }}\n',
  });
  await project.deployctl(['vault', 'encrypt', 'host_vars/web1/vault.yml']);
  const { stdout } = await ask('explain', 'web1', 'login');
  expect(stdout).toContain('login = {"user": "ops", "code": "********"}');
  expect(stdout).not.toMatch(/xyz/i);
  expect((await ask('render', 'word.j2', '--host', 'web1')).stdout).toBe('********\n');
  expect((await ask('render', 'word.j2', '--host', 'web1', '--show-secrets')).stdout).toBe('hunter2\n');
});

test.each([
  [['explain', 'web1', 'prot'], "Did you mean 'port'?"],
  [['explain', 'web2', 'port'], "Did you mean 'web1'?"],
  [['render', 'fact.j2', '--host', 'web1'], 'ansible_facts is a fact, and none is cached'],
])('%j fails and says why', async (args, text) => {
  const { output, exitCode } = await open({ 'fact.j2': '{{ ansible_facts.hostname }}' }).ask(...args);
  expect([exitCode, output]).toEqual([1, expect.stringContaining(text)]);
});

test('render gives the bytes of the task that names the template', async () => {
  const { stdout } = await open().ask('render', 'proxy.j2', '--host', 'web1', '--playbook', 'site.yml');
  expect(stdout).toBe('\nlisten 443 in /etc/proxy');
});

test('render uses cached facts, and warns of a missing one that has a default', async () => {
  const { ask } = open({
    'ansible.cfg': '[defaults]\nfact_caching=jsonfile\nfact_caching_connection=facts\n',
    'facts/web1': '{"ansible_hostname": "cached"}',
    'fact.j2': '{{ ansible_hostname }} {{ ansible_kernel | default("?") }}\n',
  });
  const { stdout, stderr } = await ask('render', 'fact.j2', '--host', 'web1', '--ansible-version', '2.18');
  expect(stdout).toBe('cached ?\n');
  expect(stderr).toContain('ansible_kernel is a fact, and none is cached');
});

test('a path is only names, indexes and quoted keys', () => {
  expect(parseVariablePath(`a.b-c[0].1['d.e']["2"]`)).toEqual({ name: 'a', keys: ['b-c', 0n, 1n, 'd.e', '2'] });
  for (const text of ['', 'a.', 'a | upper', 'a[b]'])
    expect(() => parseVariablePath(text)).toThrow('not the name of a variable');
});
