import type { Counts, Status, TaskInfo } from '../engine/events.ts';
import type { Barrier } from '../host/undo/contract.ts';
import type { ChangeRecord } from '../modules/carry-out.ts';
import type { Become } from '../transport/contract.ts';
import type { StoredTarget } from '../transport/kinds.ts';
import type { Json } from '../values/plain.ts';

/** A journal is one JSON record a line. Readers pass over record types and fields that they do not know. */
export const JOURNAL_FORMAT = 1;

/** The first record. */
export interface Header {
  readonly type: 'run';
  readonly format: number;
  readonly id: string;
  /** Milliseconds since the epoch. Every other time counts from this one. */
  readonly started: number;
  /** `run`, or another command that plays tasks. */
  readonly command: string;
  readonly folder: string;
  readonly playbooks: readonly string[];
  /** What a command without playbooks did, such as `web -m copy`. */
  readonly subject?: string;
  /** The command's flags, without those that can hold a secret. */
  readonly flags: Readonly<Record<string, Json>>;
  /** The flags that were left out, and must be given again to resume. */
  readonly withheld: readonly string[];
  readonly checkMode: boolean;
  readonly keepsUndo: boolean;
  /** It has `barrier` records. Release 0.1.0 wrote none. */
  readonly notesBarriers?: boolean;
  /** The runs that this one continues, oldest first. */
  readonly resumes: readonly string[];
  readonly machine: string;
  readonly pid: number;
}

export interface PlayRecord {
  readonly type: 'play';
  readonly at: number;
  readonly name: string;
  readonly hosts: readonly string[];
}

export interface TaskRecord extends TaskInfo {
  readonly type: 'task';
  readonly at: number;
}

/** How a task ended on a host, for people. The changes of a loop's items are joined. */
export interface ResultRecord {
  readonly type: 'result';
  readonly task: number;
  readonly host: string;
  readonly delegate?: string;
  readonly from: number;
  readonly at: number;
  readonly status: Status;
  readonly forgiven?: 'ignored' | 'rescued';
  /** Of a failure. */
  readonly message?: string;
  readonly changes: readonly ChangeRecord[];
}

/** Tells a task from others, and shows whether it was edited. */
export interface TaskMark {
  readonly task: number;
  /** Empty for a task that one host runs for all. */
  readonly host: string;
  /** As written. */
  readonly name: string;
  readonly file?: string;
  /** Digests of the task as written, and of the keywords that it inherits. */
  readonly text: string;
  readonly context: string;
}

/** A task is about to change its host. */
export interface ChangingRecord extends TaskMark {
  readonly type: 'changing';
}

/** How a task ended on a host, for resuming. */
export interface StepRecord extends TaskMark {
  readonly type: 'step';
  /** Digests of the definitions and the files that it read. */
  readonly variables: Readonly<Record<string, string>>;
  readonly files: Readonly<Record<string, string>>;
  /** `stopped` is a failure that nothing forgave. */
  readonly end: 'finished' | 'rescued' | 'stopped';
  readonly rescuing?: boolean;
  /** The host that ran it for all. */
  readonly ranOn?: string;
  readonly notifications?: readonly string[];
  /** Encoded by values.ts. */
  readonly outcome?: Json;
  /** Why the outcome is not here, so that the task must be repeated. */
  readonly withheld?: 'secret' | 'large' | 'recomputed';
  /** On steps taken over from the resumed run: whether the task lay before the point where that run stopped. */
  readonly carried?: 'fixed' | 'open';
}

/** One way in which a host was reached, without passwords. Rollback finds the undo records by it. */
export interface AccessRecord {
  readonly type: 'access';
  readonly host: string;
  readonly target: StoredTarget;
  readonly become?: Omit<Become, 'password'>;
}

/** A change for which the host could keep no undo record. */
export interface UnrecordedRecord {
  readonly type: 'unrecorded';
  readonly host: string;
  readonly summary: string;
}

export interface BarrierRecord extends Barrier {
  readonly type: 'barrier';
}

export type Ending = 'ok' | 'failed' | 'interrupted' | 'error';

export interface EndRecord {
  readonly type: 'end';
  readonly at: number;
  readonly ending: Ending;
  readonly exitCode: number;
  readonly recap: Readonly<Record<string, Counts>>;
}

/** `full`: nothing but the end is recorded after it. `rolled-back`: a rollback has begun, so the run cannot be resumed. */
export interface MarkerRecord {
  readonly type: 'full' | 'rolled-back';
}

export type JournalRecord =
  | Header
  | PlayRecord
  | TaskRecord
  | ResultRecord
  | ChangingRecord
  | StepRecord
  | AccessRecord
  | UnrecordedRecord
  | BarrierRecord
  | EndRecord
  | MarkerRecord;
