import { expect, test } from 'vitest';
import { waitFor } from '../lab/wait.ts';
import { useCluster } from './use-cluster.ts';

const MANIFESTS = '/etc/kubernetes/manifests';
const VOLUME = '/mnt/local-volumes/vol1';
const CERTIFICATE = '/etc/kubernetes/pki/soon.crt';
const PATIENCE = { seconds: 300, intervalMs: 1000 };

const cluster = await useCluster();
const { worker, serviceVip } = cluster;
const [holder] = await cluster.holdersOf(cluster.vip);
const [victim, bystander] = cluster.controlPlanes.filter((host) => host !== holder);

async function ask(...args) {
  const { exitCode, stdout, output } = await cluster.deployctl([...args, '--json']);
  const { hosts, steps } = JSON.parse(stdout);
  const summariesOn = ({ name }) => hosts.find((host) => host.name === name).findings.map(({ summary }) => summary);
  return { exitCode, output, steps, summariesOn };
}

test('doctor names eleven faults at once', async () => {
  await victim.run(`
    cd ${MANIFESTS}
    rm etcd.yaml keepalived-api.yml
    sed -i 's/--leader-elect=true/&\\n    - --v=1/' kube-controller-manager.yaml
    cp kube-scheduler.yaml kube-scheduler.yaml.bak
    umount ${VOLUME}
    openssl req -x509 -newkey ed25519 -nodes -keyout /dev/null -subj /CN=soon -days 2 -out ${CERTIFICATE}`);
  await worker.run(`
    systemctl stop kubelet
    systemctl disable containerd
    sed -i '\\|${VOLUME}|d' /etc/fstab
    ip address add ${serviceVip}/32 dev eth0`);
  await worker.write('/usr/local/sbin/date', '#!/bin/sh\nexec /bin/date --date="1 hour" "$@"\n', 0o755);
  await worker.run('cp /usr/local/sbin/date /usr/local/bin/');
  await waitFor('etcd to stop', async () => !(await victim.run('ss -Hltn sport = :2379')), PATIENCE);

  const { exitCode, summariesOn } = await ask('doctor');
  expect(exitCode).toBe(10);
  expect(summariesOn(victim)).toEqual(
    expect.arrayContaining([
      'etcd.yaml is missing',
      "This host's etcd member is down",
      'keepalived-api.yml is missing',
      'kube-controller-manager.yaml has drifted',
      'kube-scheduler.yaml.bak is a stray file that competes with kube-scheduler.yaml',
      `${VOLUME} is not mounted`,
      `${CERTIFICATE} expires within 30 days`,
    ]),
  );
  expect(summariesOn(worker)).toEqual(
    expect.arrayContaining([
      'kubelet is not running',
      'containerd will not start at boot',
      `${VOLUME} is not in /etc/fstab`,
      expect.stringMatching(`^${serviceVip} is held by h\\d and ${worker.name}`),
      expect.stringMatching(/^The clock is 3\d{3} seconds ahead/),
    ]),
  );
  expect(summariesOn(bystander)).toContainEqual(expect.stringContaining(`The member ${victim.name} is down`));
});

test('repair does not restart a second etcd member', async () => {
  await bystander.run(`echo '# edited' >>${MANIFESTS}/etcd.yaml`);
  const { exitCode, steps } = await ask('repair', bystander.name, '--yes');
  const manifest = await bystander.read(`${MANIFESTS}/etcd.yaml`);
  await bystander.write(`${MANIFESTS}/etcd.yaml`, manifest.replace('# edited\n', ''), 0o600);

  expect(exitCode).toBe(10);
  expect(steps).toMatchObject([{ outcome: 'refused', reason: expect.stringContaining('would cost quorum') }]);
  expect(manifest).toContain('# edited');
});

test('repair mends what is safe to mend, and once the rest is done by hand doctor is clean', async () => {
  const { exitCode, output, steps, summariesOn } = await ask(
    'repair',
    `${victim.name},${worker.name}`,
    '--yes',
    '--wait=300',
  );
  await victim.run(`rm ${CERTIFICATE}`);
  await worker.run('rm /usr/local/sbin/date /usr/local/bin/date');

  expect(
    steps.map(({ outcome }) => outcome),
    output,
  ).toEqual(Array(9).fill('done'));
  expect(exitCode).toBe(10);
  expect(summariesOn(victim)).toEqual([`${CERTIFICATE} expires within 30 days`]);
  expect(summariesOn(worker)).toEqual([expect.stringContaining('The clock')]);
  expect(await victim.run('ls /etc/kubernetes/stray-manifests')).toContain('kube-scheduler.yaml.bak');

  await cluster.settle();
  await expect
    .poll(async () => (await cluster.deployctl(['doctor'])).output, { timeout: PATIENCE.seconds * 1000 })
    .toContain('4 hosts: nothing is wrong.');
});
