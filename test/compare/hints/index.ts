import type { Hints } from '../draft.ts';
import { accountHints } from './accounts.ts';
import { commandHints } from './commands.ts';
import { editingHints } from './editing.ts';
import { fileHints } from './files.ts';
import { helmHints } from './helm.ts';
import { kernelHints } from './kernel.ts';
import { kubernetesHints } from './kubernetes.ts';
import { networkHints } from './network.ts';
import { packagesHints } from './packages.ts';
import { systemHints } from './system.ts';
import { transferHints } from './transfers.ts';

/** By short name. Only these modules are played, since made-up values could send another anywhere. */
export const HINTS: Readonly<Record<string, Hints>> = {
  ...editingHints,
  ...fileHints,
  ...transferHints,
  ...accountHints,
  ...commandHints,
  ...systemHints,
  ...kernelHints,
  ...networkHints,
  ...packagesHints,
  ...kubernetesHints,
  ...helmHints,
};

export function hintsFor(module: string): Hints {
  const hints = HINTS[module];
  if (!hints)
    throw new Error(`test/compare/hints has nothing for '${module}'. It has: ${Object.keys(HINTS).join(' ')}`);
  return hints;
}
