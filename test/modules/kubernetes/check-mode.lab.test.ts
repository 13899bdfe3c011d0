import { copyFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { kubernetesModules } from '../../../src/modules/kubernetes/index.ts';
import { networkModules } from '../../../src/modules/network/index.ts';
import { requireProgram } from '../../lab/tools.ts';
import { listen } from '../network/web-server.ts';
import { runModule } from '../run-module.ts';
import { CONFIG_MAPS, configMap, customKind, DEPLOYMENTS, deployment, namespace, useApiLab } from './api-lab.ts';

const { lab, api, machine, host, run } = await useApiLab();
const requests = [];
const server = createServer(({ method, url }, response) => response.end(`${requests.push(`${method} ${url}`)}`));
const web = `http://${lab.network.controller}:${await listen(server, lab.network.controller)}`;

copyFileSync(requireProgram('helm'), join(lab.shareFolder, 'helm'));
const binary_path = '/share/helm';
const repository = 'http://127.0.0.1:8080';
const dependencies = `dependencies: [{name: demo, version: 1.0.0, repository: '${repository}'}]`;
await machine.write('/root/chart/Chart.yaml', 'apiVersion: v2\nname: demo\nversion: 1.0.0\n');
await machine.write('/root/parent/Chart.yaml', `apiVersion: v2\nname: parent\nversion: 1.0.0\n${dependencies}\n`);
await machine.write('/root/chart/templates/a.yaml', JSON.stringify(configMap('{{ .Release.Name }}')));
// The repository has a version that helm has not heard of yet, so an update would show.
await machine.run(`cd /root; PATH=/share:$PATH; set -e; echo old > kept; helm package chart -d www; helm repo index www
  busybox httpd -p 127.0.0.1:8080 -h www; helm repo add own ${repository}; helm install demo ./chart
  helm package chart --version 2.0.0 -d www; helm repo index www; rm -rf .kube/cache`);
await run('k8s', { definition: [configMap('old', { a: '1' }), deployment('web')] });
await api.request('POST', '/api/v1/nodes', { metadata: { name: 'node' } });
await api.request('POST', '/api/v1/namespaces/default/pods', {
  metadata: { name: 'pod' },
  spec: { nodeName: 'node', containers: [{ name: 'a', image: 'a' }] },
});

const old = { kind: 'ConfigMap', namespace: 'default', name: 'old' };
const edited = configMap('old', { a: '2' });
const release = { binary_path, name: 'demo', namespace: 'default' };
const drain = { force: true, terminate_grace_period: 1 };

/** For each module, the arguments of its cases and what check mode reports for them. */
const CASES = {
  'kubernetes.core.k8s': {
    changed: [
      { definition: [namespace('new'), configMap('new', {}, 'new'), ...customKind('Widget')], wait: true },
      { kind: 'ConfigMap', namespace: 'default', generate_name: 'made-' },
      { definition: edited },
      { definition: edited, state: 'patched' },
      { definition: edited, force: true },
      { definition: edited, apply: true },
      { definition: edited, apply: true, server_side_apply: { field_manager: 'test', force_conflicts: true } },
      { ...old, state: 'absent', wait: true, delete_options: { gracePeriodSeconds: 0 } },
      { kind: 'Deployment', namespace: 'default', state: 'absent', delete_all: true },
    ],
  },
  'kubernetes.core.k8s_json_patch': { changed: [{ ...old, patch: [{ op: 'remove', path: '/data' }] }] },
  'kubernetes.core.k8s_scale': { changed: [{ kind: 'Deployment', namespace: 'default', name: 'web', replicas: 3 }] },
  'kubernetes.core.k8s_taint': { changed: [{ name: 'node', taints: [{ key: 'a', effect: 'NoExecute' }] }] },
  'kubernetes.core.k8s_drain': {
    changed: [
      { name: 'node', delete_options: { ...drain, wait_timeout: 600 } },
      { name: 'node', delete_options: { ...drain, disable_eviction: true } },
    ],
  },
  'kubernetes.core.k8s_info': { ok: [old] },
  'kubernetes.core.k8s_cluster_info': { ok: [{}] },
  'kubernetes.core.helm': {
    changed: [
      { ...release, chart_ref: 'own/demo', values: { a: 1 }, update_repo_cache: true },
      { ...release, chart_ref: 'demo', chart_repo_url: repository, kubeconfig: parse(api.kubeconfig) },
      { ...release, chart_ref: '/root/parent', namespace: 'charts', create_namespace: true, dependency_update: true },
      { ...release, state: 'absent' },
    ],
    ok: [{ ...release, chart_ref: '/root/chart', update_repo_cache: true }],
  },
  'kubernetes.core.helm_info': { ok: [release] },
  'kubernetes.core.helm_repository': {
    changed: [
      { binary_path, name: 'other', url: repository },
      { binary_path, name: 'own', state: 'absent' },
    ],
  },
  'kubernetes.core.helm_template': {
    changed: [
      { binary_path, chart_ref: 'own/demo', update_repo_cache: true },
      { binary_path, chart_ref: '/root/chart', output_dir: '/root/rendered' },
      { binary_path, chart_ref: '/root/parent', dependency_update: true },
    ],
  },
  'ansible.builtin.get_url': {
    changed: [
      { url: `${web}/large`, dest: '/root/new', checksum: `sha256:${web}/sums` },
      { url: `${web}/large`, dest: '/root/kept', force: true, backup: true, mode: '0600' },
    ],
  },
  'ansible.builtin.uri': { skipped: [{ url: web, method: 'POST', dest: '/root/new' }] },
  'ansible.builtin.wait_for': { skipped: [{ path: '/root/new' }] },
  'ansible.builtin.wait_for_connection': { skipped: [{}] },
};

const COLLECTIONS = [
  ...[CONFIG_MAPS, DEPLOYMENTS, '/apis/apiextensions.k8s.io/v1/customresourcedefinitions'],
  ...['namespaces', 'nodes', 'pods', 'secrets'].map((plural) => `/api/v1/${plural}`),
];

/** Helm keeps its releases in Secrets, and its repositories below the home folder. */
async function snapshot() {
  const places = '/root /tmp/ /var/tmp/ -mindepth 1';
  return {
    files: await machine.run(`find ${places} -type d -print -o -printf '%p %m %u %s %T@\\n' | sort`),
    objects: await Promise.all(COLLECTIONS.map(async (path) => (await api.get(path)).items)),
  };
}

test('every Kubernetes and network module has a case', () => {
  expect(Object.keys(CASES).sort()).toEqual(Object.keys({ ...kubernetesModules, ...networkModules }).sort());
});

test.each(Object.entries(CASES))('%s changes nothing in check mode', async (name, cases) => {
  const before = await snapshot();
  for (const [expected, argumentLists] of Object.entries(cases)) {
    for (const args of argumentLists) {
      const result = await runModule(host({ undo: { run: 'checked' } }), name, args, {
        checkMode: true,
        diffMode: true,
      });
      const status = ['failed', 'skipped', 'changed'].find((key) => result[key]) ?? 'ok';
      expect(status, `${JSON.stringify(args)}: ${result.msg}`).toBe(expected);
    }
  }
  expect(await snapshot()).toEqual(before);
  expect(requests.filter((request) => !request.startsWith('HEAD') && request !== 'GET /sums')).toEqual([]);
});
