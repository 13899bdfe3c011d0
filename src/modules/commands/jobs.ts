import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../errors.ts';
import type { CommandOutput, Host, Observer } from '../../host/contract.ts';
import { newBoundary, Sections } from '../../host/sections.ts';
import { expanded, HostError } from '../../host/shell.ts';
import type { FolderScript } from '../../python/host-folder.ts';
import { readModuleResult } from '../../python/module-result.ts';
import { UnreachableError } from '../../transport/contract.ts';
import { type Script, ShellLibrary, sh, type Word } from '../../transport/script.ts';
import { Exact, type PlainObject } from '../../values/plain.ts';
import { str } from '../../values/python.ts';
import type { Dict } from '../../values/value.ts';
import { defineProcedure } from '../changes/opaque.ts';
import type { ModuleContext } from '../contract.ts';
import { commandResult, type Invocation } from './outcome.ts';

const library = new ShellLibrary('modules/commands/jobs.sh');

const FIRST_POLL_MS = 50;
/** How long past its limit a job is still asked after, as when it restarts the network. */
const GRACE_MS = 10_000;

/** A job is a folder on the host, private to its user, that outlives the connection. */
export interface Job {
  readonly id: string;
  readonly folder: string;
}

interface Work {
  readonly invocation: Invocation;
  readonly script: Script;
  readonly stdin: Buffer | undefined;
  readonly timing: Timing;
}

/** A job is a command, or else a module that prints its own result. */
type StoredJob = { readonly format: 1; readonly limit: number } & (Invocation | { readonly module: true });

type Timing = NonNullable<ModuleContext['async']>;

export async function jobNamed(id: string, { templar }: ModuleContext): Promise<Job> {
  if (!/^\w[\w.-]*$/.test(id)) throw new UserError(`'${id}' is not the id of a job.`);
  return { id, folder: `${str((await templar.variable('ansible_async_dir')) ?? '~/.ansible_async')}/${id}` };
}

/** A job runs in shells of its own, which have not been sent the functions that its scripts call. */
async function standalone({ code, libraries }: Script): Promise<string> {
  return [...(await Promise.all(libraries.map((each) => each.read()))), code].join('\n');
}

/** Gives the step that starts a script as a job. That can be told of a folder to copy to the job's `code`. */
async function starting(job: Job, stored: StoredJob, script: Script): Promise<(code?: Word) => Script> {
  const texts = await Promise.all([script, library.call('dc_job_supervise', sh`"$@"`)].map(standalone));
  return (code = []) =>
    library.call('dc_job_start', expanded(job.folder), stored.limit, JSON.stringify(stored), texts, code);
}

/** Ansible's result for a job as it is now, or `undefined` if there is no such job. */
export async function readJob(host: Observer, job: Job): Promise<PlainObject | undefined> {
  const boundary = newBoundary();
  const reply = await host.query(library.call('dc_job_read', expanded(job.folder), boundary));
  const sections = new Sections(reply.stdout, boundary);
  if (sections.exhausted) return undefined;
  const stored: StoredJob = JSON.parse(sections.text());
  const start = Number(sections.text());
  const common = { ansible_job_id: job.id, results_file: job.folder, started: true };
  if (sections.exhausted) return { ...common, finished: false, stdout: '', stderr: '' };
  const [status = 0, end = start] = sections.text().split(' ').map(Number);
  const output = { status, stdout: sections.text(), stderr: sections.text() };
  const outcome =
    'module' in stored ? plainResult(readModuleResult(output)) : commandResult(stored, output, { start, end });
  const result = { ...common, finished: true, ...outcome };
  return sections.exhausted ? result : { ...result, ...lateResult(stored.limit) };
}

function plainResult(result: Dict): PlainObject {
  return Object.fromEntries([...result].map(([key, value]) => [String(key), new Exact(value)]));
}

function lateResult(limit: number): PlainObject {
  return { changed: false, failed: true, msg: `async task did not complete within the requested time - ${limit}s` };
}

export function removalScript(job: Job): Script {
  return sh`rm -rf -- ${expanded(job.folder)}`;
}

/** Starts a command in the background and, unless `poll` is 0, waits for its result. */
export const commandJob = defineProcedure('async', ({ invocation, script, stdin, timing }: Work, host, context) => {
  const stored: StoredJob = { format: 1, limit: timing.limit, ...invocation };
  const start = async (job: Job) => host.run((await starting(job, stored, script))(), { stdin, keepPath: true });
  return followJob(start, timing, host, context);
});

/** The same for a module that is a program. The job gets a copy of its code, since it may outlive the run. */
export function runModuleAsJob(
  run: (detach: (work: FolderScript) => Promise<FolderScript>) => Promise<CommandOutput>,
  timing: Timing,
  host: Host,
  context: ModuleContext,
): Promise<PlainObject> {
  const stored: StoredJob = { format: 1, limit: timing.limit, module: true };
  const ownCopy = sh`"$(dirname "$0")/code"`;
  const start = (job: Job) =>
    run(async ({ script, stdin }) => ({ script: await starting(job, stored, script(ownCopy)), stdin }));
  return followJob(start, timing, host, context);
}

async function followJob(
  start: (job: Job) => Promise<CommandOutput>,
  { limit, poll }: Timing,
  host: Host,
  context: ModuleContext,
): Promise<PlainObject> {
  const job = await jobNamed(`j${randomInt(2 ** 40)}.${process.pid}`, context);
  const output = await start(job);
  if (output.status !== 0) throw new HostError('start the job', output);
  if (poll === 0) {
    return { changed: true, started: true, finished: false, ansible_job_id: job.id, results_file: job.folder };
  }
  context.progress(`job ${job.id}`);
  const deadline = Date.now() + limit * 1000 + GRACE_MS;
  for (let pause = FIRST_POLL_MS; Date.now() < deadline; pause = Math.min(pause * 2, poll * 1000)) {
    await sleep(Math.min(pause, deadline - Date.now()), undefined, { signal: host.signal });
    const result = await readJob(host, job).catch((error: unknown) => {
      if (error instanceof UnreachableError && Date.now() < deadline) return { finished: false };
      throw error;
    });
    if (!result) throw new UserError(`The job's folder ${job.folder} has disappeared, so its outcome is unknown.`);
    if (!result.finished) continue;
    await host.run(removalScript(job));
    return result;
  }
  return lateResult(limit);
}
