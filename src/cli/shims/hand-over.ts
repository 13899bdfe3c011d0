import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { EXIT } from '../../engine/exit-codes.ts';
import { findProgram, handingTo } from '../../python/programs.ts';
import type { ShimName } from './names.ts';

/** What plays is never handed over. */
export type HandedName = Exclude<ShimName, 'ansible' | 'ansible-playbook'>;

/** Runs Ansible's own program in this one's place, and gives its exit code. Nothing if there is none. */
export async function handOver(name: HandedName, args: readonly string[]): Promise<number | undefined> {
  const program = await findProgram(name);
  if (!program) return undefined;
  const child = spawn(program, args, { stdio: 'inherit', env: { ...process.env, ...handingTo(program) } });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  const [exitCode, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals | null];
  return signal ? 128 + constants.signals[signal] : (exitCode ?? EXIT.error);
}
