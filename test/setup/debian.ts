import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { $ } from 'zx';
import { SYSTEM_PATH } from '../lab/sandbox.ts';
import { debian13Folder } from '../lab/systems.ts';
import { findProgram } from '../lab/tools.ts';
import { DEBIAN_13_PACKAGES, type DebianPackages } from './requirements.ts';

/** Debian starts these on installation, but only lab hosts are to run them. */
const SERVICES: Record<string, string[]> = {
  bird2: ['bird.service'],
  containerd: ['containerd.service'],
  firewalld: ['firewalld.service'],
  keepalived: ['keepalived.service'],
  nftables: ['nftables.service'],
  'openssh-server': ['ssh.socket', 'ssh.service'],
  ufw: ['ufw.service'],
};

export async function installDebianPackages(packages: DebianPackages): Promise<void> {
  const missing = Object.entries(packages).flatMap(([name, file]) => (existsSync(file) ? [] : [name]));
  if (missing.length === 0) return;
  if (!findProgram('apt-get')) throw new Error(`there is no apt-get to install ${missing.join(', ')}`);

  console.log(`Installing Debian packages: ${missing.join(' ')}`);
  const run = $({ quiet: true, env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } });
  const apt = ['apt-get', '--quiet', '--yes', '--option=DPkg::Lock::Timeout=300'];
  // One unreachable source fails the update, while the others may have all we need.
  await run`${apt} update`.nothrow();
  const units = missing.flatMap((name) => SERVICES[name] ?? []);
  // Masked beforehand, because a firewall that ran for a moment could already cut the machine off.
  for (const unit of units) await run`systemctl mask ${unit}`.nothrow();
  try {
    await run`${apt} install --no-install-recommends --no-remove ${missing} </dev/null`;
  } finally {
    for (const unit of units) await run`systemctl unmask ${unit}; systemctl disable ${unit}`.nothrow();
  }
}

export async function installDebian13(): Promise<void> {
  if (existsSync(debian13Folder)) return;
  await installDebianPackages({
    'debian-archive-keyring': '/usr/share/keyrings/debian-archive-keyring.gpg',
    mmdebstrap: '/usr/bin/mmdebstrap',
  });
  console.log(`Installing Debian 13 into ${debian13Folder}, which takes a minute or two`);
  const script = fileURLToPath(new URL('debian13.sh', import.meta.url));
  const run = $({ quiet: true, nothrow: true, env: { ...process.env, PATH: SYSTEM_PATH } });
  const { ok, stderr } = await run`bash ${script} ${debian13Folder} ${DEBIAN_13_PACKAGES} </dev/null`;
  if (!ok) throw new Error(`mmdebstrap could not install Debian 13\n${stderr.slice(-2000)}`.trim());
}
