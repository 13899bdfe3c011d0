import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { $, type ProcessPromise } from 'zx';
import { waitFor } from './wait.ts';

/** Not /tmp, which is often too small for a cluster and unfit to hold an overlay. */
const LABS_FOLDER = '/var/tmp';
const FOLDER_PREFIX = 'deployctl-lab-';
/** A younger folder may belong to a lab whose keeper has not taken its lock yet. */
const SWEEP_AFTER_MS = 60_000;
const KEEPER = fileURLToPath(new URL('keeper.sh', import.meta.url));
/** The file that tells the keeper to outlive the lab's owner. */
const KEPT = 'kept';

export const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
/** Without SHLVL, bash takes Node's socket on its stdin for a remote login, and reads ~/.bashrc. */
const SYSTEM_ENVIRONMENT = { PATH: SYSTEM_PATH, SHLVL: '1' };

/** Runs the machine's own programs, whatever the caller has on PATH. */
export const system = $({ quiet: true, cwd: '/', env: SYSTEM_ENVIRONMENT });

/** Not zx's `input` option, which leaves stdin open if it is empty, and crashes if the command ends without reading it. */
export function runWithInput(command: string[], input: string | Buffer): ProcessPromise {
  const running = system`${command}`;
  running.stdin.on('error', () => {}).end(input);
  return running;
}

/** The process id in a file that a starting process writes, or 0 while it is not there yet. */
export function readPid(file: string): number {
  return existsSync(file) ? Number(readFileSync(file, 'utf8')) : 0;
}

/** The network and PID namespaces that hold everything of one lab, and the folder that goes with them. */
export class Sandbox {
  private constructor(
    readonly folder: string,
    readonly pid: number,
  ) {}

  /** It ends with this process, unless it is kept. */
  static async start(name?: string): Promise<Sandbox> {
    await sweepAbandoned();
    const folder = name ? keptFolder(name) : mkdtempSync(join(LABS_FOLDER, FOLDER_PREFIX));
    if (name) {
      await makeRoomFor(name);
      mkdirSync(folder, { mode: 0o700 });
    }
    const keeper = spawn('flock', ['--close', folder, 'bash', KEEPER, folder, 'hold'], {
      cwd: '/',
      detached: true,
      env: SYSTEM_ENVIRONMENT,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    keeper.unref();
    (keeper.stdin as Socket).unref();
    const pid = await waitFor('the lab to start', () => {
      if (keeper.exitCode !== null) throw new Error('The lab cannot make namespaces here: it needs root on Linux');
      return readPid(join(folder, 'pid'));
    });
    return new Sandbox(folder, pid);
  }

  static async open(folder: string): Promise<Sandbox | undefined> {
    return (await isHeld(folder)) ? new Sandbox(folder, readPid(join(folder, 'pid'))) : undefined;
  }

  /** Runs a command in the lab's own network, where the bridge is. */
  run(command: string[], input = ''): ProcessPromise {
    return runWithInput(['nsenter', `--target=${this.pid}`, '--net', ...command], input);
  }

  /** Starts a daemon that ends with the lab, its output appended to `log`. */
  async startDaemon(command: string[], log: string): Promise<void> {
    await system`nsenter --target ${this.pid} --net --pid setsid --fork ${command} </dev/null >>${log} 2>&1`;
  }

  keep(): void {
    writeFileSync(join(this.folder, KEPT), '');
  }

  async stop(): Promise<void> {
    if (this.pid && (await isHeld(this.folder))) killProcess(this.pid);
    await waitFor('the lab to be removed', () => !existsSync(this.folder));
  }
}

export function killProcess(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

export function keptFolder(name: string): string {
  if (!/^[\w-]+$/.test(name)) throw new Error(`A lab's name may hold letters, digits, "-" and "_", not "${name}"`);
  return join(LABS_FOLDER, `${FOLDER_PREFIX}kept-${name}`);
}

/** A lab of that name that is not kept yet is still starting, or failed and is being removed. */
async function makeRoomFor(name: string): Promise<void> {
  const folder = keptFolder(name);
  await waitFor(`the other start of the lab "${name}" to end`, async () => {
    if (!(await isHeld(folder))) return true;
    if (existsSync(join(folder, KEPT))) throw new Error(`The lab "${name}" is already up`);
    return false;
  });
  await sweep(folder);
}

async function isHeld(folder: string): Promise<boolean> {
  const busy = 75;
  const attempt = await system({ nothrow: true })`flock --nonblock --conflict-exit-code ${busy} 9 9<${folder}`;
  return attempt.exitCode === busy;
}

async function sweep(folder: string): Promise<void> {
  await system({ nothrow: true })`{ flock --nonblock 9 && bash ${KEEPER} ${folder} sweep; } 9<${folder}`;
}

/** Removes what is left of labs whose keeper was itself killed, or that a power cut ended. */
async function sweepAbandoned(): Promise<void> {
  for (const entry of readdirSync(LABS_FOLDER).filter((name) => name.startsWith(FOLDER_PREFIX))) {
    const folder = join(LABS_FOLDER, entry);
    const status = statSync(folder, { throwIfNoEntry: false });
    if (status?.uid === 0 && Date.now() - status.mtimeMs > SWEEP_AFTER_MS) await sweep(folder);
  }
}
