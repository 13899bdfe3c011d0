import { expect, test } from 'vitest';
import { packageRoot } from '../../src/package-root.ts';
import { Collections } from '../../src/playbook/collections.ts';
import { Project } from '../project.ts';

const ACME = 'collections/ansible_collections/acme/base';
const project = new Project({
  [`${ACME}/roles/web/nginx/tasks/main.yml`]: '',
  [`${ACME}/playbooks/up.yaml`]: '',
  [`${ACME}/plugins/modules/net/probe.sh`]: '',
  [`${ACME}/plugins/modules/net/probe.md`]: '',
  [`${ACME}/meta/runtime.yml`]: `
action_groups:
  net: [net.probe, {metadata: {extend_group: [acme.extra.more, net]}}]
plugin_routing:
  modules:
    old: {redirect: acme.base.net.probe}
    ping: {redirect: acme.base.pong}
    pong: {redirect: acme.base.ping}
    gone: {tombstone: {warning_text: Use probe.}}
`,
  'configured/ansible_collections/acme/base/galaxy.yml': '',
  'site/ansible_collections/acme/extra/meta/runtime.yml': 'action_groups: {more: [tool]}',
  'site/ansible/modules/apt_key.py': '',
  'site/ansible/config/ansible_builtin_runtime.yml':
    'plugin_routing:\n  filter:\n    probe:\n      redirect: wrong.type.probe\n  modules:\n    probe:\n      redirect: acme.base.old\n    other:\n      redirect: a.b.c\n',
});
const open = (collectionsScanSysPath = true) =>
  new Collections(project.folder, { collectionsPath: [project.path('configured')], collectionsScanSysPath }, () => ({
    packageFolder: project.path('site/ansible'),
    collectionRoots: [project.path('site')],
  }));

test("the playbook's own collections come first, and an installed Ansible's last", () => {
  expect(open().folder('acme.base')).toBe(project.path(ACME));
  expect(open().folder('acme.extra')).toBe(project.path('site/ansible_collections/acme/extra'));
  expect(open(false).folder('acme.extra')).toBeUndefined();
  expect(open().folder('deployctl.cluster')).toBe(packageRoot);
});

test('roles and playbooks are found by their full names', async () => {
  expect(await open().findRole('acme.base.web.nginx')).toBe(project.path(`${ACME}/roles/web/nginx`));
  expect(await open().findPlaybook('acme.base.up')).toBe(project.path(`${ACME}/playbooks/up.yaml`));
  expect(await open().findPlaybook('deployctl.cluster.site')).toMatch(/site\.yml$/);
  expect([await open().findRole('acme.base.none'), await open().findRole('web')]).toEqual([undefined, undefined]);
  expect(open().collectionOf(project.path(`${ACME}/roles/web`))).toBe('acme.base');
});

test("redirects are followed from Ansible's own routing on", async () => {
  expect(await open().resolvePlugin('modules', 'ansible.builtin.probe')).toEqual({
    name: 'acme.base.net.probe',
    names: ['ansible.builtin.probe', 'acme.base.old', 'acme.base.net.probe'],
    path: project.path(`${ACME}/plugins/modules/net/probe.sh`),
  });
  await expect(open().resolvePlugin('modules', 'acme.base.ping')).rejects.toThrow(/form a loop/);
  await expect(open().resolvePlugin('modules', 'acme.base.gone')).rejects.toThrow(/has been removed/);
});

test('action groups take in other groups, and those of native modules need no collection', async () => {
  const members = ['acme.base.net.probe', 'acme.extra.tool', 'acme.base.ping'];
  expect(await Promise.all(members.map((name) => open().inActionGroup('acme.base.net', name)))).toEqual([
    true,
    true,
    false,
  ]);
  expect(await open().inActionGroup('kubernetes.core.k8s', 'kubernetes.core.k8s_info')).toBe(true);
  expect(await open().inActionGroup('kubernetes.core.helm', 'kubernetes.core.k8s')).toBe(false);
  await expect(open().inActionGroup('acme.base.nope', 'a.b.c')).rejects.toThrow(/not known/);
});
