import { hostname } from 'node:os';
import { operatorAddress, operatorName } from '../controller/operator.ts';
import type { RunEvent } from '../engine/events.ts';
import { exitCodeFor } from '../engine/exit-codes.ts';
import type { Run } from '../engine/run.ts';
import { namesSecret } from '../engine/secrecy/words.ts';
import { Secrets } from '../engine/secrets.ts';
import type { RunJournal, StartingTask, TaskJournal } from '../engine/task-journal.ts';
import { messageOf, UserError } from '../errors.ts';
import type { Task } from '../playbook/model.ts';
import { commitOf } from './commit.ts';
import { Digests } from './digests.ts';
import { type Header, type InventoryRecord, JOURNAL_FORMAT } from './format.ts';
import { Recorder } from './recorder.ts';
import type { Resuming, Resumption } from './resumption.ts';
import { Seal } from './seal.ts';
import { StepJournal } from './steps.ts';
import { digestKey, newRunId, prepareStore } from './store.ts';
import { JournalWriter } from './writer.ts';

export type RunDescription = Pick<Header, 'command' | 'playbooks' | 'subject' | 'flags' | 'withheld' | 'keepsUndo'>;

/** Values that `-e` or the environment gives under a name such as `password`. Facts can hold the environment. */
function namedSecrets(run: Run): Secrets {
  const secrets = new Secrets();
  const given = [...Object.entries(process.env), ...run.setup.extraVariables.flatMap(({ values }) => [...values])];
  for (const [name, value] of given) if (typeof value === 'string' && namesSecret(String(name))) secrets.add(value);
  return secrets;
}

function inventoryOf({ inventory, setup: { limit } }: Run): InventoryRecord {
  const groups = Object.fromEntries(inventory.groups()) as Record<string, string[]>;
  return {
    type: 'inventory',
    groups,
    limitedTo: limit.pattern === undefined ? undefined : limit.apply(inventory.match('all')),
  };
}

async function prepared(run: Run, resuming: Resuming, inventory: InventoryRecord): Promise<Resumption> {
  const { prepareResumption } = await import('./resumption.ts');
  try {
    return await prepareResumption(run, resuming, inventory);
  } catch (error) {
    await run.close();
    throw error;
  }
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
  async keep(run: Run, description: RunDescription, play: () => Promise<number>, resuming?: Resuming): Promise<number> {
    const inventory = inventoryOf(run);
    const resumption = resuming && (await prepared(run, resuming, inventory));
    this.open(run, description, resumption);
    if (description.command === 'run') this.writer?.write(resumption?.inventory ?? inventory);
    const project = [...description.playbooks.slice(0, 1), ...run.inventory.sources, '.'];
    const commitNoted = commitOf(project, (message) => run.events.warn(message)).then(
      (commit) => commit && this.writer?.write(commit),
    );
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
      await commitNoted;
      this.writer?.close();
    }
  }

  /** A run goes on without a journal, since the work may be urgent, unless it resumes another. */
  private open(run: Run, description: RunDescription, resumed: Resumption | undefined): void {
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

  begin(starting: StartingTask): Promise<TaskJournal> | undefined {
    return this.steps?.begin(starting);
  }

  recallsNext(task: Task, host: string): boolean {
    return this.steps?.replay?.recallsNext(task, host) ?? false;
  }

  failed(host: string): void {
    this.steps?.replay?.rethrowRefusal();
    this.steps?.inputs.failed(host);
  }

  follow(walk: Promise<void>): void {
    this.steps?.replay?.gate.follow(walk);
  }

  hear(event: RunEvent): void {
    this.recorder?.hear(event);
    this.steps?.hear(event);
  }

  private start(run: Run, description: RunDescription, resumed: Resumption | undefined): void {
    prepareStore();
    const key = digestKey();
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
      user: operatorName(),
      client: operatorAddress(),
      pid: process.pid,
    };
    const named = namedSecrets(run);
    const seal = Seal.of(files.vault, key);
    this.writer = new JournalWriter(header, resumed?.carried ?? [], (message) => run.events.warn(message));
    this.recorder = new Recorder(this.writer, named);
    this.steps = new StepJournal(run, this.writer, new Digests(key), [secrets, named], seal);
    this.steps.replay = resumed?.replay(this.steps, seal);
  }
}
