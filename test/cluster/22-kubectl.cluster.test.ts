import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { pathWithTools, requireProgram } from '../lab/tools.ts';
import { waitFor } from '../lab/wait.ts';
import { Project } from '../project.ts';
import { CONTAINED_FILES, expectFetchedWhole } from '../transport/contained-play.ts';
import { useCluster } from './use-cluster.ts';

const cluster = await useCluster();
const kubeconfig = join(cluster.lab.folder, 'admin.conf');

const container = (name) => ({
  name,
  image: 'localhost/lab/busybox:1',
  command: ['sleep', '9999'],
  env: [{ name: 'WHO', value: name }],
});
const metadata = { name: 'reached', namespace: 'kube-public' };
const OBJECTS = [
  { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
  {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'RoleBinding',
    metadata,
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'edit' },
    subjects: [{ kind: 'ServiceAccount', ...metadata }],
  },
  {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata,
    spec: { terminationGracePeriodSeconds: 0, containers: [container('first'), container('second')] },
  },
];

test('the kubectl connection reaches the container that is named, and keeps a token off the command line', async () => {
  const list = stringify({ apiVersion: 'v1', kind: 'List', items: OBJECTS });
  const kubectl = (...words) => cluster.kubectlEventually(['--namespace=kube-public', ...words]);
  await cluster.kubectlEventually(['apply', '-f', '-'], list);
  await kubectl('wait', '--for=condition=Ready', 'pod/reached', '--timeout=20s');
  const token = (await kubectl('create', 'token', 'reached')).trim();
  const config = parse(readFileSync(kubeconfig, 'utf8'));
  const hosts = {
    reached: { ansible_kubectl_kubeconfig: kubeconfig, ansible_kubectl_container: 'second' },
    token: {
      ansible_kubectl_pod: 'reached',
      ansible_kubectl_container: 'first',
      ansible_kubectl_kubeconfig: { ...config, users: [{ name: config.users[0].name, user: {} }] },
      ansible_kubectl_token: token,
    },
    stranger: { ansible_host: 'reached', ansible_kubectl_kubeconfig: kubeconfig, ansible_kubectl_token: 'not-a-token' },
    gone: { ansible_kubectl_kubeconfig: kubeconfig },
  };
  const project = new Project({
    ...CONTAINED_FILES,
    'hosts.yml': stringify({ all: { hosts, vars: { ansible_connection: 'kubernetes.core.kubectl' } } }),
    'who.yml': `
- hosts: all
  gather_facts: false
  tasks:
    - shell: test "$WHO" = {{ ansible_kubectl_container | default('') }}
    - copy: {content: note, dest: /tmp/note}
`,
    'bin/kubectl': `#!/bin/sh\necho "$*" >>calls\nexec ${requireProgram('kubectl')} "$@"\n`,
    'tmp/kept': '',
  });
  chmodSync(project.path('bin/kubectl'), 0o755);
  const PATH = `${project.path('bin')}:${pathWithTools()}`;
  const env = { PATH, K8S_AUTH_NAMESPACE: 'kube-public', ANSIBLE_INVENTORY: 'hosts.yml', TMPDIR: project.path('tmp') };
  const inSecond = (script) => kubectl('exec', 'reached', '--container=second', '--', 'sh', '-c', script);

  const common = await project.deployctl(['run', 'common.yml', '--limit=reached', '--lock'], { env });
  expect(common.exitCode, common.output).toBe(0);
  expectFetchedWhole(project, ['reached']);

  const { recap, output } = await project.deployctl(['run', 'who.yml'], { env });
  const [done, lost] = [{ changed: 2 }, { unreachable: 1 }];
  expect(recap, output).toMatchObject({ reached: done, token: done, stranger: lost, gone: lost });
  expect(project.read('calls') + output).not.toContain(token);
  expect(readdirSync(project.path('tmp'))).toEqual(['kept']);

  const undone = await project.deployctl(['rollback', '--yes', '--force'], {
    env: { ...env, K8S_AUTH_NAMESPACE: 'x' },
  });
  expect(await inSecond('ls /tmp'), undone.output).not.toContain('note');
  await waitFor('the shells to end', async () => !/sh -s |deployctl-lock/.test(await inSecond('ps')));
  await cluster.kubectlEventually(['delete', '--ignore-not-found', '-f', '-'], list);
});
