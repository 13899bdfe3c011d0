import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../errors.ts';
import type { CommandOutput, Host } from '../../host/contract.ts';
import { newBoundary, Sections } from '../../host/sections.ts';
import { expandingWord, HostError } from '../../host/shell.ts';
import type { FolderScript } from '../../python/host-folder.ts';
import { readModuleResult } from '../../python/module-result.ts';
import { UnreachableError } from '../../transport/contract.ts';
import { quote } from '../../transport/quote.ts';
import { Exact, type PlainObject } from '../../values/plain.ts';
import { str } from '../../values/python.ts';
import type { Dict } from '../../values/value.ts';
import type { ModuleContext } from '../contract.ts';
import { commandResult, type Invocation } from './outcome.ts';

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
  readonly script: string;
  readonly stdin: Buffer | undefined;
}

/** A job is a command, or else a module that prints its own result. */
type StoredJob = { readonly format: 1; readonly limit: number } & (Invocation | { readonly module: true });

type Timing = NonNullable<ModuleContext['async']>;

export async function jobNamed(id: string, { templar }: ModuleContext): Promise<Job> {
  if (!/^\w[\w.-]*$/.test(id)) throw new UserError(`'${id}' is not the id of a job.`);
  return { id, folder: `${str((await templar.variable('ansible_async_dir')) ?? '~/.ansible_async')}/${id}` };
}

/** Takes the job's folder and its limit. The command gets a process group of its own, which is killed at the limit. */
const SUPERVISOR = `sleep "$2" & timer=$!
{ $(command -v setsid) /bin/sh "$1/script" < "$1/stdin" > "$1/stdout" 2> "$1/stderr" & echo $! > "$1/pid"
  wait $!; status=$?; rm -f "$1/script" "$1/stdin"; echo "$status $(date +%s)" > "$1/ended"; kill $timer; } &
if wait $timer; then : > "$1/late"; read -r pid < "$1/pid"; kill -9 "-$pid" || kill -9 "$pid"; fi`;

/** Shell code that starts a script as a job, with its own input as the job's. `prepare` may fill `$_job` first. */
function startScript(job: Job, stored: StoredJob, script: string, prepare = ':'): string {
  return `_job=${expandingWord(job.folder)}
(umask 077; mkdir -p "$_job" && cat > "$_job/stdin" && ${prepare} && date +%s > "$_job/started" &&
  printf %s ${quote(script)} > "$_job/script" && printf %s ${quote(JSON.stringify(stored))} > "$_job/job") || exit
$(command -v setsid || echo nohup) /bin/sh -c ${quote(SUPERVISOR)} job "$_job" ${stored.limit} </dev/null >/dev/null 2>&1 &`;
}

/** Ansible's result for a job as it is now, or `undefined` if there is no such job. */
export async function readJob(host: Host, job: Job): Promise<PlainObject | undefined> {
  const boundary = newBoundary();
  const reply = await host.query(`cd ${expandingWord(job.folder)} && [ -f job ] || exit 0
_show() { for _name; do cat "$_name"; printf %s ${boundary}; done; }
_show job started; [ -s ended ] || exit 0; _show ended stdout stderr; [ ! -e late ] || printf %s ${boundary}`);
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

export function removalScript(job: Job): string {
  return `rm -rf -- ${expandingWord(job.folder)}`;
}

/** Starts the work in the background and, unless `poll` is 0, waits for its result. */
export function runAsJob(
  { invocation, script, stdin }: Work,
  timing: Timing,
  context: ModuleContext,
): Promise<PlainObject> {
  const stored: StoredJob = { format: 1, limit: timing.limit, ...invocation };
  const start = (job: Job) => context.host.runScript(startScript(job, stored, script), { stdin, keepPath: true });
  return followJob(start, timing, context);
}

/** As `runAsJob`, for a module whose code is in `$_dir`. The job gets a copy, since it may outlive the run. */
export function runModuleAsJob(
  run: (detach: (work: FolderScript) => FolderScript) => Promise<CommandOutput>,
  timing: Timing,
  context: ModuleContext,
): Promise<PlainObject> {
  const stored: StoredJob = { format: 1, limit: timing.limit, module: true };
  const inJob = (script: string) => `_dir=\${0%/*}/code; trap 'rm -rf "$_dir"' EXIT; (${script})`;
  const start = (job: Job) =>
    run(({ script, stdin }) => ({
      script: startScript(job, stored, inJob(script), 'cp -Rp "$_dir" "$_job/code"'),
      stdin,
    }));
  return followJob(start, timing, context);
}

async function followJob(
  start: (job: Job) => Promise<CommandOutput>,
  { limit, poll }: Timing,
  context: ModuleContext,
): Promise<PlainObject> {
  const { host } = context;
  const job = await jobNamed(`j${randomInt(2 ** 40)}.${process.pid}`, context);
  const output = await start(job);
  if (output.status !== 0) throw new HostError('start the job', output);
  if (poll === 0) {
    return { changed: true, started: true, finished: false, ansible_job_id: job.id, results_file: job.folder };
  }
  context.progress(`job ${job.id}`);
  const deadline = Date.now() + limit * 1000 + GRACE_MS;
  for (let pause = FIRST_POLL_MS; Date.now() < deadline; pause = Math.min(pause * 2, poll * 1000)) {
    await sleep(Math.min(pause, deadline - Date.now()), undefined, { signal: host.access.signal });
    const result = await readJob(host, job).catch((error: unknown) => {
      if (error instanceof UnreachableError && Date.now() < deadline) return { finished: false };
      throw error;
    });
    if (!result) throw new UserError(`The job's folder ${job.folder} has disappeared, so its outcome is unknown.`);
    if (!result.finished) continue;
    await host.runScript(removalScript(job));
    return result;
  }
  return lateResult(limit);
}
