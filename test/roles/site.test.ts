// What deployctl.cluster.site says and decides before it needs a host.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packageRoot } from '../../src/package-root.ts';
import { Project, runCli } from '../project.ts';

const SITE = 'deployctl.cluster.site';
const HOSTS = `[kube_control_plane]
first
second
[kube_node]
worker
[all:vars]
ansible_connection=local
ansible_become=false
`;

function warningsIn(output) {
  return [...output.matchAll(/^\[WARNING\]: (.*(?:does not read).*)$/gm)].map(([, text]) => text);
}

/** No task has this tag, so no host is touched. */
async function warnings(files, flags = [], command = ['run', SITE]) {
  const args = [...command, '-i', 'hosts', '--tags=none', ...flags];
  const { exitCode, output } = await runCli({ hosts: HOSTS, ...files }, args);
  expect(exitCode, output).toBe(0);
  return warningsIn(output);
}

const setting = (names) => ({ 'group_vars/all.yml': names.map((name) => `${name}: "{{ undef() }}"\n`).join('') });

describe('variables that are not read', () => {
  test('a mistaken name gets the nearest right one', async () => {
    const meant = {
      cluster_instal: 'cluster_install',
      clutser_install: 'cluster_install',
      Cluster_Install: 'cluster_install',
      clusterInstall: 'cluster_install',
      cluster_boostrap: 'cluster_bootstrap',
      cluster_offline_dir: 'cluster_offline_folder',
      cluster_network: 'cluster_pod_network',
      cluster_version: 'kube_version',
      cluster_check_enable: 'cluster_check_enabled',
      kube_pod_subnet: 'kube_pods_subnet',
      kube_apiserver_prot: 'kube_apiserver_port',
      kube_vip_adress: 'kube_vip_address',
      kubevip_address: 'kube_vip_address',
      kube_vip_enableserviceselection: 'kube_vip_enableServicesElection',
      keepalive_vip: 'keepalived_vip',
      keepalived_virtual_interface: 'keepalived_interface',
      local_volume_classes: 'local_volumes_classes',
      etcd_anchor_enable: 'etcd_anchor_enabled',
    };
    const found = (await warnings(setting(Object.keys(meant)))).map((text) => /'(\w+)'.*'(\w+)'/.exec(text).slice(1));
    expect(Object.fromEntries(found)).toEqual(meant);
  });

  test("Kubespray's settings name ours, and those of a kind share a warning", async () => {
    const names = ['kube_network_plugin', 'container_manager', 'kubelet_max_pods', 'kube_cpu_reserved', 'helm_enabled'];
    expect((await warnings(setting(names))).map((text) => text.replace(/ \(.*/, ''))).toEqual([
      "deployctl.cluster does not read Kubespray's 'kube_network_plugin'. Use 'cluster_pod_network'.",
      "deployctl.cluster does not read Kubespray's 'container_manager'. The runtime is always containerd.",
      "deployctl.cluster does not read Kubespray's 'kubelet_max_pods', 'kube_cpu_reserved'. Use 'cluster_kubelet_config'.",
      "deployctl.cluster does not read Kubespray's 'helm_enabled'.",
    ]);
  });

  test('a setting that only the other roles read is named when the bootstrap is on', async () => {
    const files = setting(['kube_proxy_strict_arp']);
    expect(await warnings(files, ['-e', 'cluster_bootstrap=false'])).toEqual([]);
    // As a plan, since the bootstrap's play has tasks that every tag selects.
    expect(await warnings(files, ['-e', 'cluster_bootstrap=true', '--skip-tags=always'], ['plan', SITE])).toEqual([
      expect.stringContaining("The bootstrap does not read Kubespray's 'kube_proxy_strict_arp'."),
    ]);
  });

  test.each(['run', 'plan'])(
    '%s warns once, wherever it was set, with its place and without its value',
    async (command) => {
      const files = {
        hosts: `${HOSTS}cluster_instal=hidden\n`,
        'host_vars/worker.yml': '\nkube_vip_adress: hidden\n',
        'own.yml': `- import_playbook: ${SITE}\n  vars: {cluster_timout: hidden}\n`,
      };
      const found = await warnings(files, ['-e', 'keepalived_pasword=hidden'], [command, 'own.yml']);
      expect(found).toEqual([
        expect.stringMatching(/'cluster_instal'.*hosts:9:/),
        expect.stringMatching(/'kube_vip_adress'.*worker.yml:2:/),
        expect.stringMatching(/'cluster_timout'.*own.yml:2:/),
        expect.stringContaining("'keepalived_pasword'"),
      ]);
      expect(found.join()).not.toContain('hidden');
    },
  );

  test('unrelated names pass', async () => {
    const names = `cluster_name cluster_id cluster_env cluster_owner cluster_admin_email docker_timeout k3s_version ip mode
      nodes my_domain kube_prometheus_version ntp_servers http_proxy etcd local_user ansible_port _kube_vip_rules`;
    expect(await warnings(setting(names.split(/\s+/)))).toEqual([]);
  });

  test('a name passes if another variable uses it, or the inventory calls it its own', async () => {
    const variables = `
      cluster_vip_prefix: 192.0.2
      cluster_vip: "{{ cluster_vip_prefix }}.100"
      calico_mtu: 1400
      keepalived_instances: []
      cluster_ignore_variables: [calico_*, keepalived_instances]`;
    expect(await warnings({ 'group_vars/all.yml': variables })).toEqual([]);
  });

  test("other playbooks and other hosts are the user's own business", async () => {
    const own = { ...setting(['kube_network_plugin']), 'site.yml': '- {hosts: all, gather_facts: false}' };
    expect(await warnings(own, [], ['run', 'site.yml'])).toEqual([]);
    expect(await warnings({ hosts: `${HOSTS}[web]\nproxy keepalived_instances=2\n` })).toEqual([]);
  });

  test.each(readdirSync(join(packageRoot, 'inventories')))('inventories/%s passes', async (name) => {
    const inventory = join(packageRoot, 'inventories', name);
    const { output } = await runCli({}, ['run', SITE, '-i', inventory, '--tags=none', '--skip-tags=always']);
    expect([warningsIn(output), output]).toEqual([[], expect.stringContaining('PLAY RECAP')]);
  });

  test("every name that the roles' defaults and site.yml fall back on is known", async () => {
    const files = readdirSync(join(packageRoot, 'roles'), { recursive: true })
      .filter((path) => path.endsWith('defaults/main.yml'))
      .map((path) => join(packageRoot, 'roles', path));
    const text = [...files, join(packageRoot, 'site.yml')].map((file) => readFileSync(file, 'utf8')).join();
    const names = new Set(text.match(/(?<![.\w])\w+(?=\)? \| default)/g));
    names.delete('cluster_bootstrap');
    expect(names).toContain('etcd_anchor_enabled');
    const variables = Object.fromEntries([...names].map((name) => [name, false]));
    expect(await warnings({}, ['--skip-tags=always', '-e', JSON.stringify(variables)])).toEqual([]);
  });
});

describe('the cluster check', () => {
  const check = (...flags) => runCli({ hosts: HOSTS }, ['run', SITE, '-i', 'hosts', '--tags=cluster_check', ...flags]);
  const BUILT = '--extra-vars=cluster_bootstrap=true';

  test.each([
    ['cluster_pod_network is none', [BUILT, '-e', 'cluster_pod_network=none']],
    ['check mode starts no pod', [BUILT, '--check']],
    ['check mode starts no pod', ['-e', 'cluster_pod_network=none cluster_check_enabled=true', '--check']],
    ['no control plane is among the hosts of this run', [BUILT, '--limit=worker']],
  ])('is skipped because %s', async (reason, flags) => {
    const { exitCode, output } = await check(...flags);
    expect([exitCode, output.match(/The cluster check is skipped, because [^.]*/g)]).toEqual([
      0,
      [`The cluster check is skipped, because ${reason}`],
    ]);
  });

  test.each([
    ['for a cluster that is taken as given', []],
    ['when turned off', [BUILT, '-e', 'cluster_check_enabled=false']],
  ])('is left out %s', async (_, flags) => {
    const { exitCode, recap } = await check('--check', ...flags);
    expect([exitCode, recap.first.ok]).toEqual([0, 0]);
  });
});

describe('outside a clone', () => {
  test.each(['site', 'remove-node', 'remove-etcd-member', 'reset'])(
    '%s.yml hints at a name that works',
    async (name) => {
      const project = new Project({ hosts: HOSTS });
      const missing = await project.deployctl(['run', `${name}.yml`, '-i', 'hosts']);
      const hinted = /deployctl\.cluster\.[\w-]+/.exec(missing.stderr)?.[0];
      expect(hinted).toBe(`deployctl.cluster.${name}`);
      expect((await project.deployctl(['run', hinted, '-i', 'hosts', '--syntax-check'])).exitCode).toBe(0);
    },
  );

  test('no role tells the user to play a file of the clone', () => {
    const files = ['roles', 'templates'].flatMap((folder) =>
      readdirSync(join(packageRoot, folder), { recursive: true })
        .filter((path) => /\.(yml|sh|njk)$/.test(path))
        .map((path) => join(folder, path)),
    );
    const advice = /\b(play|run|with) (site|reset|remove-[\w-]+)\.yml/i;
    expect(files.filter((file) => advice.test(readFileSync(join(packageRoot, file), 'utf8')))).toEqual([]);
  });

  test.each([
    ['kube-vip', true],
    ['keepalived', false],
  ])("with %s as the provider, init's inventory has kube_vip_enabled %s", async (provider, isEnabled) => {
    const project = new Project();
    await project.deployctl(['init']);
    const flags = ['-i', 'inventory', '-e', `cluster_bootstrap=true cluster_vip_provider=${provider}`];
    const { stdout } = await project.deployctl(['explain', 'node1', 'kube_vip_enabled', ...flags]);
    expect(stdout).toMatch(new RegExp(`^kube_vip_enabled = ${isEnabled}`));
  });

  test('kube-vip is not written for the address that the bootstrap gives to keepalived', async () => {
    const settings = `cluster_bootstrap=true cluster_vip_provider=keepalived cluster_vip=192.0.2.100
      kube_vip_enabled=true kube_vip_address=192.0.2.100 kube_vip_controlplane_enabled=true kube_vip_arp_enabled=true`;
    const { exitCode, recap } = await runCli({ hosts: HOSTS }, [
      'run',
      SITE,
      '-i',
      'hosts',
      '--check',
      '-t',
      'kube_vip',
      '-e',
      settings,
    ]);
    expect([exitCode, recap.first.changed]).toEqual([0, 0]);
  });
});
