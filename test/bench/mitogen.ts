import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { system } from '../lab/sandbox.ts';
import { toolsFolder } from '../lab/tools.ts';

const PACKAGES = [
  ...['ansible-core', 'ansible-mitogen', 'python3-mitogen'],
  ...['distutils', 'jinja2', 'markupsafe', 'packaging', 'resolvelib', 'yaml'].map((name) => `python3-${name}`),
];
const LIBRARY = 'usr/lib/python3/dist-packages';

/** Debian's Ansible with Debian's Mitogen. They are unpacked, as installing would put another Ansible on PATH. */
export async function unpackMitogen(): Promise<{ command: string[]; env: NodeJS.ProcessEnv }> {
  const folder = join(toolsFolder, 'mitogen');
  if (!existsSync(folder)) {
    const partial = `${folder}.partial`;
    rmSync(partial, { recursive: true, force: true });
    mkdirSync(partial, { recursive: true });
    await system({ cwd: partial, env: process.env })`apt-get download ${PACKAGES} &&
      for archive in *.deb; do dpkg-deb --extract "$archive" . && rm "$archive"; done &&
      /usr/bin/python3 -m compileall -q ${LIBRARY}`;
    renameSync(partial, folder);
  }
  return {
    command: ['/usr/bin/python3', join(folder, 'usr/bin/ansible-playbook')],
    env: {
      PYTHONPATH: join(folder, LIBRARY),
      ANSIBLE_STRATEGY: 'mitogen_linear',
      ANSIBLE_STRATEGY_PLUGINS: join(folder, LIBRARY, 'ansible_mitogen/plugins/strategy'),
    },
  };
}
