import { copyFileSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { $ } from 'zx';
import { UNATTENDED } from './operations.ts';
import { useCluster } from './use-cluster.ts';

const RENEW = 'deployctl.cluster.renew';

// The hosts share the machine's clock, so the certificates are signed again with an end that has passed.
const EXPIRED = `set -e; cd /etc/kubernetes
  # AUTHORITY FILE KEY
  expired() {
    openssl x509 -x509toreq -copy_extensions copy -in $2 -key $3 >/tmp/request
    openssl x509 -req -copy_extensions copy -in /tmp/request -CA pki/$1.crt -CAkey pki/$1.key -days -1 >/tmp/expired
  }`;
const EXPIRE_CONTROL_PLANE = `${EXPIRED}
  for pair in ca:apiserver ca:apiserver-kubelet-client front-proxy-ca:front-proxy-client etcd/ca:apiserver-etcd-client \\
      etcd/ca:etcd/server etcd/ca:etcd/peer etcd/ca:etcd/healthcheck-client; do
    expired \${pair%:*} pki/\${pair#*:}.crt pki/\${pair#*:}.key
    cp /tmp/expired pki/\${pair#*:}.crt
  done
  for file in admin.conf controller-manager.conf scheduler.conf; do
    for part in certificate key; do sed -n "s/.*client-$part-data: //p" $file | base64 -d; done >/tmp/pem
    expired ca /tmp/pem /tmp/pem
    sed -i "s|client-certificate-data: .*|client-certificate-data: $(base64 -w 0 /tmp/expired)|" $file
  done
  kill -KILL $(pidof kube-apiserver kube-controller-manager kube-scheduler)`;
const KUBELET_PEM = '/var/lib/kubelet/pki/kubelet-client-current.pem';

const cluster = await useCluster();
const [first] = cluster.controlPlanes;

async function expireKubelet(host) {
  const pem = await host.read(KUBELET_PEM);
  const sign = `${EXPIRED}; cat >/tmp/pem; expired ca /tmp/pem /tmp/pem; cat /tmp/expired`;
  const key = pem.slice(pem.indexOf('-----BEGIN', 1));
  await host.run(`cat >${KUBELET_PEM} && systemctl restart kubelet`, `${await first.run(sign, pem)}\n${key}`);
}

test('expired certificates are renewed, those of kubelets and of the operator too', async () => {
  for (const host of cluster.controlPlanes) await host.run(EXPIRE_CONTROL_PLANE);
  for (const host of [first, cluster.worker]) await expireKubelet(host);
  copyFileSync(first.path('/etc/kubernetes/admin.conf'), cluster.kubeconfigFile);
  await expect(cluster.kubectl(['get', 'nodes', '--request-timeout=1s'])).rejects.toThrow();

  const plan = await cluster.deployctl(['plan', RENEW]);
  expect([plan.exitCode, plan.output]).toEqual([10, expect.stringMatching(/has expired, .*pki\/apiserver\.crt/)]);

  const { output } = await cluster.play(RENEW, [...UNATTENDED, '-vvv', '--diff']);
  await cluster.settle();
  const { exitCode, stdout } = await cluster.deployctl(['doctor', '-e', '{"doctor_checks": ["doctor_certificates"]}']);
  expect(exitCode, stdout).toBe(0);

  // The start of a private key in base64.
  const key = /client-key-data: (.{80})/.exec(readFileSync(cluster.kubeconfigFile, 'utf8'))[1].slice(0, 32);
  expect(output).not.toContain(key);
  expect(
    (await $({ nothrow: true })`grep -rlF ${key} ${cluster.project.home}/.local/state/deployctl/runs`).stdout,
  ).toBe('');
});

test('a further run passes over every node', async () => {
  const { recap } = await cluster.play(RENEW);
  expect(Object.values(recap).map(({ changed }) => changed)).toEqual([0, 0, 0, 0]);
});
