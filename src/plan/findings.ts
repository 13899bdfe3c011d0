import type { TaskInfo } from '../engine/events.ts';

/** Why a plan cannot say what a task will do. */
export type Reason =
  'command' | 'no-dry-run' | 'depends' | 'earlier-change' | 'conditional' | 'unreported' | 'unreachable';

export interface Doubt {
  readonly reason: Reason;
  /** Reads on from the task's name: `is a command, and was not run`. */
  readonly detail: string;
}

/** What a plan knows of a task on a host, beyond its result. The texts are masked. */
export interface Finding {
  readonly task: TaskInfo;
  readonly host: string;
  /** Only for a task that may change something. */
  readonly doubt?: Doubt;
  /** What its `deployctl_effect` says. */
  readonly effect?: string;
  /** The effect is all that the task is for: it speaks for the host. */
  readonly isHeadline?: boolean;
  /** By its own word or its module's, the task changes nothing. */
  readonly onlyReads?: boolean;
}
