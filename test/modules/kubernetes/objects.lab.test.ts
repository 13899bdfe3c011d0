import { describe, expect, test } from 'vitest';
import { planRollback } from '../../../src/host/undo/rollback.ts';
import { reverseObject } from '../../../src/kube/reverser.ts';
import { surveyObjects } from '../../../src/kube/survey.ts';
import { CONFIG_MAPS, configMap, customKind, DEPLOYMENTS, deployment, namespace, useApiLab } from './api-lab.ts';

const { api, machine, host, run } = await useApiLab();
const k8s = (definition, args = {}, context = {}) => run('k8s', { definition, ...args }, context);
const CHECK = { checkMode: true, diffMode: true };
const SERVER_SIDE = { apply: true, server_side_apply: { field_manager: 'test' } };

describe('k8s', () => {
  test.each([
    ['patch', {}, 'create', 'update'],
    ['force', { force: true }, 'create', 'replace'],
    ['apply', { apply: true }, 'apply', 'apply'],
    ['server', SERVER_SIDE, 'apply', 'apply'],
  ])('%s: creates, leaves be, foresees, changes and deletes', async (name, args, creating, changing) => {
    const [first, second] = [deployment(name), deployment(name, { image: 'b' })];
    expect(await k8s(first, args)).toMatchObject({ changed: true, method: creating, result: { kind: 'Deployment' } });
    expect(await k8s(first, args)).toMatchObject({ changed: false, failed: false });
    const { changes } = await k8s(second, args, CHECK);
    expect([changes[0].diff.before, changes[0].diff.after]).toEqual([
      expect.stringContaining('image: a'),
      expect.stringContaining('image: b'),
    ]);
    expect(await k8s(second, args)).toMatchObject({ changed: true, method: changing });
    expect(await k8s(second, { state: 'absent' }, CHECK)).toMatchObject({ changed: true });
    expect(await k8s(second, { state: 'absent', wait: true })).toMatchObject({ changed: true, method: 'delete' });
    expect(await k8s(second, { state: 'absent' })).toMatchObject({ changed: false, result: {} });
  });

  test('a missing Namespace, applied server-side in check mode, is reported as changed and stays missing', async () => {
    const checked = await k8s([namespace('planned'), configMap('a', {}, 'planned')], SERVER_SIDE, CHECK);
    expect(checked).toMatchObject({ failed: false, result: { results: [{ changed: true }, { changed: true }] } });
    expect(await api.get('/api/v1/namespaces/planned')).toBeUndefined();
  });

  test('every field reaches the server, and a custom resource can follow its definition', async () => {
    const ingress = [{ from: [{ podSelector: { matchLabels: { a: 'b' } } }] }];
    const policy = {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: { name: 'p', namespace: 'default' },
      spec: { podSelector: {}, ingress },
    };
    const objects = [policy, ...customKind('Widget', { big: 9007199254740993n, odd: { 'a b': ['é😀'] } })];
    expect(await k8s(objects, {}, CHECK)).toMatchObject({ changed: true, failed: false });
    expect(await k8s(objects)).toMatchObject({ changed: true, failed: false });
    expect(await k8s(objects)).toMatchObject({ changed: false, failed: false });
    expect((await api.get('/apis/networking.k8s.io/v1/namespaces/default/networkpolicies/p')).spec.ingress).toEqual(
      ingress,
    );
    expect(await api.kubectl(['get', '--raw', '/apis/example.com/v1/widgets/one'])).toContain(
      '"big":9007199254740993,"odd":{"a b":["é😀"]}',
    );
  });

  test('apply removes what it set before, keeps what others added, and writes the annotation as Ansible does', async () => {
    const variable = (name) => ({ name, value: '1' });
    await k8s(deployment('merged', { env: [variable('KEPT'), variable('DROPPED')], args: ['x'] }), { apply: true });
    await k8s(deployment('merged', { env: [variable('FOREIGN')] }));
    await k8s(deployment('merged', { env: [variable('KEPT')] }), { apply: true });
    const [container] = (await api.get(`${DEPLOYMENTS}/merged`)).spec.template.spec.containers;
    expect([container.env, container.args]).toEqual([[variable('KEPT'), variable('FOREIGN')], undefined]);
    const { result } = await k8s(configMap('a', { a: 'é' }), { apply: true });
    expect(Object.values(result.metadata.annotations)).toEqual([
      '{"apiVersion":"v1","data":{"a":"\\u00e9"},"kind":"ConfigMap","metadata":{"name":"a","namespace":"default"}}',
    ]);
  });

  test("a Secret's values are in no diff or error", async () => {
    const secret = (stringData) => ({ kind: 'Secret', metadata: { name: 's', namespace: 'default' }, stringData });
    const created = await k8s(secret({ same: 'hunter-1', moved: 'hunter-2' }), { apply: true }, { diffMode: true });
    const changed = await k8s(secret({ same: 'hunter-1', moved: 'hunter-3' }), { apply: true }, CHECK);
    const refused = await k8s(secret({ same: 'hunter-4', moved: 5 }));
    expect(changed.changes[0].diff.after).toMatch(/moved: '\*+ \(after\)'\n {2}same: '\*+'/);
    expect(refused.failed).toBe(true);
    expect(JSON.stringify([created.changes, changed.changes, refused.msg])).not.toMatch(/hunter|aHVudGVy/);
  });

  test('reads documents and lists from a file saved on Windows, and takes one object twice in order', async () => {
    const item = (value) => `{metadata: {name: twice}, data: {key: ${value}}}`;
    await k8s(configMap('twice', { key: 'b' }));
    await machine.write(
      '/tmp/objects.yml',
      `\ufeff---\r\n# nothing\r\n---\r\napiVersion: v1\r\nkind: ConfigMapList\r\nitems: [${item('a')}, ${item('b')}]\r\n`,
    );
    expect((await run('k8s', { src: '/tmp/objects.yml', namespace: 'default' })).result.results).toHaveLength(2);
    expect((await api.get(`${CONFIG_MAPS}/twice`)).data).toEqual({ key: 'b' });
  });

  test("gives Ansible's names to hashed and generated objects", async () => {
    expect((await k8s(configMap('h', { z: 'é<', a: 'b' }), { append_hash: true })).result.metadata.name).toBe(
      'h-84gfc7c48b',
    );
    const generated = await run('k8s', { kind: 'ConfigMap', namespace: 'default', generate_name: 'made-' });
    expect(generated.result.metadata.name).toMatch(/^made-\w{5}$/);
  });

  test('patched creates nothing, and the server names fields that it drops', async () => {
    expect(await k8s(configMap('never'), { state: 'patched' })).toMatchObject({
      changed: false,
      warnings: [expect.stringContaining('not found')],
    });
    expect((await k8s({ ...configMap('typo'), dta: {} })).warnings).toEqual(['unknown field "dta"']);
  });

  test('deletes by label, and never everything for want of a name', async () => {
    await k8s({ kind: 'ConfigMap', metadata: { name: 'marked', namespace: 'default', labels: { go: 'now' } } });
    const all = { kind: 'ConfigMap', namespace: 'default', state: 'absent' };
    expect((await run('k8s', all)).msg).toBe('The ConfigMap has no name.');
    expect((await run('k8s', { ...all, name: '', label_selectors: [''] })).failed).toBe(true);
    expect((await run('k8s', { ...all, label_selectors: ['go=now'] })).changes).toMatchObject([
      { summary: 'delete ConfigMap default/marked' },
    ]);
  });

  test('fails by name, or goes on if told to', async () => {
    const objects = [{ kind: 'Nope', metadata: { name: 'x' } }, configMap('Bad_'), configMap('good')];
    expect((await k8s(objects)).msg).toContain('Failed to find exact match for v1.Nope');
    const { results } = (await k8s(objects, { continue_on_error: true })).result;
    expect(results).toMatchObject([
      { error: {} },
      { changed: false, error: { reason: 'Unprocessable Entity' } },
      { changed: true },
    ]);
    await k8s(configMap('owned', { a: '1' }));
    expect((await k8s(configMap('owned', { a: '2' }), SERVER_SIDE)).msg).toContain('conflict with "deployctl"');
  });

  test('waits for readiness, and says so when it does not come', async () => {
    expect(await k8s(deployment('slow'), { wait: true, wait_timeout: 1 })).toMatchObject({
      changed: true,
      msg: '"Deployment" "slow": Timed out waiting on resource',
    });
    const status = { observedGeneration: 1, replicas: 1, readyReplicas: 1, availableReplicas: 1 };
    const progress = () => api.request('PATCH', `${DEPLOYMENTS}/slow/status`, { status });
    expect(await k8s(deployment('slow'), { wait: true }, { progress })).toMatchObject({
      failed: false,
      result: { status },
    });
  });
});

test('k8s_info lists, selects, hides fields and reports an unknown kind', async () => {
  await k8s(deployment('listed'));
  const found = await run('k8s_info', {
    kind: 'deploy',
    field_selectors: ['metadata.name=listed'],
    hidden_fields: ['spec.template.spec.containers[0].image'],
  });
  expect(found.resources).toMatchObject([{ apiVersion: 'apps/v1', kind: 'Deployment' }]);
  expect(found.resources[0].spec.template.spec.containers[0]).not.toHaveProperty('image');
  expect(await run('k8s_info', { kind: 'Pod', namespace: 'default', name: 'none' })).toMatchObject({
    api_found: true,
    resources: [],
  });
  expect(await run('k8s_info', { kind: 'Nope' })).toMatchObject({ api_found: false, resources: [] });
});

describe('a rollback', () => {
  const during = (id) => ({ access: { undo: { run: id } } });

  async function rollBack(id, force = false) {
    const { steps } = await planRollback(
      [host()],
      [id],
      { object: reverseObject },
      { surveyors: [surveyObjects], force },
    );
    const findings = [];
    for (const step of steps) findings.push(await step.perform());
    expect(findings.map(({ outcome }) => outcome)).toEqual(steps.map(({ forecast }) => forecast.outcome));
    return findings.flatMap((finding) => finding.action ?? finding.reason ?? []);
  }

  test('undoes creations, changes and deletions, and keeps what others added', async () => {
    await k8s([configMap('edited', { a: '1' }), configMap('deleted', { a: '1' })]);
    const service = { kind: 'Service', metadata: { name: 'web', namespace: 'fresh' }, spec: { ports: [{ port: 80 }] } };
    await k8s(
      [namespace('fresh'), service, ...customKind('Gadget'), configMap('edited', { a: '2', b: 'top-secret' })],
      {},
      during('one'),
    );
    await k8s(configMap('edited', { a: '3' }), {}, during('one'));
    await k8s(configMap('deleted'), { state: 'absent' }, during('one'));
    await k8s(configMap('edited', { foreign: '1' }));
    expect(await machine.run('cat /root/.local/state/deployctl/*/one/*')).not.toContain('top-secret');
    expect(await rollBack('one')).toEqual([
      'create ConfigMap default/deleted',
      'restore ConfigMap default/edited',
      'restore ConfigMap default/edited',
      'delete Gadget one',
      'delete CustomResourceDefinition gadgets.example.com',
      'delete Service fresh/web',
      'delete Namespace fresh',
    ]);
    expect((await api.get(`${CONFIG_MAPS}/edited`)).data).toEqual({ a: '1', foreign: '1' });
    expect((await api.get(`${CONFIG_MAPS}/deleted`)).data).toEqual({ a: '1' });
  });

  test('restores what an object held when it was written, if it had moved since the plan', async () => {
    await k8s(configMap('moving', { a: 'planned' }));
    const beforeChange = () => k8s(configMap('moving', { a: 'moved' }));
    await k8s(configMap('moving', { a: 'ours' }), {}, { ...during('moved'), beforeChange });
    expect(await rollBack('moved')).toEqual(['restore ConfigMap default/moving']);
    expect((await api.get(`${CONFIG_MAPS}/moving`)).data).toEqual({ a: 'moved' });
  });

  test('skips what was changed since, and what holds things that it did not write', async () => {
    const [definition, instance] = customKind('Gizmo');
    const spec = { capacity: { storage: '1Gi' }, accessModes: ['ReadWriteOnce'], hostPath: { path: '/data' } };
    const volume = { kind: 'PersistentVolume', metadata: { name: 'pv' }, spec };
    await k8s([namespace('shared'), definition, volume, configMap('touched', { a: '1' })], {}, during('two'));
    await k8s([
      configMap('theirs', {}, 'shared'),
      instance,
      configMap('touched', { b: '1' }),
      { ...volume, spec: { claimRef: { name: 'c' } } },
    ]);
    expect(await rollBack('two')).toEqual([
      'ConfigMap default/touched has been changed since',
      'PersistentVolume pv stays: it has been claimed, and may hold data',
      'CustomResourceDefinition gizmos.example.com stays: it holds Gizmo one',
      'Namespace shared stays: it holds ConfigMap shared/theirs',
    ]);
  });

  const object = (kind, name, fields = {}) => ({ kind, metadata: { name, namespace: 'default' }, ...fields });
  const using = (name) => deployment(name, { envFrom: [{ secretRef: { name } }] });
  const ownedBy = (owned, { apiVersion, kind, metadata: { name, uid } }) => ({
    ...owned,
    metadata: { ...owned.metadata, ownerReferences: [{ apiVersion, kind, name, uid }] },
  });
  const claim = (name) =>
    object('PersistentVolumeClaim', name, {
      spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, volumeName: name },
    });
  const reasons = async (id) => [...new Set(await rollBack(id))];

  test('takes nothing from a workload that stays, and all from one that goes, in either order', async () => {
    await k8s([using('scaled'), object('Secret', 'scaled'), configMap('beside')], {}, during('scaled'));
    await k8s(object('Deployment', 'scaled', { apiVersion: 'apps/v1', spec: { replicas: 3 } }));
    expect(await reasons('scaled')).toEqual([
      'Deployment default/scaled stays, and uses Secret default/scaled, which the run created',
    ]);
    expect(await rollBack('scaled', true)).toContain('delete Secret default/scaled');

    await k8s(deployment('rewired'));
    await k8s(
      [using('whole'), using('rewired'), object('Secret', 'whole'), object('Secret', 'rewired')],
      {},
      during('w'),
    );
    expect(await rollBack('w')).toEqual([
      'delete Secret default/rewired',
      'delete Secret default/whole',
      'restore Deployment default/rewired',
      'delete Deployment default/whole',
    ]);
  });

  test('deletes no owner of a bound claim, and no namespace with what an outside owner put there', async () => {
    const [definition, instance] = customKind('Database');
    await k8s(definition);
    const { result: owner } = await k8s(instance, {}, during('owner'));
    await k8s(namespace('tenant'), {}, during('tenant'));
    await k8s([ownedBy(claim('rows'), owner), ownedBy(configMap('made', {}, 'tenant'), owner)]);
    expect(await rollBack('owner')).toEqual([
      'PersistentVolumeClaim default/rows may hold data, and would be deleted with Database one',
    ]);
    expect(await rollBack('tenant')).toEqual(['Namespace tenant stays: it holds ConfigMap tenant/made']);
  });

  test('keeps the new place of what went with a deleted namespace, claim or definition', async () => {
    const [definition] = customKind('Relic');
    await k8s([namespace('old'), claim('old'), definition]);
    for (const [id, old, reason] of [
      ['namespace', namespace('old'), 'Namespace old is still being deleted'],
      ['claim', claim('old'), 'a new PersistentVolumeClaim default/old would not be the one that was deleted'],
      ['definition', definition, expect.stringMatching(/^what Custom.* held was deleted with it/)],
    ]) {
      await k8s(configMap(`new-${id}`), {}, during(id));
      await k8s(old, { state: 'absent', wait: id === 'definition', wait_sleep: 1 }, during(id));
      expect(await rollBack(id)).toEqual([reason, reason]);
    }
    expect(await rollBack('definition', true)).toEqual([
      'create CustomResourceDefinition relics.example.com, without what it held',
      'delete ConfigMap default/new-definition',
    ]);
  });

  test('does not have a claimed volume emptied, or objects pruned by an old schema', async () => {
    const spec = { capacity: { storage: '1Gi' }, accessModes: ['ReadWriteOnce'], hostPath: { path: '/tmp/data' } };
    const volume = (policy) => ({
      kind: 'PersistentVolume',
      metadata: { name: 'saved' },
      spec: { ...spec, claimRef: { name: 'c' }, persistentVolumeReclaimPolicy: policy },
    });
    const [definition, instance] = customKind('Grown', { added: 1 });
    const narrow = structuredClone(definition);
    narrow.spec.versions[0].schema.openAPIV3Schema = { type: 'object' };
    await k8s([volume('Delete'), narrow]);
    await k8s(volume('Retain'), {}, during('policy'));
    await k8s(definition, {}, during('schema'));
    await k8s(instance);
    expect(await rollBack('policy')).toEqual([expect.stringContaining('the policy Delete, which empties it')]);
    expect(await rollBack('schema')).toEqual([expect.stringContaining('may drop the fields of Grown one')]);
  });

  test('does not bring back, or stop at, what the run made and deleted again', async () => {
    const passing = [namespace('trial'), claim('trial'), object('Secret', 'trial')];
    await k8s([configMap('lasting'), ...passing, configMap('inside', {}, 'trial')], {}, during('trial'));
    await k8s(passing, { state: 'absent' }, during('trial'));
    expect(await rollBack('trial')).toEqual(['delete ConfigMap default/lasting']);
  });
});
