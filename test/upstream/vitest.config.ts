import { defineConfig } from 'vitest/config';
import cluster from '../cluster/vitest.config.ts';

const OPERATIONS = 'test/cluster/*-{settings,renew,reboot,restore,changes,removal,upgrade}.*test.ts';

export default defineConfig({
  test: {
    ...cluster.test,
    include: ['test/upstream/*.upstream.test.ts', ...(process.env.UPSTREAM_OPERATIONS ? [OPERATIONS] : [])],
    globalSetup: 'test/global-setup.ts',
  },
});
