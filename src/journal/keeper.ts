import { hostname } from 'node:os';
import type { RunEvent } from '../engine/events.ts';
import { exitCodeFor } from '../engine/exit-codes.ts';
import type { Run } from '../engine/run.ts';
import { Secrets } from '../engine/secrets.ts';
import type { RunJournal, StartingTask, TaskJournal } from '../engine/task-journal.ts';
import { messageOf, UserError } from '../errors.ts';
import { carriedFrom } from './carry.ts';
import { Digests } from './digests.ts';
import { type Header, JOURNAL_FORMAT } from './format.ts';
import { Recorder } from './recorder.ts';
import { Replay } from './replay.ts';
import { namesSecret } from './secrecy.ts';
import { StepJournal } from './steps.ts';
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
export class JournalKeeper implements RunJournal {
  private writer: JournalWriter | undefined;
  private recorder: Recorder | undefined;
  private steps: StepJournal | undefined;

  get header(): Header | undefined {
    return this.writer?.header;
  }

  get id(): string | undefined {
    return this.header?.id;
  }

  /** Keeps the journal while `play` lasts, and passes on its exit code. */
  async keep(run: Run, description: RunDescription, play: () => Promise<number>, resumed?: Journal): Promise<number> {
    this.open(run, description, resumed);
    try {
      return await play();
    } catch (error) {
      // The run has ended in an error of its own, with no recap.
      this.writer?.write({
        type: 'end',
        at: this.writer.now(),
        ending: 'error',
        exitCode: exitCodeFor(error),
        recap: {},
      });
      throw error;
    } finally {
      this.writer?.close();
    }
  }

  /** A run goes on without a journal, since the work may be urgent, unless it resumes another. */
  private open(run: Run, description: RunDescription, resumed: Journal | undefined): void {
    try {
      this.start(run, description, resumed);
    } catch (error) {
      const problem = `No journal can be kept: ${messageOf(error)}.`;
      if (resumed) throw new UserError(problem, { cause: error });
      run.events.warn(
        `${problem} This run cannot be resumed or rolled back. Set XDG_STATE_HOME to a folder that can be written.`,
      );
    }
  }

  async begin(starting: StartingTask): Promise<TaskJournal | undefined> {
    return this.steps?.begin(starting);
  }

  hear(event: RunEvent): void {
    this.recorder?.hear(event);
  }

  private start(run: Run, description: RunDescription, resumed: Journal | undefined): void {
    prepareStore();
    const digests = new Digests(digestKey());
    const started = Date.now();
    const { mode, secrets, files } = run.setup;
    const header: Header = {
      type: 'run',
      format: JOURNAL_FORMAT,
      id: newRunId(started, description.command),
      started,
      folder: process.cwd(),
      ...description,
      notesBarriers: true,
      checkMode: mode !== 'run',
      resumes: resumed ? [...resumed.header.resumes, resumed.header.id] : [],
      machine: hostname(),
      pid: process.pid,
    };
    const carried = resumed && carriedFrom(resumed);
    const named = namedSecrets(run);
    this.writer = new JournalWriter(header, carried ? [...carried.steps, ...carried.unfinished] : [], (message) =>
      run.events.warn(message),
    );
    const replay = carried && new Replay(carried, digests, files, run.events);
    this.recorder = new Recorder(this.writer, named);
    this.steps = new StepJournal(this.writer, digests, [secrets, named], replay, run);
  }
}
