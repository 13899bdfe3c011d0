import { expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { journalled, withTools } from './tools.ts';

// It has no Python, so Ansible could not play the role there.
const lab = await useLab({ hosts: 1 });

function role(task: object, sequence?: string[]) {
  const play = (...tasks: object[]) => JSON.stringify([{ hosts: 'all', become: true, tasks }]);
  const molecule = {
    ansible: { executor: { args: { ansible_playbook: [`--inventory=${lab.inventoryFile}`] } } },
    ...(sequence && { scenario: { test_sequence: sequence } }),
  };
  return {
    'meta/main.yml': JSON.stringify({ galaxy_info: { namespace: 'acme', role_name: 'motd' } }),
    'tasks/main.yml': JSON.stringify([{ name: 'Greet', ...task }]),
    'molecule/default/molecule.yml': JSON.stringify(molecule),
    'molecule/default/converge.yml': play({ include_role: { name: 'acme.motd' } }),
    'molecule/default/verify.yml': play({ command: 'grep -x hello /etc/greeting', changed_when: false }),
  };
}

test('molecule test passes, idempotence included', async () => {
  const project = await withTools(role({ copy: { content: 'hello\n', dest: '/etc/greeting', mode: '0644' } }));
  const { exitCode, output } = await project.call('molecule test');
  expect(exitCode, output).toBe(0);
  expect(await lab.host('h1').read('/etc/greeting')).toBe('hello\n');
  const played = await journalled(project);
  expect(played.filter((playbook) => playbook.endsWith('converge.yml'))).toHaveLength(2);
  expect(played.filter((playbook) => playbook.endsWith('verify.yml'))).toHaveLength(1);
});

test('a role that is not idempotent fails, by the name of its task', async () => {
  const project = await withTools(role({ command: 'true' }, ['converge', 'idempotence']));
  const { exitCode, output } = await project.call('molecule test');
  expect(exitCode).not.toBe(0);
  expect(output).toMatch(/following tasks:\n.*=> acme.motd : Greet/);
});
