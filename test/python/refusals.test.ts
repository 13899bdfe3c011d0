import { expect, test } from 'vitest';
import { Project } from '../project.ts';

const ACME = 'collections/ansible_collections/acme/net';
const play = (...tasks) => JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]);

test('what cannot run is refused together, before any task', async () => {
  const project = new Project({
    'library/needs_python.py': 'from ansible.module_utils.basic import AnsibleModule',
    'library/headless': 'echo {}',
    'action_plugins/clever.py': '',
    [`${ACME}/plugins/action/push.py`]: '',
    [`${ACME}/plugins/modules/push.py`]: '',
    'site.yml': play(
      { debug: null },
      ...['needs_python', 'headless', 'clever', 'acme.net.push', 'acme.gone.thing'].map((name) => ({ [name]: null })),
      { group: { name: 'g', local: true } },
    ),
  });
  const { exitCode, stdout, stderr } = await project.deployctl(['run', 'site.yml', '-i', 'a,'], { env: { PATH: '' } });
  expect([exitCode, stdout]).toEqual([4, '']);
  for (const finding of [
    /needs_python needs an installed Ansible/,
    /headless does not name its interpreter/,
    /action plugin clever needs an installed Ansible/,
    /action plugin acme\.net\.push needs an installed Ansible/,
    /deployctl collection install acme\.gone/,
    /does not support the parameter 'local', and its Python original is not installed/,
  ]) {
    expect(stderr).toMatch(finding);
  }
});

test('a program that does not read the check mode flag is not run in check mode', async () => {
  const project = new Project({
    'library/careless': '#!/bin/sh\ntouch ran; echo {}\n',
    'library/careful': '#!/bin/sh\n. "$1"; echo "{\\"changed\\": true, \\"msg\\": \\"dry: $_ansible_check_mode\\"}"\n',
    'site.yml': play({ careless: null }, { careful: null }),
  });
  const { recap, stdout } = await project.deployctl(['run', 'site.yml', '-i', 'a,', '--check', '-v']);
  expect(recap.localhost).toMatchObject({ skipped: 1, changed: 1 });
  expect(stdout).toContain('dry: True');
  expect(() => project.read('ran')).toThrow(/ENOENT/);
});
