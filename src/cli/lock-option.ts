import type { Run } from '../engine/run.ts';
import type { Playbook } from '../playbook/model.ts';
import type { PlayFlags } from './run-options.ts';

/** Takes the locks that `--lock` or the setting asks for. */
export async function lockIfAsked(
  run: Run,
  playbooks: readonly Playbook[],
  command: string,
  flags: PlayFlags & { readonly lock?: boolean },
): Promise<void> {
  if (!(flags.lock ?? (run.settings.lock && !flags.check))) return;
  await (await import('../engine/locks.ts')).lockPlayHosts(run, playbooks, command, { mayBeSlice: flags.isShim });
}
