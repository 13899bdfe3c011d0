import { onTestFinished } from 'vitest';
import { ConnectionPool } from '../../src/transport/pool.ts';
import { sh } from '../../src/transport/script.ts';

/** A pool that is closed after the test. */
export function openPool(operator = {}, afterTest = onTestFinished) {
  const pool = new ConnectionPool({ warn() {}, ...operator });
  afterTest(() => pool.closeAll());
  return pool;
}

/** A lab host as a target that owes nothing to this machine's SSH configuration. `options` are ssh's `-o` options. */
export function targetOf(lab, host, { options = [], ...more } = {}) {
  const settings = [...options, `UserKnownHostsFile=${lab.knownHostsFile}`, 'IdentityAgent=none'];
  return {
    kind: 'ssh',
    address: host.address,
    user: lab.user,
    privateKeyFile: lab.privateKeyFile,
    sshArguments: ['-F', '/dev/null', ...settings.flatMap((setting) => ['-o', setting])],
    hostKeyChecking: true,
    timeoutSeconds: 60,
    retries: 0,
    ...more,
  };
}

export function code(text) {
  return sh`eval ${text}`;
}

export async function output(connection, script, become = undefined) {
  const { status, stdout, stderr } = await connection.request({ script: code(script) }, become);
  if (status !== 0) throw new Error(`Status ${status} from ${script}: ${stderr}`);
  return stdout.toString().trimEnd();
}
