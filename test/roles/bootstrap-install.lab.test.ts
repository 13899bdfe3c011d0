// The cluster test installs from an offline folder. These take the other two ways, with stand-ins for the programs.
import { expect, test } from 'vitest';
import { packageRoot } from '../../src/package-root.ts';
import { useLab } from '../lab/use-lab.ts';
import { Project } from '../project.ts';

const MIRROR = 'http://127.0.0.1:8080';
const SERVE = 'busybox httpd -p 127.0.0.1:8080 -h /srv';
const MAKE_DOWNLOADS = `cd /srv
  mkdir bin; echo kubeadm >kubeadm; echo containerd >bin/containerd; echo bridge >bridge
  tar -czf containerd.tgz bin; tar -czf cni.tgz bridge
  for file in kubeadm *.tgz; do sha256sum $file >$file.sha256; done
  ${SERVE}`;
const MAKE_REPOSITORY = `rm -rf /etc/apt/sources.list /etc/apt/sources.list.d/* /var/lib/apt/lists/* /etc/apt/apt.conf.d/*prox*
  mkdir -p /srv/deb /tmp/package/DEBIAN; cd /srv/deb
  for package in runtime:1 iptables:0 kubeadm:1.34.3-1.1 kubeadm:1.34.4-1.1 kubectl:1.34.3-1.1 kubelet:1.34.3-1.1; do
    name=\${package%:*} version=\${package#*:}
    printf 'Package: %s\\nVersion: %s\\nArchitecture: all\\nMaintainer: lab\\nDescription: none\\n' $name $version >/tmp/package/DEBIAN/control
    file=$name-$version.deb
    dpkg-deb --build /tmp/package $file
    { cat /tmp/package/DEBIAN/control; printf 'Filename: ./%s\\nSize: %s\\nSHA256: %.64s\\n\\n' $file $(stat -c %s $file) "$(sha256sum $file)"; } >>Packages
  done
  printf 'Date: %s\\nSHA256:\\n %.64s %s Packages\\n' "$(date -Ru)" "$(sha256sum Packages)" $(stat -c %s Packages) >Release
  gpg --batch --passphrase '' --quick-generate-key lab ed25519
  gpg --armor --export >Release.key; gpg --clearsign --output InRelease Release
  ${SERVE}`;

const lab = await useLab({ hosts: [{ setup: MAKE_DOWNLOADS }, { setup: MAKE_REPOSITORY }] });
const [downloading, packaged] = lab.hosts;

function install(host, taskFiles, vars) {
  const tasks = taskFiles.map((file) => ({ include_role: { name: 'bootstrap', tasks_from: file }, vars }));
  const project = new Project({
    'play.yml': JSON.stringify([{ hosts: host.name, become: true, gather_facts: false, tasks }]),
  });
  return project.deployctl(['run', 'play.yml', '-i', lab.inventoryFile], {
    env: { ANSIBLE_ROLES_PATH: `${packageRoot}/roles` },
  });
}

function download(downloads) {
  return install(downloading, ['download', 'install_folder'], {
    cluster_install: 'download',
    cluster_downloads: downloads,
  });
}

const fromMirror = (file) => ({ url: `${MIRROR}/${file}`, checksum: `sha256:${MIRROR}/${file}.sha256`, dest: file });

test('a download with the wrong checksum installs nothing', async () => {
  const { exitCode } = await download([
    { ...fromMirror('kubeadm'), dest: 'bin/kubeadm', checksum: `sha256:${'0'.repeat(64)}` },
  ]);
  expect(exitCode).toBe(2);
  expect(await downloading.run('ls /usr/local/bin')).toBe('');
});

test('downloads are verified, unpacked and installed, once', async () => {
  const downloads = [
    { ...fromMirror('kubeadm'), dest: 'bin/kubeadm' },
    { ...fromMirror('containerd.tgz'), unpack: '.' },
    { ...fromMirror('cni.tgz'), unpack: 'cni' },
  ];
  const { exitCode, output } = await download(downloads);
  expect(exitCode, output).toBe(0);
  expect(await downloading.run('stat -c "%a %n" /usr/local/bin/* /opt/cni/bin/*')).toBe(
    '755 /usr/local/bin/containerd\n755 /usr/local/bin/kubeadm\n755 /opt/cni/bin/bridge',
  );
  expect((await download(downloads)).recap.h1).toMatchObject({ changed: 0, failed: 0 });
});

test('apt installs the chosen version from a signed repository and holds it', async () => {
  const inState = (state) => ({
    bootstrap_host: { package_manager: 'apt-get', state },
    cluster_package_repository: MIRROR,
    cluster_containerd_package: 'runtime',
  });
  const { exitCode, output } = await install(packaged, ['install_packages'], inState('fresh'));
  expect(exitCode, output).toBe(0);
  expect(await packaged.run("dpkg-query -W -f '${Version} ${Status}' kubeadm")).toBe('1.34.3-1.1 hold ok installed');
  expect((await install(packaged, ['install_packages'], inState('member'))).recap.h2).toMatchObject({
    changed: 0,
    failed: 0,
  });
});
