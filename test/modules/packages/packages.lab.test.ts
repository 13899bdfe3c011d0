import { createReadStream, existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { useLab } from '../../lab/use-lab.ts';
import { listen } from '../network/web-server.ts';
import { reach } from '../system/lab-host.ts';

// dnf itself is written in Python.
const lab = await useLab({ hosts: [{ python: true }] });
const [machine] = lab.hosts;
const host = reach(lab, machine);

const server = createServer((request, response) => {
  const file = join(lab.shareFolder, new URL(request.url, 'http://unused').pathname);
  if (existsSync(file)) createReadStream(file).pipe(response);
  else response.writeHead(404).end();
});
const web = `http://${lab.network.controller}:${await listen(server, lab.network.controller)}`;

// The host forgets the machine's own packages and sources, which makes apt quick and the tests the same everywhere.
await machine.run(String.raw`set -e
rm -rf /etc/apt/sources.list /etc/apt/sources.list.d/* /etc/apt/apt.conf.d/*
for folder in /var/lib/dpkg /var/lib/apt /var/cache/apt; do mount -t tmpfs -o mode=755 tmpfs $folder; done
mkdir -p /var/lib/dpkg/info /var/lib/dpkg/updates /var/lib/apt/lists/partial /var/cache/apt/archives/partial
printf 'Package: dpkg\nStatus: install ok installed\nVersion: 1.21\nArchitecture: %s\nMaintainer: lab\nDescription: dpkg\n' $(dpkg --print-architecture) > /var/lib/dpkg/status
mkdir -p /share/deb /share/rpm /etc/yum.repos.d /etc/zypp/repos.d
deb() {
  root=$(mktemp -d); mkdir $root/DEBIAN $root/etc; chmod 755 $root; echo $2 > $root/etc/$1.conf; echo /etc/$1.conf > $root/DEBIAN/conffiles
  printf 'Package: %s\nVersion: %s\nArchitecture: all\nSection: misc\nMaintainer: lab\nDescription: test\n%b' "$@" > $root/DEBIAN/control
  printf '#!/bin/sh\n/usr/sbin/policy-rc.d 2>/dev/null; echo $? > /run/policy\n' > $root/DEBIAN/postinst; chmod 755 $root/DEBIAN/postinst
  dpkg-deb -Znone -b $root /share/deb/$1_$2.deb
  { cat $root/DEBIAN/control; cd /share/deb; echo "Filename: ./$1_$2.deb"; stat -c 'Size: %s' $1_$2.deb; echo "SHA256: $(sha256sum < $1_$2.deb | cut -c-64)"; echo; } >> /share/deb/Packages
}
deb tool 1.0; deb tool 2.0; deb library 1.0; deb application 1.0 'Depends: library\nProvides: virtual\n'
rpm() {
  printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: test\nLicense: none\nBuildArch: noarch\n%b%%description\n%%files\n' "$1" "$2" "$3" > /tmp/spec
  rpmbuild --quiet -bb --define '_rpmdir /share/rpm' /tmp/spec
}
rpm tool 1.0; rpm tool 2.0; rpm library 1.0; rpm application 1.0 'Requires: library\nProvides: virtual\n'
createrepo_c -q /share/rpm
mkdir -p /etc/rpm; echo '%_dbpath /var/lib/rpm' > /etc/rpm/macros; command rpm --initdb
printf '[main]\nplugins=0\n' > /etc/dnf/dnf.conf; mkdir -p /etc/dnf/vars; echo 1 > /etc/dnf/vars/releasever`);

describe('Debian packages', () => {
  const source = `deb [trusted=yes] ${web}/deb ./`;
  const installed = () =>
    machine.run(
      String.raw`dpkg-query -W -f '${'$'}{db:Status-Abbrev}${'$'}{Package}=${'$'}{Version}\n' | grep -v dpkg | xargs`,
    );

  test('a source that cannot be read is taken out again', async () => {
    expect(await host.refuses('apt_repository', { repo: `deb ${web}/none ./`, update_cache_retries: 1 })).toMatch(
      /^Failed to update apt cache/,
    );
    expect(await machine.run('ls /etc/apt/sources.list.d')).toBe('');
    expect(await host.refuses('apt_repository', { repo: 'not a source' })).toMatch(/^Invalid repository/);
  });

  test('a source is added once', async () => {
    const { sources_added } = await host.converges('apt_repository', { repo: source, filename: 'lab' });
    expect(await machine.read(sources_added[0])).toBe(`${source}\n`);
    expect(await host.ok('apt', { cache_valid_time: 3600 })).toMatchObject({ changed: false, cache_updated: false });
  });

  test('versions are pinned, raised, held and lowered', async () => {
    await host.converges('apt', { name: 'tool=1.*', policy_rc_d: 101 });
    expect(await machine.run('cat /run/policy; ls /usr/sbin | grep policy-rc; :')).toBe('101');
    expect((await host.ok('apt', { name: ['tool', 'too*'], update_cache: true })).changed).toBe(false);
    await host.converges('dpkg_selections', { name: 'tool', selection: 'hold' });
    expect(await host.refuses('apt', { name: 'tool', state: 'latest' })).toMatch(/Held packages/);
    await host.converges('dpkg_selections', { name: 'tool', selection: 'install' });
    expect(await host.refuses('apt', { name: 'tool>=3' })).toMatch(/no available installation candidate/);
    for (const raise of [{ name: 'tool>=1.5' }, { name: 'tool', state: 'latest' }, { upgrade: true }]) {
      await host.converges('apt', raise);
      expect(await installed()).toBe('ii tool=2.0');
      await host.refuses('apt', { name: 'tool=1.0' });
      await host.ok('apt', { name: 'tool=1.0', allow_downgrade: true });
    }
  });

  test('package goes to apt, with its parameters', async () => {
    await host.converges('package', {
      name: ['application'],
      state: 'present',
      update_cache: true,
      cache_valid_time: 3600,
    });
    expect((await host.ok('package', { name: 'virtual', state: 'present' })).changed).toBe(false);
    expect((await host.ok('package', { name: [], state: 'absent' })).changed).toBe(false);
    const { packages } = (await host.ok('package_facts')).ansible_facts;
    expect(packages.library).toEqual([
      { name: 'library', version: '1.0', arch: 'all', category: 'misc', origin: '', source: 'apt' },
    ]);
    expect(await host.refuses('package', { name: 'nothing', state: 'present' })).toBe(
      "No package matching 'nothing' is available",
    );
    const defaultsFor = (name) => new Map(name === 'ansible.builtin.apt' ? [['state', 'absent']] : []);
    expect((await host.ok('package', { name: 'nothing' }, { defaultsFor })).changed).toBe(false);
    expect(await host.refuses('apt', { name: 'tool-' })).toMatch(/invalid package spec/);
    expect(await host.refuses('package', { name: 'tool', enablerepo: 'x' })).toMatch(/Unsupported parameter/);
  });

  test('packages are removed and purged', async () => {
    await host.converges('apt', { name: 'application,never-heard-of', state: 'absent', autoremove: true });
    expect(await installed()).toBe('rc application=1.0 rc library=1.0 ii tool=1.0');
    await host.converges('apt', { name: ['app*', 'library', 'tool'], state: 'absent', purge: true });
    expect(await installed()).toBe('');
  });

  test('package files are installed with their dependencies', async () => {
    await host.converges('apt', { deb: '/share/deb/application_1.0.deb' }, { requests: 3 });
    await host.converges('apt', { deb: `${web}/deb/tool_1.0.deb` }, { requests: 8 });
    expect(await installed()).toBe('ii application=1.0 ii library=1.0 ii tool=1.0');
  });

  test("a package file gets past its own hold, and past no other package's", async () => {
    await machine.run(String.raw`set -e
for version in 1 2 3; do
  mkdir -p /tmp/held/DEBIAN; conflict=$([ $version != 3 ] || echo 'Conflicts: tool')
  printf 'Package: held\nVersion: %s\nArchitecture: all\nMaintainer: lab\nDescription: test\n%s\n' $version "$conflict" > /tmp/held/DEBIAN/control
  dpkg-deb -Znone -b /tmp/held /tmp/held_$version.deb
done
dpkg -i /tmp/held_1.deb; apt-mark hold held tool`);
    expect(await host.refuses('apt', { deb: '/tmp/held_3.deb' })).toMatch(/^.apt-get install .* failed: .*held/is);
    await host.ok('apt', { deb: '/tmp/held_2.deb' });
    expect(await installed()).toMatch(/held=2 .*hi tool=1.0/);
    await machine.run('apt-mark unhold held tool; dpkg -P held');
  });

  test('a deb822 source takes the place of the old one', async () => {
    await host.converges('apt_repository', { repo: source.replace(' ', '   '), state: 'absent' });
    const args = { name: 'Lab Repo', uris: `${web}/deb`, suites: './', trusted: true };
    const { dest } = await host.converges('deb822_repository', args);
    expect(await machine.read(dest)).toBe(
      `X-Repolib-Name: Lab Repo\nSuites: ./\nTrusted: yes\nTypes: deb\nURIs: ${web}/deb\n`,
    );
    expect((await host.ok('apt', { name: 'tool', state: 'latest', update_cache: true })).changed).toBe(true);
    await machine.write('/share/key', '-----BEGIN PGP PUBLIC KEY BLOCK-----\n');
    const { key_filename } = await host.converges(
      'deb822_repository',
      { ...args, signed_by: `${web}/key` },
      { requests: 7 },
    );
    expect(await machine.read(dest)).toContain(`Signed-By: ${key_filename}\n`);
    await host.converges('deb822_repository', { name: args.name, state: 'absent' });
    expect(await machine.run('ls /etc/apt/sources.list.d /etc/apt/keyrings')).not.toContain('lab');
  });
});

describe('RPM packages', () => {
  const installed = () => machine.run('rpm -qa --qf "%{NAME}-%{VERSION}\\n" | sort | xargs');
  const repository = { name: 'lab', description: 'The lab', baseurl: `${web}/rpm`, gpgcheck: false };

  test('a repository shares its file with others', async () => {
    const other = '# theirs\n[other]\nname = Other\nenabled = 0\nbaseurl = file:///none\n\n';
    await machine.write('/etc/yum.repos.d/lab.repo', other);
    await host.converges('yum_repository', { ...repository, gpgkey: ['file:///a', 'file:///b'] });
    await host.converges('yum_repository', repository);
    expect(await machine.read('/etc/yum.repos.d/lab.repo')).toBe(
      `${other}[lab]\nbaseurl = ${web}/rpm\ngpgcheck = 0\nname = The lab\n\n`,
    );
    await host.converges('yum_repository', { name: 'other', file: 'lab', state: 'absent' });
  });

  test('dnf foretells its packages, and removes none when it is only to download', async () => {
    const name = 'library';
    expect((await host.ok('dnf', { name }, { checkMode: true })).results).toEqual(['Installed: library-1.0-1.noarch']);
    await host.ok('dnf', { name });
    await host.ok('dnf', { name, state: 'absent', download_only: true });
    expect((await host.ok('dnf', { name, state: 'absent' })).results).toEqual(['Removed: library-1.0-1.noarch']);
  });

  test('dnf installs, upgrades and, only if allowed, downgrades', async () => {
    const { results } = await host.converges('dnf', { name: ['tool-1.0', 'virtual'], update_cache: true });
    expect(results.sort()).toEqual(
      ['application-1.0', 'library-1.0', 'tool-1.0'].map((name) => `Installed: ${name}-1.noarch`),
    );
    await host.converges('yum', { name: 'tool', state: 'latest' }, { requests: 4 });
    expect((await host.ok('dnf', { name: 'tool-1.0' })).changed).toBe(false);
    await host.converges('dnf', {
      name: '/share/rpm/noarch/tool-1.0-1.noarch.rpm',
      allow_downgrade: true,
      disable_gpg_check: true,
    });
    expect(await host.run('dnf', { name: 'nothing' })).toMatchObject({
      failed: true,
      failures: ['No package nothing available.'],
    });
    const { packages } = (await host.ok('package_facts', { manager: 'rpm' })).ansible_facts;
    expect(packages.tool).toEqual([
      { name: 'tool', version: '1.0', release: '1', epoch: null, arch: 'noarch', source: 'rpm' },
    ]);
  });

  test('update_only upgrades nothing under state: present where dnf is dnf5', async () => {
    const args = { name: 'tool', state: 'present', update_only: true };
    await machine.write('/usr/local/bin/dnf5', '#!/bin/sh\nexec /usr/bin/dnf "$@"\n');
    await machine.run('chmod 755 /usr/local/bin/dnf5; ln -s dnf5 /usr/local/bin/yum');
    expect((await host.ok('dnf', { ...args, use_backend: 'yum' })).changed).toBe(false);
    await machine.run('rm /usr/local/bin/dnf5 /usr/local/bin/yum');
    expect((await host.ok('dnf', args)).results).toContain('Installed: tool-2.0-1.noarch');
  });

  test('dnf removes', async () => {
    await host.converges('package', { use: 'dnf', name: 'application, tool', state: 'absent' });
    expect(await installed()).toBe('library-1.0');
    expect((await host.ok('dnf', { autoremove: true })).results).toEqual(['Removed: library-1.0-1.noarch']);
  });

  test('dnf installs the names that stand beside * under latest', async () => {
    const { results } = await host.ok('dnf', { name: ['*', 'library'], state: 'latest' });
    expect(results).toEqual(['Installed: library-1.0-1.noarch']);
    await host.ok('dnf', { name: 'library', state: 'absent' });
  });

  test('package drives zypper', async () => {
    await host.ok('yum_repository', { ...repository, reposdir: '/etc/zypp/repos.d', enabled: true });
    await host.converges(
      'package',
      { use: 'zypper', name: ['tool', 'library'], state: 'present', update_cache: true },
      { requests: 2 },
    );
    expect(await installed()).toBe('library-1.0 tool-2.0');
    await host.converges('package', { use: 'zypper', name: 'tool', state: 'absent' });
  });
});
