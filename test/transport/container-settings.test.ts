import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { kindOf } from '../../src/transport/kinds.ts';
import { Project } from '../project.ts';

/** Notes how it was called, and lets nobody in. */
const PROGRAM = `#!/bin/sh
case $* in *inspect*) echo "0123 /web running"; exit ;; esac
echo "\${0##*/} $* $LOCAL" >>calls
exit 1
`;

test('variables beat the environment, which beats ansible.cfg, and what cannot be done is refused by name', async () => {
  const project = new Project({
    'bin/docker': PROGRAM,
    'bin/kubectl': PROGRAM,
    'bin/my-podman': PROGRAM,
    'ansible.cfg': '[defaults]\npodman_executable=my-podman\n[docker_connection]\nworking_dir=/ini\nprivileged=yes\n',
    'hosts.yml': `
all:
  hosts:
    web: {ansible_connection: docker, ansible_user: a, ansible_docker_user: b}
    p: {ansible_connection: podman, ansible_host: web, ansible_podman_extra_args: --remote}
    k:
      ansible_connection: kubectl
      ansible_kubectl_namespace: shop
      ansible_kubectl_validate_certs: false
      ansible_kubectl_local_env_vars: {LOCAL: here}
    empty: {ansible_connection: docker, ansible_host: ""}
    flag: {ansible_connection: podman, ansible_host: --latest}
    many: {ansible_connection: kubectl, ansible_kubectl_pod: deploy/web}
    open: {ansible_connection: kubectl, ansible_kubectl_extra_args: --token=sesame}
    lost: {ansible_connection: kubectl, ansible_kubectl_kubeconfig: none.yml, ansible_kubectl_token: sesame}
    sudo: {ansible_connection: podman, ansible_podman_privilege_escalation: sudo}
`,
    'play.yml': '- {hosts: all, gather_facts: false, tasks: [command: "true"]}',
  });
  for (const name of ['docker', 'kubectl', 'my-podman']) chmodSync(project.path(`bin/${name}`), 0o755);
  const env = {
    PATH: project.path('bin'),
    ANSIBLE_DOCKER_WORKING_DIR: '/env',
    K8S_AUTH_NAMESPACE: 'other',
    K8S_AUTH_CONTEXT: 'prod',
  };
  const { output } = await project.deployctl(['run', 'play.yml', '-i', 'hosts.yml'], { env });
  expect(project.read('calls').replaceAll(' /bin/sh -c exec /bin/sh', '').split('\n').sort().slice(1)).toEqual([
    'docker exec --interactive --user=b --workdir=/env --privileged 0123 ',
    'kubectl exec --stdin --context=prod --namespace=shop --insecure-skip-tls-verify=true pod/k -- here',
    'my-podman --remote exec --interactive --detach-keys= 0123 ',
  ]);
  for (const refusal of [
    "'' does not name a container",
    "'--latest' does not name a container",
    'is not one pod',
    'would show in the list of processes',
    'none.yml does not exist',
    'ansible_podman_privilege_escalation is not supported',
  ]) {
    expect(output).toContain(refusal);
  }
  expect(output).not.toContain('sesame');
});

test('to a saved plan, a pod of the same name is another one under another kubeconfig or other arguments', () => {
  const pod = { kind: 'kubectl', address: 'api-0', kubeconfig: '', programArguments: [] };
  const pods = [pod, { ...pod, kubeconfig: '/prod.yml' }, { ...pod, programArguments: ['-n', 'prod'] }];
  expect(new Set(pods.map((each) => kindOf(each).place(each))).size).toBe(3);
});
