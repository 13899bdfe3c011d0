import type { ModuleIndex } from '../contract.ts';

export const networkModules: ModuleIndex = {
  'ansible.builtin.get_url': () => import('./get-url.ts'),
  'ansible.builtin.uri': () => import('./uri.ts'),
  'ansible.builtin.wait_for': () => import('./wait-for.ts'),
  'ansible.builtin.wait_for_connection': () => import('./wait-for-connection.ts'),
};
