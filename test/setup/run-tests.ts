// `npm test` and the other suites: installs what the tests need, runs those that can run, and names the rest.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepareAnsible, prepareLab, prepareTools } from './prepare.ts';
import { CLUSTER_TESTS, TESTS } from './requirements.ts';

const USES_ANSIBLE = /ansible-?playbook|ansible-[a-z]+'|test\/python\//i;

function vitest(args: string[]): void {
  const { status } = spawnSync(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...args], {
    stdio: 'inherit',
  });
  process.exitCode = status ?? 1;
}

async function filesToSkip(): Promise<{ files: string[]; reason?: string }> {
  const labTests = readdirSync('test', { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.lab.test.ts') && !/^(tools\/|roles\/bootstrap-)/.test(file))
    .map((file) => join('test', file));
  const noLab = await prepareLab(TESTS);
  if (noLab) return { files: labTests, reason: noLab };
  const reason = await prepareAnsible();
  return { files: labTests.filter((file) => reason && USES_ANSIBLE.test(file + readFileSync(file, 'utf8'))), reason };
}

const [suite, ...args] = process.argv.slice(2);
if (suite !== 'ordinary') {
  const reason =
    (await prepareLab(suite === 'cluster' ? CLUSTER_TESTS : TESTS)) ??
    (suite === 'tools' || suite === 'bootstrap' ? await prepareAnsible() : undefined) ??
    (suite === 'tools' ? await prepareTools() : undefined);
  if (reason) console.log(`Skipped the ${suite} tests, because ${reason}.`);
  else vitest([`--config=test/${suite}/vitest.config.ts`, ...args]);
} else {
  const { files, reason } = await filesToSkip();
  vitest([...files.map((file) => `--exclude=${file}`), ...args]);
  if (reason) console.log(`Skipped ${files.length} test files, because ${reason}:\n  ${files.join('\n  ')}`);
}
