// `npm run test:ansibles`: plays modules and every kind of plugin with the oldest and the newest ansible-core that the helper supports.
import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { requireProgram } from '../lab/tools.ts';
import { prepareAnsible } from '../setup/prepare.ts';
import { installFromPypi } from '../setup/pypi.ts';

const FILES = ['test/python/actions.lab.test.ts', 'test/python/kept.lab.test.ts', 'test/python/sources.lab.test.ts'];

const reason = await prepareAnsible();
if (reason) console.log(`Skipped the tests with other Ansibles, because ${reason}.`);
else {
  // The newest needs a later Python than Debian 12 has.
  const laterPython = join(dirname(realpathSync(requireProgram('ansible-playbook'))), 'python3');
  const pythons = { 'ansible-core==2.16.*': '/usr/bin/python3', 'ansible-core==2.21.*': laterPython };
  for (const [requirement, python] of Object.entries(pythons)) {
    const env = {
      ...process.env,
      DEPLOYCTL_TEST_ANSIBLE: await installFromPypi('ansible-core', [requirement], python),
    };
    console.log(`With ${requirement}:`);
    const args = ['node_modules/vitest/vitest.mjs', 'run', ...FILES, '--testNamePattern=any ansible-core'];
    if (spawnSync(process.execPath, args, { stdio: 'inherit', env }).status !== 0) process.exitCode = 1;
  }
}
