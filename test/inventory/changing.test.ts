import { expect, test } from 'vitest';
import { openInventory } from './open.ts';

test('a host that joins a group while its files are read gets the variables of each group under that group', async () => {
  const { inventory, variables } = await openInventory({
    hosts: '[web]\na\nb\n[db]\nc\n',
    'group_vars/web.yml': 'web: 1\n',
    'group_vars/db.yml': 'db: 1\n',
  });
  await variables('c');
  const reading = variables('a');
  inventory.addToGroup('a', 'app', []);
  inventory.addToGroup('a', 'db', []);
  await reading;
  const names = async (host) => Object.keys(await variables(host)).filter((name) => ['web', 'db'].includes(name));
  expect(await names('a')).toEqual(['db', 'web']);
  expect(await names('b')).toEqual(['web']);
});
