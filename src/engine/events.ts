import type { Position } from '../errors.ts';
import type { ChangeRecord } from '../modules/carry-out.ts';
import type { Dict } from '../values/value.ts';

export type Status = 'ok' | 'changed' | 'skipped' | 'failed' | 'unreachable';

export interface TaskInfo {
  /** Counts up through the run. A task that is reached twice has two. */
  readonly id: number;
  /** As Ansible prints it: `role : name`. */
  readonly name: string;
  readonly action: string;
  readonly position: Position | undefined;
  readonly handler: boolean;
}

/** Why a task failed before or outside its module's own work, and where to mend it. */
export interface Problem {
  readonly message: string;
  readonly position: Position | undefined;
  readonly hint: string | undefined;
  /** The lines of the user's file that end at the position. */
  readonly excerpt?: readonly string[];
}

/** How a task, or one item of its loop, ended on one host. */
export interface Report {
  readonly status: Status;
  readonly result: Dict;
  readonly changes: readonly ChangeRecord[];
  readonly delegate: string | undefined;
  readonly problem: Problem | undefined;
  /** The result is shown without `-v`, as `debug`'s is. */
  readonly shown: boolean;
  /** What an action plugin printed. */
  readonly printed?: string;
}

export interface Counts {
  ok: number;
  changed: number;
  unreachable: number;
  failed: number;
  skipped: number;
  rescued: number;
  ignored: number;
}

interface OnHost {
  readonly task: TaskInfo;
  readonly host: string;
}

/** Everything that a run tells the world. Secrets are masked, and `no_log` results withheld, before an event leaves. */
export type RunEvent =
  | {
      readonly type: 'play-start';
      readonly name: string;
      readonly hosts: readonly string[];
      readonly strategy?: string;
    }
  | { readonly type: 'no-hosts-left' }
  /** Between the playbooks of one command, with the counts so far. */
  | { readonly type: 'playbook-end'; readonly recap: ReadonlyMap<string, Readonly<Counts>> }
  | { readonly type: 'task-start'; readonly task: TaskInfo; readonly hosts: readonly string[] }
  | ({ readonly type: 'host-start' } & OnHost)
  | ({ readonly type: 'progress'; readonly message: string } & OnHost)
  | ({
      readonly type: 'retry';
      readonly retriesLeft: number;
      readonly attempt?: number;
      /** Of the attempt, for callback plugins. */
      readonly report?: Report;
    } & OnHost)
  | ({ readonly type: 'item-result'; readonly label: string } & OnHost & Report)
  | ({
      readonly type: 'task-result';
      /** The items were reported one by one, with their changes. */
      readonly looped: boolean;
      /** What kept a failure from stopping the host. */
      readonly forgiven: 'ignored' | 'rescued' | undefined;
    } & OnHost &
      Report)
  | { readonly type: 'included'; readonly source: string; readonly hosts: readonly string[]; readonly label?: string }
  | { readonly type: 'warning'; readonly message: string; readonly position: Position | undefined }
  | {
      readonly type: 'run-end';
      readonly recap: ReadonlyMap<string, Readonly<Counts>>;
      /** Of `set_stats`, if it was used: by host, and under `_run` for the whole run. */
      readonly stats?: Dict;
      readonly exitCode: number;
      readonly interrupted: boolean;
    };

export type Listener = (event: RunEvent) => void;
