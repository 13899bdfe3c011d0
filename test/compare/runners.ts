// The two programs that cases are played with.
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Host } from '../lab/host.ts';
import type { Lab } from '../lab/lab.ts';
import { system } from '../lab/sandbox.ts';
import { requireProgram } from '../lab/tools.ts';
import type { Project, RunResult } from '../project.ts';

const ORACLE = fileURLToPath(new URL('oracle', import.meta.url));

export interface Runner {
  /** The connection of the tasks that need no real login. */
  readonly connection: 'ssh' | 'warm';
  play(project: Project, args: string[], host: Host, lab: Lab): Promise<RunResult>;
}

export function deployctlRunner(cliFile: string): Runner {
  return {
    connection: 'ssh',
    play: (project, args) => project.start(process.execPath, [cliFile, 'run', ...args]).result,
  };
}

/** The folder of the `ansible` package that `ansible-playbook` runs. */
export async function ansibleLibrary(): Promise<string> {
  const python = /^#!(\S+)/.exec(readFileSync(requireProgram('ansible-playbook'), 'utf8'))?.[1];
  return (await system`${python} -c 'import ansible; print(ansible.__path__[0])'`).stdout.trim();
}

async function startWarmServer(host: Host, lab: Lab): Promise<string> {
  const library = join(lab.shareFolder, 'library', 'ansible');
  if (!existsSync(library)) {
    const source = await ansibleLibrary();
    for (const part of ['module_utils', 'modules', 'release.py']) {
      cpSync(join(source, part), join(library, part), { recursive: true, filter: (path) => !path.endsWith('.pyc') });
    }
    writeFileSync(join(library, '__init__.py'), '');
    cpSync(join(ORACLE, 'warm_server.py'), join(lab.shareFolder, 'warm_server.py'));
  }
  const server = `/usr/bin/python3 /share/warm_server.py /share/${host.name}.socket /share/library`;
  await host.run(`umask 022; env -i setsid --wait ${server} </dev/null >/run/warm.log 2>&1 || ! cat /run/warm.log`);
  return join(lab.shareFolder, `${host.name}.socket`);
}

export function ansibleRunner(connection: Runner['connection']): Runner {
  return {
    connection,
    async play(project, args, host, lab) {
      const env = {
        ANSIBLE_CONNECTION_PLUGINS: join(ORACLE, 'connection_plugins'),
        ANSIBLE_INTERNAL_POLL_INTERVAL: '0.01',
        ANSIBLE_SSH_CONTROL_PATH_DIR: lab.folder,
        PYTHONDONTWRITEBYTECODE: '1',
        WARM_SOCKET: connection === 'warm' ? await startWarmServer(host, lab) : undefined,
      };
      return project.ansiblePlaybook(args, { env });
    },
  };
}
