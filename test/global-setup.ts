import { spawnSync } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageRoot } from '../src/package-root.ts';

export default function setUp(): () => void {
  // A failed build prints its errors and leaves no dist/cli.js, which fails only the tests that need it.
  spawnSync(process.execPath, [join(packageRoot, 'src/build.mjs')], { stdio: 'inherit' });
  const scratch = mkdtempSync(join(tmpdir(), 'deployctl-test-'));
  chmodSync(scratch, 0o755);
  process.env.DEPLOYCTL_TEST_SCRATCH = scratch;
  return () => rmSync(scratch, { recursive: true, force: true });
}
