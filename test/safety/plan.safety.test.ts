import { expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { book } from '../plan/play.ts';
import { Project } from '../project.ts';

const lab = await useLab({ hosts: [{ systemd: true }], api: true });
const [machine] = lab.hosts;

await lab.api.installKubeconfig(machine, '/etc/kubeconfig');
await machine.run(String.raw`set -e
rm -rf /etc/apt/sources.list /etc/apt/sources.list.d/* /etc/apt/apt.conf.d/*
for folder in /var/lib/dpkg /var/lib/apt /var/cache/apt; do mount -t tmpfs -o mode=755 tmpfs $folder; done
mkdir -p /var/lib/dpkg/info /var/lib/dpkg/updates /var/lib/apt/lists/partial /var/cache/apt/archives/partial /srv/deb
control='Package: %s\nVersion: %s\nArchitecture: all\nMaintainer: lab\nDescription: test\n'
printf "Status: install ok installed\n$control" dpkg 1 >/var/lib/dpkg/status
cd /srv/deb; mkdir -p root/DEBIAN root/etc/systemd/system; echo packaged >root/etc/tool.conf
printf '[Service]\nExecStart=/bin/sleep 600\n[Install]\nWantedBy=multi-user.target\n' >root/etc/systemd/system/tool.service
printf "$control" tool 1 >root/DEBIAN/control; dpkg-deb -Znone -b root tool.deb
{ cat root/DEBIAN/control; echo 'Filename: ./tool.deb'; stat -c 'Size: %s' tool.deb; printf 'SHA256: %.64s\n' "$(sha256sum tool.deb)"; } >Packages
ssh-keygen -q -t ed25519 -N '' -f key`);

function open(tasks, handlers) {
  const project = new Project({ 'site.yml': book(tasks, handlers) });
  return {
    save: () => project.deployctl(['plan', 'site.yml', '-i', lab.inventoryFile, '--become', '--save', 'saved']),
    apply: () => project.deployctl(['run', '--plan', 'saved']),
  };
}

test('a saved plan sets up a service whose parts each need the one before, and then there is no drift', async () => {
  const { save, apply } = open(
    `
  - apt_repository: {repo: "deb [trusted=yes] file:/srv/deb ./"}
  - apt: name=tool
  - group: name=tools
  - user: name=tool group=tools
  - authorized_key: {user: tool, key: "${(await machine.read('/srv/deb/key.pub')).trim()}"}
  - file: path=/srv/tool state=directory owner=tool
  - {lineinfile: path=/etc/tool.conf line=ours, notify: restart}
  - mount: src=tmpfs path=/mnt/tool fstype=tmpfs state=mounted
  - systemd: name=tool state=started enabled=true daemon_reload=true`,
    '\n  - {name: restart, systemd: name=tool state=restarted}',
  );
  expect(await save()).toMatchObject({ exitCode: 10 });
  const { exitCode, output } = await apply();
  expect(exitCode, output).toBe(0);
  expect(await machine.run('cat /etc/tool.conf; systemctl is-active tool')).toBe('packaged\nours\nactive');
  expect((await save()).stdout).toContain('No drift');

  await machine.run('systemctl stop tool');
  expect((await apply()).output).toContain('Refused to start service tool: it is not in the plan');
});

test('an object that has been edited since the plan is left as it is', async () => {
  const { save, apply } = open(`
  - k8s:
      kubeconfig: /etc/kubeconfig
      definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: size, namespace: default}, data: {size: planned}}`);
  const size = () => lab.api.kubectl(['get', 'configmap/size', '--output=jsonpath={.data.size}']);
  await lab.api.kubectl(['create', 'configmap', 'size', '--from-literal=size=old']);
  await save();
  await lab.api.kubectl(['patch', 'configmap/size', '--patch={"data": {"size": "by hand"}}']);
  expect([(await apply()).exitCode, await size()]).toEqual([2, 'by hand']);
  await save();
  expect([(await apply()).exitCode, await size()]).toEqual([0, 'planned']);
});

test('so is one that has come since, in a namespace that the plan found missing', async () => {
  const { save, apply } = open(`
  - k8s: {kubeconfig: /etc/kubeconfig, kind: Namespace, name: later}
  - k8s: {kubeconfig: /etc/kubeconfig, kind: ConfigMap, name: size, namespace: later, definition: {data: {size: planned}}}`);
  const inLater = (...args) => lab.api.kubectl(['--namespace=later', ...args]);
  const size = () => inLater('get', 'configmap/size', '--output=jsonpath={.data.size}');
  await save();
  await inLater('create', 'namespace', 'later');
  await inLater('create', 'configmap', 'size', '--from-literal=size=theirs');
  expect([(await apply()).exitCode, await size()]).toEqual([2, 'theirs']);
  await inLater('delete', 'configmap/size');
  expect([(await apply()).exitCode, await size()]).toEqual([0, 'planned']);
});
