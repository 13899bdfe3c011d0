import type { Request } from '../transport/contract.ts';
import { lines, sh } from '../transport/script.ts';
import { currentBatch } from './batch.ts';
import type { Command, CommandOutput, Host, HostAccess, Observer, RunOptions } from './contract.ts';
import { expanded, exporting, HostError, hostLibrary, ON_SYSTEM_PATH, scriptOf, textOutput } from './shell.ts';

/** A host that has been lost must not hold up the end of the task. */
const REMOVAL_TIMEOUT_MS = 10_000;

interface Scratch {
  readonly access: HostAccess;
  readonly folder: string;
}

async function run(
  access: HostAccess,
  command: Command,
  options: RunOptions & Pick<Request, 'readsOnly'> = {},
): Promise<CommandOutput> {
  const script = lines([
    exporting({ ...access.environment, ...options.environment }),
    !options.keepPath && ON_SYSTEM_PATH,
    options.cwd !== undefined && sh`CDPATH= cd -- ${expanded(options.cwd)} || exit`,
    scriptOf(command),
  ]);
  const { stdin, stdout, readsOnly, prelude, wellBehaved } = options;
  const request = {
    script,
    stdin,
    stdout,
    readsOnly,
    prelude,
    wellBehaved,
    signal: access.signal,
    onOutput: stdout ? undefined : access.onOutput,
  };
  return textOutput(await access.connection.request(request, access.become));
}

function observerOf(access: HostAccess, scratches: Scratch[]): Observer {
  const { connection, become, environment, signal } = access;
  return {
    become,
    environment,
    signal,
    target: connection.target,
    connectionKey: connection,
    observe: (path, options) => currentBatch(access).observe({ path, ...options }),
    query: (script) => currentBatch(access).query(script),
    holdingRequestFor: (work) => currentBatch(access).holdFor(work),
    probe: (command, options) => run(access, command, { ...options, readsOnly: true }),
    async download(path, sink) {
      const output = await run(access, sh`exec cat < ${expanded(path)}`, { stdout: sink, readsOnly: true });
      if (output.status !== 0) throw new HostError(`read ${path}`, output);
    },
    dial: (address, port) => connection.dial(address, port),
    disconnect: () => connection.close(),
    async scratchFolder(parent) {
      const making = hostLibrary.call('dc_scratch_folder', parent === undefined ? [] : expanded(parent));
      const output = await run({ ...access, onOutput: undefined }, making);
      if (output.status !== 0) throw new HostError('make a temporary folder', output);
      const folder = output.stdout.slice(0, -1);
      scratches.push({ access, folder });
      return folder;
    },
    with: (variation) => observerOf({ ...access, ...variation }, scratches),
  };
}

/** It is done even for a task that has timed out, and its failure is not the task's. */
async function removeScratch({ access, folder }: Scratch): Promise<void> {
  const signal = AbortSignal.timeout(REMOVAL_TIMEOUT_MS);
  await run({ ...access, signal, onOutput: undefined }, hostLibrary.call('dc_remove_scratch', folder)).catch(() => {});
}

function hostOf(access: HostAccess, scratches: Scratch[]): Host {
  const observer = observerOf(access, scratches);
  return {
    ...observer,
    access,
    observer,
    run: (command, options) => run(access, command, options),
    with: (variation) => hostOf({ ...access, ...variation }, scratches),
    release: async () => void (await Promise.all(scratches.splice(0).map(removeScratch))),
  };
}

export function createHost(access: HostAccess): Host {
  return hostOf(access, []);
}
