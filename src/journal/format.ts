import type { Counts, Status, TaskInfo } from '../engine/events.ts';
import type { BlockSection } from '../engine/task-journal.ts';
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
  /** Who started it: the user behind `sudo`, if there is one. */
  readonly user?: string;
  /** The address that this user had logged in from by SSH. */
  readonly client?: string;
  readonly pid: number;
}

/** Of the git repository that holds the playbook, or else the inventory or the folder. The run does not wait for it. */
export interface CommitRecord {
  readonly type: 'commit';
  readonly commit: string;
  readonly branch?: string;
  /** Tracked files differed from the commit, or content of the run was untracked. */
  readonly dirty: boolean;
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

/** One pass through a block that has a `rescue` or an `always`, and the part of it that a task stands in. */
export type BlockMark = readonly [id: string, section: BlockSection];

/** Tells a task from others, and shows whether it was edited. */
export interface TaskMark {
  /** 0 on a `changing` or `item` record that was taken over from the resumed run. */
  readonly task: number;
  /** Empty for a task that one host runs for all. */
  readonly host: string;
  /** The host that ran it for all. */
  readonly ranOn?: string;
  /** As written, but masked. */
  readonly name: string;
  /** The digest of the name, where masking has altered that. */
  readonly title?: string;
  readonly file?: string;
  /** Digests of the task as written, and of the keywords that it inherits. */
  readonly text: string;
  readonly context: string;
  /** The digest of the items of the includes that loop around it. */
  readonly round?: string;
  /** Outermost first. */
  readonly blocks?: readonly BlockMark[];
  /** The host had failed, and ran this all the same. */
  readonly afterFailure?: boolean;
}

/** A task is about to change its host. */
export interface ChangingRecord extends TaskMark {
  readonly type: 'changing';
  /** The digest of the loop's item. */
  readonly item?: string;
  /** Whether it may do harm to make the change twice, or to leave it half made. Release 0.1.0 did not say. */
  readonly acts?: boolean;
}

/** An attempt under `until` has ended, and the next has not begun. */
export interface RetryRecord extends Pick<TaskMark, 'task' | 'host'> {
  readonly type: 'retry';
}

/** How far the work has come that a task left to go on in the background. `acting` is a change that may do harm twice. */
export interface JobRecord extends Pick<TaskMark, 'task' | 'host'> {
  readonly type: 'job';
  readonly id: string;
  readonly state: 'started' | 'changing' | 'acting' | 'ended';
  /** Of the change that is about to be made. */
  readonly kind?: ChangeRecord['kind'];
}

/** What a task was made from, as digests. */
export interface Inputs {
  readonly variables: Readonly<Record<string, string>>;
  readonly files: Readonly<Record<string, string>>;
  /** The controller's. */
  readonly environment?: Readonly<Record<string, string>>;
  /** Variables of other hosts, by host. Each stands with the first step that ended after it was read. */
  readonly others?: Readonly<Record<string, Readonly<Record<string, string>>>>;
  /** The names that tasks had so far looked for in the `hostvars` of hosts that had failed. */
  readonly ofAbsent?: readonly string[];
}

/** Outcomes are encoded by values.ts. */
export interface StoredOutcome {
  /** Only of a task that changed something. */
  readonly notifications?: readonly string[];
  readonly outcome?: Json;
  /** Why `outcome` is not here. `unknown` is a task that was cut short, and that the user counts as done. */
  readonly withheld?: 'secret' | 'large' | 'recomputed' | 'unknown';
  /** The outcome, encrypted under the run's vault passwords. */
  readonly sealed?: string;
  /** The outcome, with digests in place of what could not be kept. */
  readonly partial?: Json;
}

interface Ended extends TaskMark, Inputs, StoredOutcome {
  /** `stopped` is a failure that nothing forgave. */
  readonly end: 'finished' | 'rescued' | 'stopped';
  /** It made a change that may do harm if it is made twice. */
  readonly acts?: boolean;
  /** Its command may have succeeded, but a condition on the result could not be evaluated. */
  readonly unjudged?: boolean;
}

/** How a task ended on a host, for resuming. */
export interface StepRecord extends Ended {
  readonly type: 'step';
  readonly rescuing?: boolean;
  /** It did not fail by itself: the run was stopped, or the host unreachable. `midway` leaves open how far it came. */
  readonly broken?: 'midway' | 'cleanly';
  /** Its failure failed the other hosts too. */
  readonly failsAll?: boolean;
  /** The playbook says that it may run again. Noted only where it read the list of the play's hosts. */
  readonly repeatable?: boolean;
  /** A task was found to read what the journal does not have of its outcome. */
  readonly needed?: boolean;
  /** On steps taken over from the resumed run: the job that it started had not ended, so it is played again. */
  readonly owesJob?: boolean;
  /** On steps taken over from the resumed run: whether the task lay before the point where that run stopped. */
  readonly carried?: 'fixed' | 'open';
}

/** How one item of a loop ended. Items are written only once the loop changes something, each with the files that are new. */
export interface ItemRecord extends Ended {
  readonly type: 'item';
  /** The digest of its value. */
  readonly item: string;
}

/** Amends records that were taken over from the resumed run, by their places after the header. */
export interface AmendmentRecord {
  readonly type: 'void' | 'needed';
  readonly records: readonly number[];
}

/** The inventory as the run found it. */
export interface InventoryRecord {
  readonly type: 'inventory';
  readonly groups: Readonly<Record<string, readonly string[]>>;
  /** The hosts that `--limit` left, if there was one. */
  readonly limitedTo?: readonly string[];
  /** Hosts of the resumed runs that `--limit` now leaves out, and those of them that may have work left. */
  readonly leftOut?: readonly string[];
  readonly waiting?: readonly string[];
}

/** One way in which a host was reached, without passwords. Rollback finds the undo records by it. */
export interface AccessRecord {
  readonly type: 'access';
  readonly host: string;
  readonly target: StoredTarget;
  readonly become?: Omit<Become, 'password'>;
  /** The record is written once more with this, when that way has stored an undo record. */
  readonly hasRecords?: boolean;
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

/** `full`: the journal or its disk is, and nothing but the end is recorded after it. `rolled-back`: a rollback has begun, so the run cannot be resumed. */
export interface MarkerRecord {
  readonly type: 'full' | 'rolled-back';
}

/** `rollback` is about to work on the run. `started` is in milliseconds since the epoch. */
export interface RollbackRecord extends Pick<Header, 'started' | 'machine' | 'user' | 'client'> {
  readonly type: 'rollback';
  readonly force: boolean;
  readonly hosts: readonly string[];
}

export interface RollbackEndRecord extends Pick<RollbackRecord, 'started'> {
  readonly type: 'rollback-end';
  readonly exitCode: number;
  /** Where it stopped, failed or skipped something. */
  readonly unfinishedHosts: readonly string[];
}

export type JournalRecord =
  | Header
  | CommitRecord
  | PlayRecord
  | TaskRecord
  | ResultRecord
  | ChangingRecord
  | RetryRecord
  | JobRecord
  | StepRecord
  | ItemRecord
  | AmendmentRecord
  | InventoryRecord
  | AccessRecord
  | UnrecordedRecord
  | BarrierRecord
  | EndRecord
  | RollbackRecord
  | RollbackEndRecord
  | MarkerRecord;
