import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { runCli } from '../../project.ts';
import { CONFIG_MAPS, configMap, DEPLOYMENTS, deployment, useApiLab } from './api-lab.ts';

const { lab, api, machine, run } = await useApiLab();
const read = (args = {}, environment = {}) =>
  run('k8s_info', { kind: 'Namespace', name: 'default', ...args }, { access: { environment } });
const FOUND = { resources: [{ kind: 'Namespace' }] };

for (const file of ['ca.crt', 'admin.crt', 'admin.key'])
  await machine.write(`/etc/access/${file}`, readFileSync(join(api.folder, file), 'utf8'));
await api.request('POST', '/api/v1/namespaces/default/serviceaccounts', { metadata: { name: 'nobody' } });
const { token } = (await api.request('POST', '/api/v1/namespaces/default/serviceaccounts/nobody/token', { spec: {} }))
  .body.status;
const AS_NOBODY = { msg: expect.stringContaining('"system:serviceaccount:default:nobody" cannot get') };

describe('credentials', async () => {
  const users = {
    files: { 'client-certificate': 'admin.crt', 'client-key': '/etc/access/admin.key' },
    token: { token },
    'token-file': { tokenFile: 'token' },
    plugin: {
      exec: {
        apiVersion: 'client.authentication.k8s.io/v1',
        command: './plugin',
        env: [{ name: 'TOKEN', value: token }],
      },
    },
  };
  const contexts = Object.keys(users).map((name) => ({ name, context: { cluster: 'lab', user: name } }));
  const clusters = [{ name: 'lab', cluster: { server: api.url, 'certificate-authority': 'ca.crt' } }];
  await machine.write(
    '/etc/access/config',
    JSON.stringify({ clusters, users: Object.entries(users).map(([name, user]) => ({ name, user })) }),
  );
  await machine.write('/etc/contexts', JSON.stringify({ contexts, 'current-context': 'files' }));
  await machine.write('/etc/access/token', `${token}\n`);
  await machine.write('/etc/access/plugin', `#!/bin/sh\nprintf '{"status": {"token": "%s"}}' "$TOKEN"\n`, 0o755);
  const KUBECONFIG = '/etc/contexts:/etc/missing:/etc/access/config';

  test('come from merged files, with paths relative to the file that names them', async () => {
    expect(await read({}, { KUBECONFIG })).toMatchObject(FOUND);
  });

  test.each(['token', 'token-file', 'plugin'])('the context %s, chosen by the environment', async (context) => {
    expect(await read({}, { K8S_AUTH_KUBECONFIG: KUBECONFIG, K8S_AUTH_CONTEXT: context })).toMatchObject(AS_NOBODY);
  });

  test("come from the task's own parameters", async () => {
    expect(await read({ kubeconfig: parse(api.kubeconfig) }, { KUBECONFIG: '/etc/missing' })).toMatchObject(FOUND);
    expect(await read({ host: api.url, api_key: token, ca_cert: '/etc/access/ca.crt' })).toMatchObject(AS_NOBODY);
    expect((await read({ impersonate_user: 'guest' })).msg).toContain('User "guest" cannot get');
  });

  test('a certificate that is not trusted, or is for another name, is refused unless the task says otherwise', async () => {
    expect((await read({ host: api.url, api_key: token })).msg).toContain(`TLS with ${api.url} failed`);
    expect(await read({ host: api.url, api_key: token }, { K8S_AUTH_VERIFY_SSL: 'no' })).toMatchObject(AS_NOBODY);
    const kubeconfig = parse(api.kubeconfig);
    kubeconfig.clusters[0].cluster['tls-server-name'] = 'other.example.com';
    expect((await read({ kubeconfig })).msg).toContain("does not match certificate's altnames");
  });

  test('what is missing is named', async () => {
    expect((await read({ kubeconfig: '/etc/missing' })).msg).toContain('No configuration found at /etc/missing');
    expect((await read({ context: 'other' })).msg).toContain("no context named 'other'");
  });

  test("the lookup uses the controller's kubeconfig", async () => {
    const play = `- {hosts: localhost, gather_facts: false, tasks: [debug: {msg: "<{{ query('kubernetes.core.k8s', kind='Namespace', resource_name='default')[0].status.phase }}>"}]}`;
    expect(
      (await runCli({ 'play.yml': play }, ['run', 'play.yml'], { env: { KUBECONFIG: api.kubeconfigFile } })).output,
    ).toContain('<Active>');
  });
});

describe('through a front end that fails', async () => {
  /** The statuses that the next writes are answered with; 0 drops the connection. */
  let faults = [];
  const seen = { connections: 0, writes: 0, tunnels: 0 };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const isWrite = request.method !== 'GET' && !request.url.includes('dryRun');
    seen.writes += Number(isWrite);
    const fault = isWrite ? faults.shift() : undefined;
    if (fault === 0) return request.socket.destroy();
    const answer = fault
      ? { status: fault, body: { message: 'injected' } }
      : await api.request(request.method, request.url, body ? JSON.parse(body) : undefined);
    response.writeHead(answer.status).end(JSON.stringify(answer.body));
  });
  server.keepAliveTimeout = 0;
  server.on('connection', () => seen.connections++);
  server.on('connect', (_, socket) => {
    seen.tunnels++;
    const { hostname, port } = new URL(api.url);
    const upstream = connect(Number(port), hostname, () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    for (const end of [socket, upstream]) end.on('error', () => {});
    socket.pipe(upstream).pipe(socket);
  });
  await once(server.listen(0, lab.network.controller), 'listening');
  afterAll(() => server.close().closeAllConnections());
  const front = `http://${lab.network.controller}:${server.address().port}`;

  function write(statuses, args) {
    faults = statuses;
    seen.writes = 0;
    return run('k8s', { host: front, api_key: 'unused', ...args });
  }

  test('409, 429 and 5xx are tried again, on one connection', async () => {
    expect(await write([429, 503, 409, 500], { definition: configMap('retried') })).toMatchObject({
      changed: true,
      failed: false,
    });
    expect(await write([409], { definition: configMap('retried', { a: '1' }) })).toMatchObject({
      changed: true,
      failed: false,
    });
    expect(seen.connections).toBe(1);
    expect(await write([0], { definition: configMap('retried', { a: '2' }) })).toMatchObject({
      changed: true,
      failed: false,
    });
    expect((await api.get(`${CONFIG_MAPS}/retried`)).data).toEqual({ a: '2' });
  });

  test.each([503, 409])('%d for ever ends in a true message', async (status) => {
    const failed = await write(Array(50).fill(status), { definition: configMap('refused') });
    expect(failed).toMatchObject({ failed: true, changed: false, status });
    expect(seen.writes).toBeLessThan(10);
  });

  test('a write that must not happen twice is not sent again', async () => {
    expect(await write([0], { kind: 'ConfigMap', namespace: 'default', generate_name: 'once-' })).toMatchObject({
      msg: expect.stringContaining('No answer'),
    });
    expect(seen.writes).toBe(1);
  });

  test('a proxy is used, except for what no_proxy names', async () => {
    expect(await read({ proxy: front, no_proxy: `example.com,${lab.network.cidr}` })).toMatchObject(FOUND);
    expect(seen.tunnels).toBe(0);
    expect(await read({ proxy: front })).toMatchObject(FOUND);
    expect(seen.tunnels).toBe(1);
  });
});

test('a wait survives a restart of the API server', { timeout: 600_000 }, async () => {
  const status = { conditions: [{ type: 'Available', status: 'True' }] };
  const restart = async () => {
    await api.restart();
    await api.request('PATCH', `${DEPLOYMENTS}/patient/status`, { status });
  };
  const args = {
    definition: deployment('patient'),
    wait: true,
    wait_timeout: 500,
    wait_condition: { type: 'Available', status: true },
  };
  const progress = (message) => message.startsWith('waiting') && restart();
  expect(await run('k8s', args, { progress })).toMatchObject({ failed: false, result: { status } });
});
