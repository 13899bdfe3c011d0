import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Connection, Reply } from '../transport/contract.ts';
import { lines, type Script, sh } from '../transport/script.ts';
import type { HostAccess, PathState } from './contract.ts';
import { observationScript, type Question, readObservations, UnclearAnswer } from './observation.ts';
import { newBoundary, Sections } from './sections.ts';
import { exporting, HostError, OWN_CODE, textOutput } from './shell.ts';

/** Keeps one `stat` well under the host's limit on the length of a command line. */
const MAX_PATHS_PER_STAT = 500;
const MAX_ATTEMPTS = 3;
/** A file system that hangs must not hold up the other tasks that share the request. */
const MAX_HOLD_MS = 2000;

interface Answers {
  readonly states: ReadonlyMap<Question, PathState | Error | undefined>;
  readonly replies: ReadonlyMap<string, Reply>;
}

/** Everything that is asked of one host, as one user, in one turn of the event loop. */
class Batch {
  private readonly questions = new Map<string, Question>();
  /** Each of these gets a `stat` of its own, so that a failure is known to be its own. */
  private readonly repeated: Question[] = [];
  private readonly scripts = new Map<string, Script>();
  private readonly holds: Promise<unknown>[] = [];
  private readonly answers: Promise<Answers>;

  constructor(
    readonly access: HostAccess,
    onSend: () => void,
  ) {
    this.answers = this.gathered().then(() => {
      onSend();
      return this.send();
    });
  }

  holdFor<T>(work: Promise<T>): Promise<T> {
    this.holds.push(work);
    return work;
  }

  private async gathered(): Promise<void> {
    await nextTurn();
    if (this.holds.length === 0) return;
    await Promise.race([Promise.allSettled(this.holds), sleep(MAX_HOLD_MS, undefined, { ref: false })]);
    await nextTurn();
  }

  async observe(asked: Question, attempt = 1): Promise<PathState> {
    const key = JSON.stringify(asked);
    const question = attempt > 1 ? { ...asked } : (this.questions.get(key) ?? asked);
    if (attempt > 1) this.repeated.push(question);
    else this.questions.set(key, question);
    const state = (await this.answers).states.get(question) as PathState | Error;
    if (state instanceof UnclearAnswer && attempt < MAX_ATTEMPTS) {
      return currentBatch(this.access).observe(question, attempt + 1);
    }
    if (state instanceof Error) throw state;
    return state;
  }

  async query(script: Script): Promise<Reply> {
    this.scripts.set(script.code, script);
    return (await this.answers).replies.get(script.code) as Reply;
  }

  private async send(): Promise<Answers> {
    const { connection, become, environment, signal } = this.access;
    const end = newBoundary();
    const scripts = [...this.scripts.values()];
    const groups = [...inGroupsOf(MAX_PATHS_PER_STAT, [...this.questions.values()]), ...inGroupsOf(1, this.repeated)];
    if (scripts.length + groups.length === 0) return { states: new Map(), replies: new Map() };
    const script = lines([
      exporting(environment),
      OWN_CODE,
      ...scripts.flatMap((each) => [sh`( ${each}`, sh`); printf %s ${end}$?${end}; printf %s ${end} >&2`]),
      ...groups.map((group) => observationScript(group, end)),
    ]);
    const reply = await connection.request({ script, wellBehaved: true, readsOnly: true, signal }, become);
    if (reply.status !== 0) throw new HostError('examine the host', { ...textOutput(reply), stdout: '' });
    const [stdout, stderr] = [new Sections(reply.stdout, end), new Sections(reply.stderr, end)];
    const nextReply = (): Reply => ({ stdout: stdout.bytes(), status: Number(stdout.text()), stderr: stderr.bytes() });
    const replies = new Map(scripts.map(({ code }) => [code, nextReply()]));
    const states = groups.flatMap((group) => readObservations(group, stdout, stderr));
    return { replies, states: new Map(groups.flat().map((question, index) => [question, states[index]])) };
  }
}

export function inGroupsOf<T>(size: number, items: readonly T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

const openBatches = new WeakMap<Connection, Set<Batch>>();

/** The batch that has not left yet. The items of a loop share it even though each has an `Observer` of its own. */
export function currentBatch(access: HostAccess): Batch {
  const open = openBatches.get(access.connection) ?? new Set();
  openBatches.set(access.connection, open);
  for (const batch of open) if (sameAccess(batch.access, access)) return batch;
  const batch: Batch = new Batch(access, () => open.delete(batch));
  open.add(batch);
  return batch;
}

function sameAccess(a: HostAccess, b: HostAccess): boolean {
  const identity = ({ become, environment }: HostAccess): string => JSON.stringify([become, environment]);
  return a === b || (a.signal === b.signal && identity(a) === identity(b));
}
