import type { Inventory } from '../inventory/contract.ts';
import type { Limit } from '../inventory/limit.ts';
import type { Collections } from '../playbook/collections.ts';
import type { Settings } from '../playbook/settings.ts';
import type { AnsibleInstallation } from '../python/installation.ts';
import type { UserFiles } from '../vars/files.ts';
import type { VariableLayer } from '../vars/layer.ts';
import type { RunAudit } from './audit.ts';
import type { Listener } from './events.ts';
import type { RunMode } from './mode.ts';
import type { Secrets } from './secrets.ts';
import type { RunJournal } from './task-journal.ts';

/** How many hosts work at once unless `--forks` says otherwise. */
export const DEFAULT_FORKS = 500;

/** Where the user can be asked. */
export interface Terminal {
  ask(question: string, options: { readonly echo: boolean; readonly signal?: AbortSignal }): Promise<string>;
}

/** What a run is given. */
export interface RunSetup {
  /** With the command's flags laid over them. */
  readonly settings: Settings;
  readonly files: UserFiles;
  readonly inventory: Inventory;
  readonly limit: Limit;
  /** For the folder of the first playbook. */
  readonly collections: Collections;
  /** The user's own, which runs Python content. */
  readonly ansible: AnsibleInstallation | undefined;
  readonly extraVariables: readonly VariableLayer[];
  readonly secrets: Secrets;
  readonly ansibleVersion: string;
  readonly mode: RunMode;
  readonly connectionPassword?: string;
  readonly startAtTask?: string;
  /** Asks before each task. */
  readonly step?: boolean;
  readonly terminal?: Terminal;
  /** Lets the running task finish, and starts no other. */
  readonly stop?: AbortSignal;
  /** Ends the running task too. */
  readonly abort?: AbortSignal;
  /** Whether running commands' output is wanted, as `progress` events. */
  readonly followsOutput?: boolean;
  readonly journal?: RunJournal;
  readonly audit?: RunAudit;
  readonly listener: Listener;
}

export function forksOf({ forks }: Settings): number {
  return forks ?? DEFAULT_FORKS;
}
