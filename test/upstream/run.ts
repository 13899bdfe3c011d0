// `npm run test:upstream -- [--keep NAME] [--operations] [FILTER]`: the playbooks with the real kube-vip, provisioner, etcd and containerd.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { parseArgs } from 'node:util';
import { Lab } from '../lab/lab.ts';
import { prepareLab } from '../setup/prepare.ts';
import { CLUSTER } from '../setup/requirements.ts';
import { findPrograms } from './programs.ts';
import { UpstreamCluster } from './upstream-cluster.ts';

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

async function startLab(keepAs?: string): Promise<Lab> {
  const reason = await prepareLab({ ...CLUSTER, debian: { ...CLUSTER.debian, bird2: '/usr/sbin/bird' } });
  if (reason) fail(`The upstream tests cannot run, because ${reason}.`);
  const { programs, lacking } = await findPrograms();
  if (lacking.length > 0) fail(`The upstream tests need these programs on PATH:\n  ${lacking.join('\n  ')}`);
  for (const { path, version } of Object.values(programs)) console.log(path, version);
  return (await UpstreamCluster.create(programs, keepAs)).lab;
}

const { values, positionals } = parseArgs({
  options: { keep: { type: 'string' }, operations: { type: 'boolean' } },
  allowPositionals: true,
});
// `npm run lab -- exec` names a lab that was kept.
const lab = process.env.LAB ? await Lab.open(process.env.LAB) : await startLab(values.keep);
if (values.keep) lab.keep();
const vitest = spawn(
  process.execPath,
  ['node_modules/vitest/vitest.mjs', 'run', '--config=test/upstream/vitest.config.ts', ...positionals],
  { stdio: 'inherit', env: { ...process.env, LAB: lab.folder, UPSTREAM_OPERATIONS: values.operations ? 'yes' : '' } },
);
const [status] = await once(vitest, 'exit');
if (!process.env.LAB && !values.keep) await lab.stop();
process.exitCode = status ?? 1;
