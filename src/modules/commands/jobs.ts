import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../errors.ts';
import { dumpJson } from '../../formats/json.ts';
import type { CommandOutput, Host, Observer } from '../../host/contract.ts';
import { newBoundary, Sections } from '../../host/sections.ts';
import { HostError } from '../../host/shell.ts';
import type { FolderScript } from '../../python/host-folder.ts';
import { readModuleResult } from '../../python/module-result.ts';
import type { Templar } from '../../template/contract.ts';
import { UnreachableError } from '../../transport/contract.ts';
import { type Script, ShellLibrary, sh, type Word } from '../../transport/script.ts';
import { encodeText } from '../../values/bytes.ts';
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
const ORPHANED = 'The run that was doing the work of this job stopped before it had ended. Start the job again.';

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

/** A job is a command, or else a module that gives its own result. The work of a `carried` one is the controller's. */
type StoredJob = { readonly format: 1; readonly limit: number } & (
  | Invocation
  | { readonly module: true; readonly carried?: true }
);

type Timing = NonNullable<ModuleContext['async']>;

export async function jobNamed(id: string, host: Observer, templar: Templar): Promise<Job> {
  if (!/^\w[\w.-]*$/.test(id)) throw new UserError(`'${id}' is not the id of a job.`);
  const parent = str((await templar.variable('ansible_async_dir')) ?? '~/.ansible_async');
  return { id, folder: `${(await host.observe(parent)).absolutePath}/${id}` };
}

export function newJob(host: Observer, templar: Templar): Promise<Job> {
  return jobNamed(`j${randomInt(2 ** 40)}.${process.pid}`, host, templar);
}

const identityOf = ({ id, folder }: Job): PlainObject => ({ ansible_job_id: id, results_file: folder, started: true });

/** The result of a task with `poll: 0`. */
export const startedJob = (job: Job): PlainObject => ({ ...identityOf(job), changed: true, finished: false });

export const runningJob = (job: Job): PlainObject => ({ ...identityOf(job), finished: false, stdout: '', stderr: '' });

export const endedJob = (job: Job): PlainObject => ({ ...runningJob(job), finished: true });

export function lateResult(job: Job, limit: number): PlainObject {
  const msg = `async task did not complete within the requested time - ${limit}s`;
  return { ...endedJob(job), changed: false, failed: true, msg, async_result: runningJob(job) };
}

export async function beginCarriedJob(host: Host, job: Job, limit: number): Promise<void> {
  const stored: StoredJob = { format: 1, limit, module: true, carried: true };
  const output = await host.run(library.call('dc_job_begin_carried', job.folder, JSON.stringify(stored)));
  if (output.status !== 0) throw new HostError('start the job', output);
}

export async function endCarriedJob(host: Host, job: Job, result: Dict): Promise<void> {
  const output = await host.run(library.call('dc_job_end_carried', job.folder), {
    stdin: encodeText(dumpJson(result)),
  });
  if (output.status !== 0) throw new HostError("store the job's result", output);
}

/** A job runs in shells of its own, which have not been sent the functions that its scripts call. */
async function standalone({ code, libraries }: Script): Promise<string> {
  return [...(await Promise.all(libraries.map((each) => each.read()))), code].join('\n');
}

/** Gives the step that starts a script as a job. That can be told of a folder to copy to the job's `code`. */
async function starting(job: Job, stored: StoredJob, script: Script): Promise<(code?: Word) => Script> {
  const texts = await Promise.all([script, library.call('dc_job_supervise', sh`"$@"`)].map(standalone));
  return (code = []) => library.call('dc_job_start', job.folder, stored.limit, JSON.stringify(stored), texts, code);
}

/** Ansible's result for a job as it is now, or `undefined` if there is no such job. */
export async function readJob(host: Observer, job: Job): Promise<PlainObject | undefined> {
  const boundary = newBoundary();
  const reply = await host.query(library.call('dc_job_read', job.folder, boundary));
  const sections = new Sections(reply.stdout, boundary);
  if (sections.exhausted) return undefined;
  const description = sections.text();
  if (description === '') return jobOfAnsible(job, sections.text());
  const stored: StoredJob = JSON.parse(description);
  const start = Number(sections.text());
  if (sections.exhausted)
    return 'carried' in stored ? { ...endedJob(job), failed: true, msg: ORPHANED } : runningJob(job);
  const [status = 0, end = start] = sections.text().split(' ').map(Number);
  const output = { status, stdout: sections.text(), stderr: sections.text() };
  const outcome =
    'module' in stored ? plainResult(readModuleResult(output)) : commandResult(stored, output, { start, end });
  const result = { ...endedJob(job), ...outcome };
  return sections.exhausted ? result : { ...result, ...lateResult(job, stored.limit) };
}

/** Ansible's file is empty or says `started` until it holds the module's result. */
function jobOfAnsible(job: Job, stdout: string): PlainObject {
  const result = stdout.trim() === '' ? undefined : readModuleResult({ status: 0, stdout, stderr: '' });
  return !result || result.has('started') ? runningJob(job) : { ...endedJob(job), ...plainResult(result) };
}

function plainResult(result: Dict): PlainObject {
  return Object.fromEntries([...result].map(([key, value]) => [String(key), new Exact(value)]));
}

export function removalScript(job: Job): Script {
  return sh`rm -rf -- ${job.folder}`;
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
  const job = await newJob(host, context.templar);
  const output = await start(job);
  if (output.status !== 0) throw new HostError('start the job', output);
  if (poll === 0) return startedJob(job);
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
  return lateResult(job, limit);
}
