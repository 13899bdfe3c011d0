import { posix } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import type { FileChange } from '../../host/changes/apply.ts';
import { StaleObservation } from '../../host/changes/apply.ts';
import { planAttributes } from '../../host/changes/attributes.ts';
import { makeDirectory } from '../../host/changes/directory.ts';
import { planWrite, type WriteOptions } from '../../host/changes/write.ts';
import type { Host, PathState } from '../../host/contract.ts';
import type { Connection } from '../../transport/contract.ts';
import { type Codec, UTF8 } from '../../values/codecs.ts';
import { ModuleFailure } from '../contract.ts';

const MAX_ATTEMPTS = 10;

/**
 * Turns a file's text (`undefined` if it is absent) into the new `text` (`undefined` to leave it alone), with whatever
 * else the caller wants to know. It is called again if the file changes between planning and writing.
 */
export type Edit<R> = (text: string | undefined) => R & { readonly text: string | undefined };

export interface EditOptions extends WriteOptions {
  /** Replace a link at the path, rather than edit the file that it leads to. */
  readonly replaceLink?: boolean;
  readonly codec?: Codec;
}

export interface PlannedEdit<R> {
  readonly state: PathState;
  readonly edited: R;
  readonly textChanged: boolean;
  /** None, or one that writes the file (making its folder if need be) or sets its attributes. */
  readonly changes: readonly FileChange[];
}

/** Plans an edit with one observation. Bytes that are not UTF-8 survive it. */
export async function planTextEdit<R>(
  host: Host,
  path: string,
  edit: Edit<R>,
  options: EditOptions = {},
): Promise<PlannedEdit<R>> {
  const planOnce = (): Promise<PlannedEdit<R>> => planAttempt(host, path, edit, options);
  const planned = await planOnce();
  const [first] = planned.changes;
  if (!first || !planned.textChanged) return planned;

  // Tasks that are delegated to one host edit the same file at the same moment, and none may lose another's lines.
  const change: FileChange = {
    ...first,
    apply: (writer) =>
      editQueue(writer.access.connection)(async () => {
        let write: FileChange | undefined = first;
        for (let attempt = 1; write; attempt++) {
          try {
            await write.apply(writer);
            Object.assign(change, { outcome: write.outcome, backupFile: write.backupFile });
            return;
          } catch (error) {
            if (!(error instanceof StaleObservation) || attempt === MAX_ATTEMPTS) throw error;
            [write] = (await planOnce()).changes;
          }
        }
      }),
  };
  return { ...planned, changes: [change] };
}

async function planAttempt<R>(host: Host, path: string, edit: Edit<R>, options: EditOptions): Promise<PlannedEdit<R>> {
  const flags = options.attributes?.flags !== undefined;
  const [source, link, folder] = await Promise.all([
    host.observe(path, { follow: true, content: true, flags }),
    options.replaceLink ? host.observe(path) : undefined,
    host.observe(posix.dirname(path), { below: '.' }),
  ]);
  const { facts } = source;
  if (facts && !facts.content) {
    throw new ModuleFailure(`Path ${source.path} is a ${facts.kind === 'directory' ? 'directory' : 'special file'} !`, {
      rc: 256,
    });
  }
  const { codec = UTF8 } = options;
  const before = facts?.content && codec.decode(facts.content);
  const edited = edit(before);
  if (edited.text === undefined || edited.text === before) {
    const change = await planAttributes(host, source, options.attributes ?? {});
    return { state: source, edited, textChanged: false, changes: change ? [change] : [] };
  }
  const state = link?.facts?.kind === 'link' ? { ...link, facts: { ...link.facts, content: facts?.content } } : source;
  const write = await planWrite(host, state, codec.encode(edited.text), {
    ...options,
    model: facts,
    onlyIfUnchanged: true,
  });
  const changes = write ? [folder.facts ? write : inNewFolder(folder, write)] : [];
  return { state, edited, textChanged: true, changes };
}

function inNewFolder(folder: PathState, write: FileChange): FileChange {
  const change: FileChange = {
    ...write,
    async apply(host) {
      await makeDirectory(folder).apply(host);
      await write.apply(host);
      change.outcome = write.outcome;
    },
  };
  return change;
}

const editQueues = new WeakMap<Connection, LimitFunction>();

function editQueue(connection: Connection): LimitFunction {
  const queue = editQueues.get(connection) ?? pLimit(1);
  editQueues.set(connection, queue);
  return queue;
}
