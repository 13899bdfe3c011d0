import type { ModuleIndex } from '../contract.ts';

export const systemModules: ModuleIndex = {
  'ansible.builtin.gather_facts': () => import('./setup.ts'),
  'ansible.builtin.getent': () => import('./accounts/getent.ts'),
  'ansible.builtin.group': () => import('./accounts/group.ts'),
  'ansible.builtin.service': () => import('./services/service.ts'),
  'ansible.builtin.service_facts': () => import('./services/service-facts.ts'),
  'ansible.builtin.setup': () => import('./setup.ts'),
  'ansible.builtin.systemd': () => import('./services/systemd.ts'),
  'ansible.builtin.systemd_service': () => import('./services/systemd.ts'),
  'ansible.builtin.user': () => import('./accounts/user.ts'),
  'ansible.builtin.hostname': () => import('./hostname.ts'),
  'ansible.posix.sysctl': () => import('./kernel/sysctl.ts'),
  'community.general.modprobe': () => import('./kernel/modprobe.ts'),
  'ansible.builtin.known_hosts': () => import('./ssh/known-hosts.ts'),
  'ansible.builtin.reboot': () => import('./reboot.ts'),
  'ansible.posix.authorized_key': () => import('./ssh/authorized-key.ts'),
  'ansible.posix.mount': () => import('./mount/mount.ts'),
};
