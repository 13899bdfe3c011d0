import { defineConfig } from 'vitest/config';
import ordinary from '../../vitest.config.ts';

export default defineConfig({
  test: { ...ordinary.test, include: ['test/roles/bootstrap-*.lab.test.ts'], exclude: [] },
});
