import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { requireProgram } from '../../lab/tools.ts';
import { CONFIG_MAPS, configMap, DEPLOYMENTS, deployment, useApiLab } from './api-lab.ts';

const { lab, api, machine, run } = await useApiLab();
const CHECK = { checkMode: true, diffMode: true };
const [CHANGED, SAME] = [true, false].map((changed) => ({ changed, failed: false }));

async function expectToConverge(name, args) {
  const checked = await run(name, args, CHECK);
  expect(checked, checked.msg).toMatchObject(CHANGED);
  const result = await run(name, args);
  expect(result, result.msg).toMatchObject(CHANGED);
  expect(await run(name, args)).toMatchObject(SAME);
  return result;
}

test('k8s_json_patch', async () => {
  await run('k8s', { definition: configMap('patched', { a: '1' }) });
  const args = {
    kind: 'ConfigMap',
    namespace: 'default',
    name: 'patched',
    patch: [{ op: 'replace', path: '/data/a', value: '2' }],
  };
  expect((await expectToConverge('k8s_json_patch', args)).result.data).toEqual({ a: '2' });
  expect((await run('k8s_json_patch', { ...args, name: 'none' })).msg).toContain("there is no ConfigMap 'none'");
});

test('k8s reads `src` from a URL that only the host can reach', async () => {
  await machine.write('/root/www/map.json', JSON.stringify(configMap('fetched')));
  await machine.run('busybox httpd -p 127.0.0.1:8081 -h /root/www');
  await expectToConverge('k8s', { src: 'http://127.0.0.1:8081/map.json' });
});

test('k8s_scale', async () => {
  await run('k8s', { definition: deployment('scaled') });
  const args = { kind: 'Deployment', namespace: 'default', name: 'scaled', replicas: 3, wait: false };
  expect(await run('k8s_scale', { ...args, current_replicas: 2 })).toMatchObject(SAME);
  await expectToConverge('k8s_scale', args);
  expect((await api.get(`${DEPLOYMENTS}/scaled`)).spec.replicas).toBe(3);
  expect((await run('k8s_scale', { ...args, replicas: 2, wait: true, wait_timeout: 1 })).msg).toBe(
    'Resource scaling timed out',
  );
});

test('k8s_taint', async () => {
  await api.request('POST', '/api/v1/nodes', { metadata: { name: 'tainted' } });
  const taint = { key: 'a', value: '1', effect: 'NoSchedule' };
  const taints = async (args) => (await expectToConverge('k8s_taint', { name: 'tainted', ...args })).result.spec.taints;
  expect(await taints({ taints: [taint] })).toHaveLength(2);
  expect(await taints({ taints: [{ ...taint, value: '2' }], replace: true })).toHaveLength(2);
  const withoutEffect = (value) => run('k8s_taint', { name: 'tainted', taints: [{ key: 'a', value }] });
  expect(await withoutEffect('2')).toMatchObject(SAME);
  expect((await withoutEffect('3')).msg).toMatch(/needs an `effect`/);
  const another = { ...taint, effect: 'NoExecute' };
  expect(await taints({ taints: [another], replace: true })).toEqual([another]);
  const removal = { name: 'tainted', taints: [{ key: 'a' }], state: 'absent' };
  expect((await expectToConverge('k8s_taint', removal)).result).toEqual({});
  expect((await api.get('/api/v1/nodes/tainted')).spec.taints).toBeUndefined();
});

test('k8s_drain refuses before it cordons, honours a disruption budget, and leaves DaemonSets be', async () => {
  const pods = '/api/v1/namespaces/default/pods';
  const owner = { apiVersion: 'apps/v1', kind: 'DaemonSet', name: 'd', uid: '1', controller: true };
  await api.request('POST', '/api/v1/nodes', { metadata: { name: 'drained' } });
  for (const metadata of [
    { name: 'bare', labels: { a: 'b' } },
    { name: 'daemon', ownerReferences: [owner] },
  ]) {
    await api.request('POST', pods, {
      metadata,
      spec: { nodeName: 'drained', terminationGracePeriodSeconds: 0, containers: [{ name: 'a', image: 'a' }] },
    });
  }
  expect((await run('k8s_drain', { name: 'drained' })).msg).toMatch(/default\/daemon.*default\/bare/);
  expect((await api.get('/api/v1/nodes/drained')).spec.unschedulable).toBeUndefined();

  const budgets = '/apis/policy/v1/namespaces/default/poddisruptionbudgets';
  await api.request('PATCH', `${pods}/bare/status`, {
    status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] },
  });
  await api.request('POST', budgets, {
    metadata: { name: 'b' },
    spec: { minAvailable: 1, selector: { matchLabels: { a: 'b' } } },
  });
  const delete_options = { force: true, ignore_daemonsets: true };
  expect((await run('k8s_drain', { name: 'drained', delete_options })).msg).toContain('Failed to evict default/bare');
  await api.request('DELETE', `${budgets}/b`);
  await expectToConverge('k8s_drain', { name: 'drained', delete_options: { ...delete_options, wait_timeout: 60 } });
  expect((await api.get(pods)).items.map(({ metadata }) => metadata.name)).toEqual(['daemon']);
  expect((await expectToConverge('k8s_drain', { name: 'drained', state: 'uncordon' })).result).toBe(
    'node drained marked schedulable.',
  );
});

test('k8s_cluster_info', async () => {
  expect(await run('k8s_cluster_info', {})).toMatchObject({
    connection: { host: api.url },
    version: { server: { kubernetes: { major: '1' } } },
    apis: { 'apps/v1': { Deployment: { name: 'deployments', namespaced: true, preferred: true } } },
  });
});

describe('helm', async () => {
  copyFileSync(requireProgram('helm'), join(lab.shareFolder, 'helm'));
  const binary_path = '/share/helm';
  const manifest =
    'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}}\ndata: {values: {{ toJson .Values | quote }}}\n';
  await machine.write('/root/chart/Chart.yaml', 'apiVersion: v2\nname: demo\nversion: 1.0.0\n');
  await machine.write('/root/chart/templates/map.yaml', manifest);
  await machine.write('/root/values.yml', 'list: [{a: 1}, {a: 2}]\nnested: {fromFile: true}\n');
  const release = { binary_path, name: 'demo', namespace: 'default' };

  test('installs, upgrades, reports and uninstalls, with no value on a command line or in a diff', async () => {
    const values = {
      values_files: ['/root/values.yml'],
      values: { nested: { password: 'hunter-1' } },
      set_values: [{ value: 'list[1].b=hunter-2' }],
    };
    const args = { ...release, chart_ref: '~/chart', ...values };
    const installed = await expectToConverge('helm', args);
    expect((await run('helm', { ...args, state: 'absent', replace: true })).msg).toMatch(/^replace is not applicable/);
    expect(installed.status).toMatchObject({ chart: 'demo-1.0.0', revision: '1', status: 'deployed' });
    expect(JSON.parse((await api.get(`${CONFIG_MAPS}/demo`)).data.values)).toEqual({
      list: [{ a: 1 }, { a: 2, b: 'hunter-2' }],
      nested: { fromFile: true, password: 'hunter-1' },
    });
    const upgraded = await run(
      'helm',
      { ...args, values: { extra: 'hunter-3' }, force: true, kubeconfig: parse(api.kubeconfig) },
      { diffMode: true },
    );
    expect(upgraded).toMatchObject({ ...CHANGED, status: { revision: '2' } });
    expect(JSON.stringify([installed.command, upgraded.command, upgraded.changes])).not.toContain('hunter');
    expect((await run('helm_info', release)).status).toMatchObject({
      values: { extra: 'hunter-3' },
      manifest: [{ kind: 'ConfigMap' }],
    });
    await expectToConverge('helm', { ...release, state: 'absent' });
    expect(await run('helm_info', release)).not.toHaveProperty('status');
  });

  test('a new appVersion is an upgrade, and a history that was kept stays', async () => {
    const chart = 'apiVersion: v2\nname: versioned\nversion: 1.0.0\n';
    const args = { ...release, name: 'versioned', chart_ref: '/root/versioned' };
    for (const version of ['1.9', '1.10']) {
      await machine.write('/root/versioned/Chart.yaml', `${chart}appVersion: "${version}"\n`);
      expect((await expectToConverge('helm', args)).status.app_version).toBe(version);
    }
    const kept = { status: { status: 'uninstalled' } };
    expect(await expectToConverge('helm', { ...args, state: 'absent', purge: false })).toMatchObject(kept);
    expect(await run('helm', { ...args, state: 'absent' })).toMatchObject({ ...SAME, ...kept });
  });

  test.each([
    ['raw', 'set', 'a.b=1,c={x,2,true},d=01,e=a\\,b,f\\.g=TRUE,h[1][0].i=-5,j=1.5,k=,l=a=b'],
    ['string', 'set-string', 'a=1,b={true,2}'],
    ['json', 'set-json', 'a={"b": [1, "x,}"]},c.d="é"'],
    ['file', 'set-file', 'a=/root/values.yml'],
  ])('set_values of the type %s mean what they do to helm', async (value_type, flag, value) => {
    const ours = await run('helm_template', {
      binary_path,
      chart_ref: '/root/chart',
      set_values: [{ value, value_type }],
    });
    const theirs = await machine.run(`${binary_path} template /root/chart --${flag} "$(cat)"`, value);
    expect(ours.stdout.trim()).toBe(theirs.trim());
  });

  test('helm_repository adds and removes, and does not replace unasked', async () => {
    await machine.run(
      `cd /root && ${binary_path} package chart -d www && ${binary_path} repo index www && busybox httpd -p 127.0.0.1:8080 -h www`,
    );
    const args = { binary_path, name: 'own', url: 'http://127.0.0.1:8080/', username: 'me', password: 'hunter-4' };
    expect((await expectToConverge('helm_repository', args)).command).not.toContain('hunter');
    expect((await run('helm_repository', { ...args, url: 'http://127.0.0.1:8080/other' })).failed).toBe(true);
    await machine.run(
      `cd /root && ${binary_path} package chart --version 2.0.0 -d www && ${binary_path} repo index www`,
    );
    const latest = { ...release, chart_ref: 'own/demo', update_repo_cache: true };
    expect((await expectToConverge('helm', latest)).status.chart).toBe('demo-2.0.0');
    await expectToConverge('helm_repository', { ...args, state: 'absent' });
  });

  test('a host without helm is told so', async () => {
    expect((await run('helm_info', { ...release, binary_path: '/missing/helm' })).msg).toContain(
      'Failed to find required executable',
    );
  });
});
