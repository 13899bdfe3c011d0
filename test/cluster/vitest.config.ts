import { basename } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';
import { pathWithTools } from '../lab/tools.ts';

/** The files share one cluster, so they run one at a time, in the order of their names. */
class ByName extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return files.toSorted((a, b) => basename(a.moduleId).localeCompare(basename(b.moduleId)));
  }
}

export default defineConfig({
  test: {
    include: ['test/cluster/*.cluster.test.ts'],
    globalSetup: ['test/global-setup.ts', 'test/cluster/global-setup.ts'],
    env: { PATH: pathWithTools() },
    fileParallelism: false,
    sequence: { sequencer: ByName },
    // What follows a failure would only wait in vain on a broken cluster.
    bail: 1,
    reporters: 'verbose',
    testTimeout: 900_000,
    hookTimeout: 900_000,
  },
});
