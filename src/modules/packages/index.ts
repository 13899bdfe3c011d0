import type { ModuleIndex } from '../contract.ts';

export const packageModules: ModuleIndex = {
  'ansible.builtin.apt': () => import('./apt/apt.ts'),
  'ansible.builtin.apt_repository': () => import('./apt/apt-repository.ts'),
  'ansible.builtin.deb822_repository': () => import('./apt/deb822-repository.ts'),
  'ansible.builtin.dnf': () => import('./dnf/dnf.ts'),
  'ansible.builtin.dnf5': () => import('./dnf/dnf.ts'),
  'ansible.builtin.dpkg_selections': () => import('./apt/dpkg-selections.ts'),
  'ansible.builtin.package': () => import('./package.ts'),
  'ansible.builtin.package_facts': () => import('./package-facts.ts'),
  'ansible.builtin.yum': () => import('./dnf/dnf.ts'),
  'ansible.builtin.yum_repository': () => import('./dnf/yum-repository.ts'),
};
