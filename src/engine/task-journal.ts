import type { UndoOptions } from '../host/contract.ts';
import type { Barrier } from '../host/undo/contract.ts';
import type { ChangeRecord } from '../modules/carry-out.ts';
import type { Task } from '../playbook/model.ts';
import type { Become, Target } from '../transport/contract.ts';
import type { Value } from '../values/value.ts';
import type { TaskInfo } from './events.ts';
import type { Outcome } from './outcome.ts';
import type { Action } from './task-arguments.ts';
import type { RenderWatcher, Variables } from './variables.ts';

export type BlockSection = 'block' | 'rescue' | 'always';

/** Where a task stands in a block that has a `rescue` or an `always`. `pass` is one walk through that block. */
export interface BlockPlace {
  readonly pass: object;
  readonly section: BlockSection;
}

/** One run of a handler, which may include many tasks. */
export interface HandlerTurn {
  readonly handler: Task;
  answers(notification: string): Promise<boolean>;
}

/** A task that is about to run for a host. */
export interface StartingTask {
  readonly task: Task;
  readonly host: string;
  readonly info: TaskInfo;
  /** Absent where the module's name is a template. */
  readonly action: Action | undefined;
  readonly variables: Variables;
  /** The playbook's. */
  readonly folder: string;
  readonly batchHosts: readonly string[];
  readonly playHosts: readonly string[];
  /** Outermost first. */
  readonly blocks: readonly BlockPlace[];
  readonly turn: HandlerTurn | undefined;
  /** Its failure fails the other hosts too. */
  readonly failsAll: boolean;
  /** The host stands for all, as under `run_once`. */
  readonly isSingle: boolean;
  /** The module never reaches a host. */
  readonly controllerOnly: boolean;
  /** A `rescue` will take up a failure. */
  readonly rescuable: boolean;
  /** The task stands in a `rescue`. */
  readonly rescuing: boolean;
  /** The host has failed, and runs only what it must all the same, such as `always`. */
  readonly hasFailed: boolean;
  /** Runs the task at once, and only gives its outcome. */
  runUnder(journal: TaskJournal): Promise<Outcome>;
}

/** The journal of one task on one host. It watches what the task is made from. */
export interface TaskJournal extends RenderWatcher {
  /** How the task ended in the run that this one resumes. With it, the task is not run. */
  readonly recalled: Outcome | undefined;
  /** Whether the task had begun to change the host when the resumed run stopped. */
  readonly hadBegunChanging: boolean;
  /** The task runs only for its result, and its items are not reported. */
  readonly isQuiet?: boolean;
  /** For a loop, the journal of each item. */
  forItems?(values: readonly Value[]): Promise<TaskJournal[]>;
  /** Notes that work goes on after the task, and gives the journal of that work. Only its `finish` makes it done. */
  forJob?(id: string): TaskJournal;
  /** Notes how `host` is reached, and says whether it keeps undo records. */
  reaching(host: string, target: Target, become: Become | undefined): UndoOptions | undefined;
  /** Resolves once the files that the task has read are digested, after which it may change them. */
  filesDigested(): Promise<unknown>;
  /** Called before each change is made. The record is with the system when it returns. */
  changing(info: TaskInfo, kind?: ChangeRecord['kind']): void;
  /** Notes a step that a rollback must not pass. The record is with the system when it returns. */
  barrier(barrier: Barrier): void;
  finish(info: TaskInfo, outcome: Outcome): Promise<void> | undefined;
}

/** What the engine tells a run's journal, so that the run can be resumed and undone. */
export interface RunJournal {
  /** Throws if the task does not fit the run that is being resumed. */
  begin(starting: StartingTask): Promise<TaskJournal> | undefined;
  /** Whether this is the next task that the host had finished in the run that is being resumed. */
  recallsNext(task: Task, host: string): boolean;
  /** Hears of every failure, also that of an include. Throws if the cause is that the run cannot be resumed. */
  failed(host: string): void;
  /** Hears of each host that goes through a play by itself, as under the `free` strategy. */
  follow(walk: Promise<void>): void;
}
