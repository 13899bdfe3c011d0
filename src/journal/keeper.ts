import { hostname } from 'node:os';
import type { RunEvent } from '../engine/events.ts';
import type { Memory, Turn, TurnMemory } from '../engine/memory.ts';
import type { Run } from '../engine/run.ts';
import { Secrets } from '../engine/secrets.ts';
import { messageOf, UserError } from '../errors.ts';
import { carriedFrom } from './carry.ts';
import { Digests } from './digests.ts';
import { type Header, JOURNAL_FORMAT } from './format.ts';
import { JournalMemory } from './memory.ts';
import { Recorder } from './recorder.ts';
import { Replay } from './replay.ts';
import { namesSecret } from './secrecy.ts';
import { digestKey, type Journal, newRunId, prepareStore } from './store.ts';
import { JournalWriter } from './writer.ts';

export type RunDescription = Pick<Header, 'command' | 'playbooks' | 'subject' | 'flags' | 'withheld' | 'keepsUndo'>;

/** Values that `-e` or the environment gives under a name such as `password`. Facts can hold the environment. */
function namedSecrets(run: Run): Secrets {
  const secrets = new Secrets();
  const given = [...Object.entries(process.env), ...run.setup.extraVariables.flatMap(({ values }) => [...values])];
  for (const [name, value] of given) if (typeof value === 'string' && namesSecret(String(name))) secrets.add(value);
  return secrets;
}

/** Keeps a run's journal. It is wired in before the run exists, and opened once the playbooks have loaded. */
export class JournalKeeper implements Memory {
  private writer: JournalWriter | undefined;
  private recorder: Recorder | undefined;
  private memory: JournalMemory | undefined;

  get header(): Header | undefined {
    return this.writer?.header;
  }

  get id(): string | undefined {
    return this.header?.id;
  }

  /** A run goes on without a journal rather than fail for the lack of one, unless it resumes another. */
  open(run: Run, description: RunDescription, resumed?: Journal): void {
    try {
      this.start(run, description, resumed);
    } catch (error) {
      const problem = `No journal can be kept: ${messageOf(error)}.`;
      if (resumed) throw new UserError(problem, { cause: error });
      run.warn(`${problem} This run cannot be resumed or rolled back.`);
    }
  }

  async begin(turn: Turn): Promise<TurnMemory | undefined> {
    return this.memory?.begin(turn);
  }

  hear(event: RunEvent): void {
    this.recorder?.hear(event);
  }

  /** The run ended in an error of its own, with no recap. */
  abandon(exitCode: number): void {
    this.writer?.write({ type: 'end', at: this.writer.now(), ending: 'error', exitCode, recap: {} });
  }

  private start(run: Run, description: RunDescription, resumed: Journal | undefined): void {
    prepareStore();
    const digests = new Digests(digestKey());
    const started = Date.now();
    const { checkMode, secrets } = run.setup;
    const header: Header = {
      type: 'run',
      format: JOURNAL_FORMAT,
      id: newRunId(started, description.command),
      started,
      folder: process.cwd(),
      ...description,
      checkMode,
      resumes: resumed ? [...resumed.header.resumes, resumed.header.id] : [],
      machine: hostname(),
      pid: process.pid,
    };
    const carried = resumed && carriedFrom(resumed);
    const named = namedSecrets(run);
    this.writer = new JournalWriter(header, carried ? [...carried.steps, ...carried.unfinished] : [], (message) =>
      run.warn(message),
    );
    this.recorder = new Recorder(this.writer, named);
    this.memory = new JournalMemory(this.writer, digests, [secrets, named], carried && new Replay(carried, digests));
  }
}
