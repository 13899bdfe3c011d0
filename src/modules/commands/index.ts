import type { ModuleIndex } from '../contract.ts';

export const commandModules: ModuleIndex = {
  'ansible.builtin.async_status': () => import('./async-status.ts'),
  'ansible.builtin.command': () => import('./command.ts'),
  'ansible.builtin.ping': () => import('./ping.ts'),
  'ansible.builtin.raw': () => import('./raw.ts'),
  'ansible.builtin.script': () => import('./script.ts'),
  'ansible.builtin.shell': () => import('./shell.ts'),
};
