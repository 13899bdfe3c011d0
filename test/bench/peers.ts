// The programs that deployctl is timed against.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { requireProgram } from '../lab/tools.ts';
import { installFromPypi } from '../setup/pypi.ts';
import { PEER_VERSIONS } from '../setup/requirements.ts';

/** Those that play playbooks. pyinfra does not. */
export type Peer = 'Ansible' | 'Mitogen' | 'ansible-core-rs';

export interface PeerCommand {
  readonly command: string[];
  readonly env?: NodeJS.ProcessEnv;
}

/** Each has an environment of its own, since Mitogen puts the folder that it lies in first on Python's path. */
export function installPeer(name: keyof typeof PEER_VERSIONS): Promise<string> {
  return installFromPypi(name, [`${name}==${PEER_VERSIONS[name]}`], '/usr/bin/python3');
}

async function mitogenSettings(): Promise<NodeJS.ProcessEnv> {
  const library = join(await installPeer('mitogen'), '../lib');
  const strategies = join(library, readdirSync(library)[0], 'site-packages/ansible_mitogen/plugins/strategy');
  return { ANSIBLE_STRATEGY: 'mitogen_linear', ANSIBLE_STRATEGY_PLUGINS: strategies };
}

/** What stands for `ansible-playbook`. */
export async function peerCommand(peer: Peer): Promise<PeerCommand> {
  if (peer === 'ansible-core-rs') return { command: [join(await installPeer(peer), 'ansible'), 'playbook'] };
  return { command: [requireProgram('ansible-playbook')], env: peer === 'Mitogen' ? await mitogenSettings() : {} };
}
