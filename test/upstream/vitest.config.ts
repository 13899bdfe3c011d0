import { defineConfig } from 'vitest/config';
import cluster from '../cluster/vitest.config.ts';

export default defineConfig({
  test: { ...cluster.test, include: ['test/upstream/*.upstream.test.ts'], globalSetup: 'test/global-setup.ts' },
});
