import { readFileSync } from 'node:fs';
import { get } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { waitFor } from '../lab/wait.ts';
import { describeSpans, watchAddress } from './address-watch.ts';
import { PATIENTLY, UpstreamCluster } from './upstream-cluster.ts';

const LIMIT_SECONDS = 20;

const cluster = await UpstreamCluster.open();
const { controlPlanes, vip, serviceVip } = cluster;

/** Reads from etcd through the address, on a new connection. Lighter than kubectl, so it can be asked often. */
function apiAnswers(): Promise<boolean> {
  const { clusters, users } = parse(readFileSync(cluster.kubeconfigFile, 'utf8'));
  const options = {
    ca: atob(clusters[0].cluster['certificate-authority-data']),
    cert: atob(users[0].user['client-certificate-data']),
    key: atob(users[0].user['client-key-data']),
    agent: false,
    signal: AbortSignal.timeout(2000),
  };
  return new Promise((resolve) => {
    const request = get(`https://${vip}:6443/api/v1/namespaces/default`, options, (response) => {
      resolve(response.resume().statusCode === 200);
    });
    request.on('error', () => resolve(false));
  });
}

/** Attempts overlap, because one that went to the lost host hangs until its timeout. */
async function secondsUntilAnswer(): Promise<number> {
  const start = performance.now();
  let answered = Number.POSITIVE_INFINITY;
  while (!Number.isFinite(answered) && performance.now() - start < 3 * LIMIT_SECONDS * 1000) {
    apiAnswers().then((answers) => {
      if (answers) answered = Math.min(answered, performance.now());
    });
    await sleep(250);
  }
  return (answered - start) / 1000;
}

test('a LoadBalancer Service gets its address and answers', async () => {
  const labels = { app: 'server' };
  const command = ['sh', '-c', 'echo hello >/tmp/index.html; exec httpd -f -h /tmp'];
  await cluster.apply(
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: 'server', annotations: { 'kube-vip.io/loadbalancerIPs': serviceVip } },
      spec: { type: 'LoadBalancer', selector: labels, ports: [{ port: 80 }] },
    },
    {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'server', labels },
      spec: {
        terminationGracePeriodSeconds: 1,
        containers: [{ name: 'server', image: 'localhost/lab/busybox:1', command }],
      },
    },
  );
  const ingress = async () => (await cluster.get('service', 'server')).status.loadBalancer.ingress;
  expect(await waitFor("the Service's address", ingress, PATIENTLY)).toMatchObject([{ ip: serviceVip }]);
  const page = () =>
    fetch(`http://${serviceVip}`, { signal: AbortSignal.timeout(3000) }).then(
      (response) => response.text(),
      () => '',
    );
  expect(await waitFor('the page', page, PATIENTLY)).toBe('hello\n');
  expect(await cluster.holdersOf(serviceVip)).toHaveLength(1);
  await cluster.kubectlEventually(['delete', 'service/server', 'pod/server', '--ignore-not-found']);
  await waitFor('the address to go', async () => (await cluster.holdersOf(serviceVip)).length === 0, PATIENTLY);
});

test(`with the holder cut off, the API answers within ${LIMIT_SECONDS} s, and never from two nodes`, async () => {
  const [holder] = await cluster.holdersOf(vip);
  const endWatch = watchAddress(controlPlanes, vip, [holder]);
  expect(await apiAnswers()).toBe(true);
  await holder.cutLink();
  const seconds = await secondsUntilAnswer();
  // At once: this is when the old holder is likeliest to have the address still.
  const restored = Date.now() / 1000;
  await holder.restoreLink();
  await cluster.settle();
  const spans = endWatch();

  console.log(
    `${holder.name} was cut off, and the API answered after ${seconds.toFixed(1)} s: ${describeSpans(spans)}`,
  );
  expect(seconds).toBeLessThan(LIMIT_SECONDS);
  const reachable = (span) =>
    span.holders.filter((name) => name !== holder.name || span.from + span.seconds > restored);
  expect(spans.filter((span) => reachable(span).length > 1)).toEqual([]);
  expect(spans.at(-1)?.holders).toHaveLength(1);
});
