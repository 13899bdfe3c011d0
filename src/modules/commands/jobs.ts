import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../errors.ts';
import type { Host } from '../../host/contract.ts';
import { newBoundary, Sections } from '../../host/sections.ts';
import { expandingWord, HostError } from '../../host/shell.ts';
import { UnreachableError } from '../../transport/contract.ts';
import { quote } from '../../transport/quote.ts';
import type { PlainObject } from '../../values/plain.ts';
import { str } from '../../values/python.ts';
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

interface StoredJob extends Invocation {
  readonly format: 1;
  readonly limit: number;
}

export function jobNamed(id: string, { templar }: ModuleContext): Job {
  if (!/^\w[\w.-]*$/.test(id)) throw new UserError(`'${id}' is not the id of a job.`);
  return { id, folder: `${str(templar.variable('ansible_async_dir') ?? '~/.ansible_async')}/${id}` };
}

/** Takes the job's folder and its limit. The command gets a process group of its own, which is killed at the limit. */
const SUPERVISOR = `sleep "$2" & timer=$!
{ $(command -v setsid) /bin/sh "$1/script" < "$1/stdin" > "$1/stdout" 2> "$1/stderr" & echo $! > "$1/pid"
  wait $!; status=$?; rm -f "$1/script" "$1/stdin"; echo "$status $(date +%s)" > "$1/ended"; kill $timer; } &
if wait $timer; then : > "$1/late"; read -r pid < "$1/pid"; kill -9 "-$pid" || kill -9 "$pid"; fi`;

async function startJob(host: Host, job: Job, work: Work, limit: number): Promise<void> {
  const stored: StoredJob = { format: 1, limit, ...work.invocation };
  const output = await host.runScript(
    `_job=${expandingWord(job.folder)}
(umask 077; mkdir -p "$_job" && cat > "$_job/stdin" && date +%s > "$_job/started" &&
  printf %s ${quote(work.script)} > "$_job/script" && printf %s ${quote(JSON.stringify(stored))} > "$_job/job") || exit
$(command -v setsid || echo nohup) /bin/sh -c ${quote(SUPERVISOR)} job "$_job" ${limit} </dev/null >/dev/null 2>&1 &`,
    { stdin: work.stdin, keepPath: true },
  );
  if (output.status !== 0) throw new HostError('start the job', output);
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
  const result = { ...common, finished: true, ...commandResult(stored, output, { start, end }) };
  return sections.exhausted ? result : { ...result, ...lateResult(stored.limit) };
}

function lateResult(limit: number): PlainObject {
  return { changed: false, failed: true, msg: `async task did not complete within the requested time - ${limit}s` };
}

export function removalScript(job: Job): string {
  return `rm -rf -- ${expandingWord(job.folder)}`;
}

/** Starts the work in the background and, unless `poll` is 0, waits for its result. */
export async function runAsJob(
  work: Work,
  { limit, poll }: NonNullable<ModuleContext['async']>,
  context: ModuleContext,
): Promise<PlainObject> {
  const { host } = context;
  const job = jobNamed(`j${randomInt(2 ** 40)}.${process.pid}`, context);
  await startJob(host, job, work, limit);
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
