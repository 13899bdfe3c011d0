import { describe, expect, test } from 'vitest';
import { useLab } from '../../lab/use-lab.ts';
import { reach } from './lab-host.ts';

const lab = await useLab({ hosts: [{}, { busybox: true }] });

describe.each(lab.hosts.map((machine, index) => [['coreutils', 'BusyBox'][index], machine, reach(lab, machine)]))(
  'with %s',
  (_, machine, host) => {
    test('all facts come in one request', async () => {
      await machine.run("mkdir '/mnt/a b'; mount -t tmpfs -o size=1m /dev/memory '/mnt/a b'");
      const { ansible_facts: facts, changed } = await host.ok(
        'gather_facts',
        {},
        { host: host.hostWith({ environment: { NOTE: 'two\nlines' } }) },
      );
      expect([changed, host.scripts.length]).toEqual([false, 1]);
      expect(facts).toMatchObject({
        ansible_system: 'Linux',
        ansible_hostname: machine.name,
        ansible_fqdn: machine.name,
        ansible_kernel: await machine.run('uname -r'),
        ansible_user_id: 'root',
        ansible_user_dir: '/root',
        ansible_env: { NOTE: 'two\nlines', SUDO_USER: lab.user },
        ansible_default_ipv4: { address: machine.address, interface: 'eth0', gateway: lab.network.gateway },
        ansible_all_ipv4_addresses: [machine.address],
        ansible_ssh_host_key_ed25519_public: machine.publicKey.split(' ')[1],
      });
      expect(facts.ansible_env).not.toHaveProperty('LC_ALL');
      expect(facts.ansible_memtotal_mb).toBeGreaterThan(0);
      expect(facts.ansible_date_time.iso8601_micro).toMatch(/^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{6}Z$/);
      expect(facts.ansible_locally_reachable_ips.ipv4).toContain(machine.address);
      expect(facts.ansible_mounts.find(({ mount }) => mount === '/mnt/a b').size_total).toBe(1024 * 1024);
    });

    test('a filter may leave out the prefix', async () => {
      const { ansible_facts } = await host.ok('setup', {
        gather_subset: '!all,!min,network',
        filter: ['ansible_*_ipv[4]*', 'hostname'],
      });
      expect(Object.keys(ansible_facts).sort()).toEqual([
        'ansible_all_ipv4_addresses',
        'ansible_default_ipv4',
        'ansible_hostname',
      ]);
    });

    test('facter and ohai are run where they are installed, and a failure is told', async () => {
      const args = { gather_subset: '!all,!min,facter,ohai', filter: ['facter*', 'ohai*'], gather_timeout: 1 };
      const install = (name: string, code: string) => machine.write(`/usr/bin/${name}`, `#!/bin/sh\n${code}`, 0o755);
      const gathered = async () => {
        const { ansible_facts, warnings = [] } = await host.ok('setup', args);
        return [ansible_facts, warnings];
      };
      expect(await gathered()).toEqual([{}, []]);
      await install('facter', `[ "$1" = --json ] || { echo no Puppet; exit 1; }; echo '{"rack-id": {"row-id": 4}}'`);
      await install('ohai', `echo '{"os": "linux"}'`);
      expect(await gathered()).toEqual([{ facter_rack_id: { 'row-id': 4 }, ohai_os: 'linux' }, []]);
      await install('facter', 'exec sleep 600');
      await install('ohai', 'echo [1]');
      expect(await gathered()).toEqual([
        {},
        [expect.stringMatching(/facter .* gather_timeout/), expect.stringMatching(/ohai .* no JSON object/)],
      ]);
      await machine.run('rm /usr/bin/facter /usr/bin/ohai');
    });

    test('local facts are read or run, and one that hangs is given up', async () => {
      await machine.run('mkdir /srv/facts');
      await machine.write('/srv/facts/ini.fact', '\uFEFF[Main]\r\nKey = 1\r\nshare = %(key)s0%%\r\n');
      await machine.run("cd /srv/facts; ln -s none gone.fact; printf '[a]\\nb = 5%%' >stray.fact");
      await machine.write('/srv/facts/run.fact', `#!/bin/sh\necho '{"n": 1}'`, 0o755);
      const args = { gather_subset: '!all,!min,local', fact_path: '/srv/facts' };
      expect((await host.ok('setup', args)).ansible_facts.ansible_local).toEqual({
        ini: { Main: { key: '1', share: '10%' } },
        gone: expect.stringMatching(/^Could not stat fact/),
        stray: expect.stringMatching(/^error loading facts as ini/),
        run: { n: 1 },
      });
      await machine.run('rm /srv/facts/gone.fact /srv/facts/stray.fact');
      await machine.write('/srv/facts/run.fact', '#!/bin/sh\nexec sleep 600', 0o755);
      expect((await host.ok('setup', { ...args, gather_timeout: 1 })).warnings).toEqual([
        expect.stringContaining('run.fact'),
      ]);
    });
  },
);
