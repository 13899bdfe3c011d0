import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { pathWithTools } from './test/lab/tools.ts';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/cluster/**', 'test/roles/bootstrap-*', 'test/safety/**', 'test/tools/**', 'test/upstream/**'],
    globalSetup: 'test/global-setup.ts',
    env: { PATH: pathWithTools() },
    // The default spares one core, but these tests mostly wait.
    maxWorkers: availableParallelism() + 1,
    // Only a hang should reach these, however busy the machine is.
    testTimeout: 180_000,
    hookTimeout: 300_000,
  },
});
