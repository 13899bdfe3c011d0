import { expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { Project } from '../project.ts';

const lab = await useLab({ hosts: 1, api: true });

const SITE = `- hosts: all
  gather_facts: false
  become: true
  check_mode: false
  tasks:
  - file: path=/mnt/scratch state=directory
  - mount: src=tmpfs path=/mnt/scratch fstype=tmpfs state=mounted
  - k8s:
      kubeconfig: /etc/kubeconfig
      definition:
      - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: size, namespace: shop}, data: {size: "{{ size }}"}}
      - {apiVersion: v1, kind: Secret, metadata: {name: login, namespace: shop}, stringData: {word: "hush-{{ size }}"}}
`;

test('a plan shows mounts and objects without making them or showing a Secret, and a report does the same afterwards', async () => {
  await lab.api.installKubeconfig(lab.host('h1'), '/etc/kubeconfig');
  const project = new Project({ 'site.yml': SITE });
  const play = (command, size) =>
    project.deployctl([command, 'site.yml', '-i', lab.inventoryFile, '-e', `size=${size}`]);
  const first = await play('plan', 'small');
  expect(first).toMatchObject({ exitCode: 10, stdout: expect.stringContaining('+tmpfs /mnt/scratch tmpfs') });
  expect(await lab.host('h1').run('cat /etc/fstab /proc/mounts || :')).not.toContain('/mnt/scratch');
  expect(await lab.api.kubectl(['get', 'namespaces'])).not.toContain('shop');

  expect(await play('run', 'small')).toMatchObject({ exitCode: 0 });
  const { stdout: report } = await project.deployctl(['report', '--json']);
  expect(report).toContain('+  size: small');
  expect(await play('plan', 'small')).toMatchObject({ exitCode: 0 });
  const second = await play('plan', 'large');
  expect(second.stdout).toMatch(/- {2}size: small\n +\+ {2}size: large.*word: '\*+ \(after\)'/s);
  expect(first.output + second.output + report).not.toMatch(/hush|aHVzaC/);
});
