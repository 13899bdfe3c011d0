import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { packageRoot } from '../../src/package-root.ts';
import { Project } from '../project.ts';
import { playCases, site } from './play-role.ts';

const documents = (text) => parseAllDocuments(text).map((document) => document.toJS());

describe('inventories/local', () => {
  const play = (project, ...flags) =>
    project.deployctl([
      'run',
      site,
      '-i',
      join(packageRoot, 'inventories/local'),
      '-e',
      `local_output=${project.folder}`,
      ...flags,
    ]);

  test('is played into folders, and neither a second run nor the classic rules change anything', async () => {
    const project = new Project();
    expect(await play(project)).toMatchObject({ exitCode: 0 });
    expect(project.read('node2/etc/fstab')).toMatch(/local-volumes\/vol2 none bind,nofail 0 0\n$/);
    expect(documents(project.read('objects/keepalived-workload.yml')).at(-1).kind).toBe('DaemonSet');
    const unchanged = { changed: 0, failed: 0 };
    expect((await play(project, '--ansible-version', '2.18')).recap).toMatchObject({
      node1: unchanged,
      node3: unchanged,
    });
  });

  test("without the provisioner, volumes get the provisioner's names", async () => {
    const project = new Project();
    await play(project, '-t', 'local_volumes', '-e', 'local_volumes_provisioner=false');
    const fnv = (text) =>
      [...Buffer.from(text)].reduce((hash, byte) => Math.imul(hash ^ byte, 16777619) >>> 0, 2166136261);
    const names = documents(project.read('objects/local-volumes-node2.yml')).map((volume) => volume.metadata.name);
    expect(names).toEqual(['vol1', 'vol2'].map((name) => `local-pv-${fnv(`${name}node2local-storage`).toString(16)}`));
    expect(existsSync(project.path('objects/local-volumes-workload.yml'))).toBe(false);
  });
});

describe('local_volumes', async () => {
  const root = '{{ kube_manifest_dir }}';
  const withMounts = (...bindMounts) => ({
    local_volumes_classes: [{ name: 'a', hostDir: `${root}/mnt/`, bindMounts }],
  });
  const refused = {
    twice: [
      withMounts({ srcRoot: `${root}/a`, mounts: ['vol10'] }, { srcRoot: `${root}/b`, volPerNode: 1 }),
      'same source or mount point',
    ],
    climbing: [withMounts({ srcRoot: `${root}/a`, mounts: ['..'] }), "volume's name"],
    relative: [withMounts({ srcRoot: 'data', mounts: ['one'] }), 'absolute paths'],
    misspelt: [withMounts({ srcRoot: `${root}/a`, mount: ['one'] }), 'mount'],
  };
  const cases = {
    numbered: withMounts({ srcRoot: `${root}/a`, volPerNode: 2 }, { srcRoot: `${root}/b`, volPerNode: 1 }),
    kubespray: { local_volume_provisioner_enabled: true },
    spelt: {
      local_volume_provisioner_enabled: true,
      local_volume_provisioner_storage_classes: {
        snake: { host_dir: '/mnt/s', volume_mode: 'Block', name_pattern: 'sd*', access_mode: 'ReadWriteOncePod' },
        camel: { hostDir: '/mnt/c', fsType: 'xfs', blockCleanerCommand: ['/shred'], reclaimPolicy: 'Retain' },
      },
    },
    bare: { local_volumes_classes: [] },
    ...Object.fromEntries(Object.entries(refused).map(([name, [settings]]) => [name, settings])),
  };
  const shared = { local_volumes_mount: false, local_volumes_fstab: `${root}/fstab`, cluster_objects_dir: 'objects' };
  const played = await playCases({ name: 'local_volumes' }, cases, shared);

  test('volPerNode numbers volumes by entry and position', () => {
    expect(played.project.read('numbered/fstab').match(/(?<=\/mnt\/)\S+/g)).toEqual(['vol00', 'vol01', 'vol10']);
  });

  test("Kubespray's variables give a class with no mounts, and a host without classes gets no provisioner", () => {
    const maps = documents(played.project.read('objects/local-volumes-workload.yml'))
      .filter(({ kind }) => kind === 'ConfigMap')
      .map(({ data }) => JSON.parse(data.storageClassMap));
    expect(maps).toHaveLength(3);
    expect(maps).toContainEqual({
      snake: {
        hostDir: '/mnt/s',
        mountDir: '/mnt/s',
        volumeMode: 'Block',
        namePattern: 'sd*',
        accessMode: 'ReadWriteOncePod',
      },
      camel: {
        hostDir: '/mnt/c',
        mountDir: '/mnt/c',
        volumeMode: 'Filesystem',
        fsType: 'xfs',
        blockCleanerCommand: ['/shred'],
      },
    });
    expect(documents(played.project.read('objects/local-volumes-storage-classes.yml'))).toContainEqual(
      expect.objectContaining({ metadata: expect.objectContaining({ name: 'camel' }), reclaimPolicy: 'Retain' }),
    );
    expect(maps).toContainEqual({
      'local-storage': { hostDir: '/mnt/disks', mountDir: '/mnt/disks', volumeMode: 'Filesystem' },
    });
    expect(played.recap.bare.failed).toBe(0);
  });

  test.each(Object.entries(refused))('%s is refused before anything is written', (name, [, message]) => {
    expect(played.failure(name)).toContain(message);
    expect(existsSync(played.project.path(name))).toBe(false);
  });
});

describe("keepalived's static pod", async () => {
  const cases = {
    long: { keepalived_api_password: 'abcdefgh-the-rest' },
    short: { keepalived_api_password: 'other' },
    ipv6: { keepalived_api_vip: '2001:db8::100', keepalived_api_password: 'unused' },
    vrid: { keepalived_api_vrid: 256 },
    name: { keepalived_api_vip: 'api.example.com' },
    peers: { keepalived_api_unicast_peers: ['192.0.2.11; reboot'] },
  };
  const shared = {
    keepalived_api_vip: '192.0.2.100',
    keepalived_api_interface: 'eth0',
    kube_config_dir: '{{ kube_manifest_dir }}',
  };
  const { project, output, failure } = await playCases({ name: 'keepalived', tasks_from: 'api_vip' }, cases, shared, [
    '--diff',
  ]);

  test('a long password is cut to eight characters, with a warning, and not shown', () => {
    expect(project.read('long/keepalived-api/keepalived.conf')).toContain('auth_pass "abcdefgh"\n');
    expect(output).toContain('only the first eight characters');
    expect(output).not.toContain('abcdefgh');
  });

  test('IPv6 has no authentication', () => {
    expect(project.read('ipv6/keepalived-api/keepalived.conf')).not.toContain('auth');
  });

  test('another configuration gives another pod', () => {
    const annotations = (host) => parse(project.read(`${host}/keepalived-api.yml`)).metadata.annotations;
    expect(annotations('long')).not.toEqual(annotations('short'));
  });

  test('bad settings are refused by name', () => {
    expect(failure('vrid')).toContain('keepalived_api_vrid must be from 1 to 255');
    expect(failure('name')).toContain('keepalived_api_vip must be an IP address');
    expect(failure('peers')).toContain('keepalived_api_unicast_peers must be addresses');
  });
});
