import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

/** Each line replaces the one before. The pause lets helpers that only wait end by themselves, and tidy up. */
const GUARD =
  'groups=; while read -r line; do groups=$line; done; [ -z "$groups" ] || { sleep 0.5; kill -KILL $groups; }';

const guarded = new Set<number>();
let guard: Socket | undefined;

function startGuard(): Socket {
  const child = spawn('/bin/sh', ['-c', GUARD], { stdio: ['pipe', 'ignore', 'ignore'], cwd: '/', detached: true });
  const input = child.stdin as Socket;
  for (const part of [child, input]) part.on('error', () => {}).unref();
  return input;
}

function tellGuard(): void {
  guard ??= startGuard();
  guard.write(`${[...guarded].map((leader) => -leader).join(' ')}\n`);
}

/**
 * Has a process group killed if deployctl ends first, even by SIGKILL: a busy plugin would not notice that. Gives the
 * function that lets the group go.
 */
export function endWithUs(leader: number): () => void {
  guarded.add(leader);
  tellGuard();
  return () => void (guarded.delete(leader) && tellGuard());
}
