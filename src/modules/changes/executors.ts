import type { Diff, Host, Observer } from '../../host/contract.ts';
import { InvalidContent } from '../../host/files/apply-write.ts';
import { FILE_EXECUTORS, type FileChange } from '../../host/files/changes.ts';
import { type ExecutorContext, ModuleFailure } from '../contract.ts';
import type { UnpackChange } from '../files/unpack.ts';
import type { ObjectChange } from '../kubernetes/object-change.ts';
import type { MountChange } from '../system/mount/mount-changes.ts';
import { applyCommand, type CommandChange } from './command.ts';
import { applyOpaque, type OpaqueChange } from './opaque.ts';

/** Every change that a plan can hold. */
export type Change = FileChange | UnpackChange | MountChange | ObjectChange | CommandChange | OpaqueChange;

/** The one piece of code that makes changes of a type. */
export interface Executor<C> {
  /** Called before `apply`, and only when a diff is wanted. */
  diff(change: C, host: Observer, context: ExecutorContext): Promise<Diff | undefined> | Diff | undefined;
  apply(change: C, host: Host, context: ExecutorContext): Promise<unknown>;
}

/** What few runs need is loaded by a function. */
const EXECUTORS: { readonly [C in Change as C['type']]: Executor<C> | (() => Promise<Executor<C>>) } = {
  ...FILE_EXECUTORS,
  unpack: async () => (await import('../files/unpack.ts')).unpackExecutor,
  mount: async () => (await import('../system/mount/mount-changes.ts')).mountExecutor,
  object: async () => (await import('../kubernetes/object-change.ts')).objectExecutor,
  command: { diff: ({ diff }) => diff, apply: applyCommand },
  opaque: { diff: ({ diff }) => diff, apply: applyOpaque },
};

async function executorOf({ type }: Change): Promise<Executor<Change>> {
  const entry = EXECUTORS[type];
  return (typeof entry === 'function' ? await entry() : entry) as Executor<Change>;
}

export async function diffOf(change: Change, host: Observer, context: ExecutorContext): Promise<Diff | undefined> {
  return (await executorOf(change)).diff(change, host, context);
}

/** The change must have been announced. */
export async function applyChange(change: Change, host: Host, context: ExecutorContext): Promise<unknown> {
  try {
    return await (await executorOf(change)).apply(change, host, context);
  } catch (error) {
    if (!(error instanceof InvalidContent)) throw error;
    const { status, stdout, stderr } = error.output;
    throw new ModuleFailure(error.message, { exit_status: status, stdout, stderr }, error.hint);
  }
}
