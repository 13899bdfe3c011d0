import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { needsOpenSsh } from '../../../src/transport/ssh/capabilities.ts';
import { SshConfig } from '../../../src/transport/ssh/config.ts';
import { ConfigResolver } from '../../../src/transport/ssh/resolve-config.ts';
import { requireProgram } from '../../lab/tools.ts';
import { Project } from '../../project.ts';

const ssh = requireProgram('ssh');
const HOSTS = ['web1', 'WEB2', 'db1', 'other', '192.0.2.1', '2001:db8::1', 'admin@web1'];

test.each([
  'Host *\n  User all',
  'Host web* !web2\n  Port 2200\nHost=192.0.2.?\n  User numbered',
  'host * !db1\r\n  port 2200\r\n',
  'Host "db1" other # two\n  HostName 192.0.2.9',
  'HostName %h.example.org',
  'Match host db*\n  User matched',
  'Match final all\n  User last',
  'UserKnownHostsFile /keys/%h',
  'UserKnownHostsFile /keys/%C',
  'Host web*\n  Include FOLDER/included',
  'Include FOLDER/incl*',
])('every host gets what ssh -G says of it under %j', async (text) => {
  const project = new Project({ included: 'Host web1 db1\n  User included' });
  project.write({ config: text.replace('FOLDER', project.folder) });
  const resolver = new ConfigResolver();
  const options = ['-F', project.path('config')];
  const essentials = (config) => [config.hostname, config.port, config.user, config.paths('userknownhostsfile')];
  for (const address of HOSTS) {
    const destination = { program: 'ssh', options, address };
    const listing = execFileSync(ssh, ['-GT', ...options, address], { encoding: 'utf8' });
    expect(essentials(await resolver.resolve(destination))).toEqual(essentials(new SshConfig(destination, listing)));
  }
});

test('hosts that the configuration treats alike cost one run of ssh', async () => {
  const project = new Project({
    ssh: `#!/bin/sh\necho >>"$0.runs"\nexec ${ssh} "$@"\n`,
    config: 'Host bastion\n  User b',
  });
  chmodSync(project.path('ssh'), 0o755);
  const resolver = new ConfigResolver();
  const destination = { program: project.path('ssh'), options: ['-F', project.path('config')] };
  await Promise.all(Array.from({ length: 250 }, (_, n) => resolver.resolve({ ...destination, address: `node${n}` })));
  expect(project.read('ssh.runs')).toBe('\n');
});

test.each(['-oProxyCommand=id', 'a;b', 'a b', '$(id)', ''])('%j is no host name', async (address) => {
  await expect(new ConfigResolver().resolve({ program: 'ssh', options: [], address })).rejects.toThrow(
    'not a valid host',
  );
});

test.each([
  ['-C -o ControlMaster=auto -o ControlPersist=30m -o ConnectionAttempts=100', false],
  ['-A', true],
  ['-R 8080:localhost:80', true],
  ['-o CertificateFile=/cert', true],
  ['-o RevokedHostKeys=/revoked', true],
  ['-o KexAlgorithms=diffie-hellman-group14-sha256', true],
])('%s needs OpenSSH: %s', async (words, expected) => {
  const options = ['-F', '/dev/null', '-o', 'IdentityFile=none', ...words.split(' ')];
  expect(await needsOpenSsh(await new ConfigResolver().resolve({ program: 'ssh', options, address: 'node1' }))).toBe(
    expected,
  );
});
