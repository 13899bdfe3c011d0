import type { Connection, Reply } from '../transport/contract.ts';
import type { HostAccess, PathState } from './contract.ts';
import { observationScript, type Question, readObservations } from './observation.ts';
import { newBoundary, Sections } from './sections.ts';
import { exportLines, HostError, PLAIN_MESSAGES, SYSTEM_PATH, textOutput } from './shell.ts';

/** Keeps one `stat` well under the host's limit on the length of a command line. */
const MAX_PATHS_PER_STAT = 500;

interface Answers {
  readonly states: readonly (PathState | Error)[];
  readonly replies: readonly Reply[];
}

/** Everything that is asked of one host, as one user, in one turn of the event loop. */
class Batch {
  private readonly questions: Question[] = [];
  private readonly questionIndex = new Map<string, number>();
  private readonly scripts: string[] = [];
  private readonly answers: Promise<Answers>;

  constructor(
    readonly access: HostAccess,
    onSend: () => void,
  ) {
    this.answers = new Promise((resolve) => setImmediate(resolve)).then(() => {
      onSend();
      return this.send();
    });
  }

  async observe(question: Question): Promise<PathState> {
    const key = JSON.stringify(question);
    const index = this.questionIndex.get(key) ?? this.questions.push(question) - 1;
    this.questionIndex.set(key, index);
    const state = (await this.answers).states[index] as PathState | Error;
    if (state instanceof Error) throw state;
    return state;
  }

  async query(script: string): Promise<Reply> {
    if (!this.scripts.includes(script)) this.scripts.push(script);
    return (await this.answers).replies[this.scripts.indexOf(script)] as Reply;
  }

  private async send(): Promise<Answers> {
    const { connection, become, environment, signal } = this.access;
    const boundary = newBoundary();
    const groups = inGroupsOf(MAX_PATHS_PER_STAT, this.questions);
    const script = [
      ...exportLines(environment),
      SYSTEM_PATH,
      PLAIN_MESSAGES,
      ...this.scripts.map((code) => `( ${code}\n); printf '${boundary}%s${boundary}' $?; printf %s ${boundary} >&2`),
      ...groups.map((group) => observationScript(group, boundary)),
    ].join('\n');
    const reply = await connection.request({ script, wellBehaved: true, signal }, become);
    if (reply.status !== 0) throw new HostError('examine the host', { ...textOutput(reply), stdout: '' });
    const stdout = new Sections(reply.stdout, boundary);
    const stderr = new Sections(reply.stderr, boundary);
    const replies = this.scripts.map(() => ({
      stdout: stdout.bytes(),
      status: Number(stdout.text()),
      stderr: stderr.bytes(),
    }));
    return { replies, states: groups.flatMap((group) => readObservations(group, stdout, stderr, boundary)) };
  }
}

export function inGroupsOf<T>(size: number, items: readonly T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

const openBatches = new WeakMap<Connection, Set<Batch>>();

/** The batch that has not left yet. The items of a loop share it even though each has a `Host` of its own. */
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
