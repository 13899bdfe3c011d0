import type { PlaybookLoading } from '../playbook/play-loader.ts';
import type { Run } from './run.ts';
import { earlyRenderer } from './variables.ts';

export function loadingFor(run: Run): PlaybookLoading {
  return {
    files: run.setup.files,
    settings: run.settings,
    collections: run.setup.collections,
    renderer: (play, publicRoles) => earlyRenderer(run, play, publicRoles),
    warn: (message, position) => run.warn(message, position),
  };
}
