import type { UndoOptions } from '../host/contract.ts';
import type { Task } from '../playbook/model.ts';
import type { Become, Target } from '../transport/contract.ts';
import type { VariableScope } from '../vars/scope.ts';
import type { TaskInfo } from './events.ts';
import type { Outcome } from './outcome.ts';
import type { Run } from './run.ts';

/** A task that is about to run for a host. */
export interface Turn {
  readonly run: Run;
  readonly task: Task;
  readonly host: string;
  readonly scope: VariableScope;
  /** The host stands for all, as under `run_once`. */
  readonly isSingle: boolean;
  /** The module never reaches a host. */
  readonly controllerOnly: boolean;
  /** A `rescue` will take up a failure. */
  readonly rescuable: boolean;
  /** The task stands in a `rescue`. */
  readonly rescuing: boolean;
}

/** Hears what a task is made from. */
export interface ReadWatcher {
  readVariable(name: string): void;
  readFile(path: string): void;
}

export interface TurnMemory extends ReadWatcher {
  /** How the task ended in the run that this one resumes. With it, the task is not run. */
  readonly recalled: Outcome | undefined;
  /** Called before each change is made. */
  changing(info: TaskInfo): void;
  /** Notes how `host` is reached, and says whether it keeps undo records. */
  reaching(host: string, target: Target, become: Become | undefined): UndoOptions | undefined;
  /** Whether the task had begun to change the host when the resumed run stopped. */
  readonly hadBegunChanging: boolean;
  finish(info: TaskInfo, outcome: Outcome): void;
}

/** Remembers a run, so that it can be resumed and undone. */
export interface Memory {
  /** Throws if the task does not fit the run that is being resumed. */
  begin(turn: Turn): Promise<TurnMemory | undefined>;
}
