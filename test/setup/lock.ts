import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { toolsFolder } from '../lab/tools.ts';

/** Lets one set-up at a time fill the tools folder. The lock's holder reads a pipe from us, so it ends if we are killed. */
export async function withSetUpLock(install: () => Promise<void>): Promise<void> {
  mkdirSync(toolsFolder, { recursive: true });
  const holder = spawn('flock', [toolsFolder, 'sh', '-c', 'echo; read -r _'], { stdio: ['pipe', 'pipe', 'inherit'] });
  const released = once(holder, 'exit');
  const notice = setTimeout(() => console.log('Waiting for another set-up to finish'), 2000);
  await once(holder.stdout, 'readable');
  clearTimeout(notice);
  try {
    await install();
  } finally {
    // The caller may block the event loop next, and the pipe would then stay open.
    holder.stdin.end();
    await released;
  }
}
