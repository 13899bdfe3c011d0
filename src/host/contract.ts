import type { Duplex, Writable } from 'node:stream';
import type { Become, Connection, Reply, Request, Target } from '../transport/contract.ts';
import type { Script } from '../transport/script.ts';

export type PathKind = 'file' | 'directory' | 'link' | 'block' | 'character' | 'fifo' | 'socket';

/** A path that exists, as it was observed. */
export interface PathFacts {
  readonly kind: PathKind;
  /** Permission bits, with setuid, setgid and sticky. */
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
  readonly owner: string;
  readonly group: string;
  readonly size: number;
  readonly inode: bigint;
  readonly device: bigint;
  readonly links: number;
  readonly blocks: number;
  readonly blockSize: number;
  /** The device that a block or character file stands for. */
  readonly deviceType: number;
  /** Seconds since the epoch. */
  readonly atime: number;
  readonly mtime: number;
  readonly ctime: number;
  /** What a link holds. */
  readonly target?: string;
  /** For regular files, when asked for. A file that cannot be read has no `sha1`; asking for its `content` throws. */
  readonly sha1?: string;
  readonly content?: Buffer;
  /** The letters that `lsattr` shows, when asked for. */
  readonly flags?: string;
  /** The SELinux context, where SELinux is on. */
  readonly context?: string;
  /** For a file that has just been written: what the validating program printed. */
  readonly validated?: CommandOutput;
}

export interface PathState {
  /** With `~` and variables expanded and, if `follow` was asked for, a final link resolved. */
  readonly path: string;
  readonly absolutePath: string;
  /** What would be withheld from a new file's mode. */
  readonly umask: number;
  /** Absent if nothing is there. */
  readonly facts?: PathFacts;
}

export interface ObserveOptions {
  readonly follow?: boolean;
  readonly sha1?: boolean;
  /** A file of more than 4 MiB gets no `sha1`. Finding that out costs a process. */
  readonly onlyIfSmall?: boolean;
  readonly content?: boolean;
  readonly flags?: boolean;
  /** The path came from the host or from an earlier observation, so `~` and `$` in it are ordinary characters. */
  readonly literal?: boolean;
  /** Observe this name inside the path. Nothing in it is expanded. */
  readonly below?: string;
}

export interface RunOptions extends Pick<Request, 'stdin' | 'stdout' | 'prelude' | 'wellBehaved'> {
  readonly cwd?: string;
  /** Laid over the task's `environment`. */
  readonly environment?: Readonly<Record<string, string>>;
  /** For users' commands. Otherwise the system's program folders, `sbin` among them, are added to the end of `PATH`. */
  readonly keepPath?: boolean;
}

export interface CommandOutput {
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** Turns on the records that a rollback needs. */
export interface UndoOptions {
  /** The run's id: letters, digits, `.`, `_` and `-`. */
  readonly run: string;
  /** Told when this user's first record of the run is stored. */
  onOpened?(): void;
  /** Told of a change that was made although the host could keep no record of it. */
  onUnrecorded?(summary: string): void;
  /** Told of a change that replaced or removed something of which the host kept no copy. */
  onUnkept?(summary: string): void;
  /** The task is under `no_log`, so no copy is kept of what it removes. */
  readonly noLog?: boolean;
  /** The absolute paths at or below `path` that this run filled with a secret. A removal keeps no copy of them. */
  secretsWritten?(path: string): string[];
  /** For one of those paths: the numbers of the records that have a copy of it, to which more can be added. */
  secretCopies?(path: string): number[] | undefined;
  /** The words of a change's summary that are secret, as a part of its path may be. */
  secretWords?(summary: string): string[];
}

/** How one task reaches one host. */
export interface HostAccess {
  readonly connection: Connection;
  readonly become?: Become;
  /** The task's `environment`. */
  readonly environment: Readonly<Record<string, string>>;
  /** Fires when the task's `timeout` passes or the run is aborted. */
  readonly signal?: AbortSignal;
  /** Takes a running command's output, for live progress. */
  readonly onOutput?: (chunk: Buffer) => void;
  readonly undo?: UndoOptions;
  /** Waited for before each change, so that the journal knows of those that cannot be undone. */
  readonly announce?: (change: ChangeOf<string, unknown>, host: Observer) => Promise<void>;
}

/** A program with its arguments, or shell code. */
export type Command = readonly string[] | Script;

/** Who asks, where that differs from the task. */
export type Variation = Partial<Pick<HostAccess, 'become' | 'environment' | 'signal' | 'onOutput'>>;

/**
 * All that a module has of a host while it plans. Nothing here writes; to hand code to `query` or `probe` is to declare
 * that it only reads. Every `observe` and `query` made in one turn of the event loop shares one request.
 */
export interface Observer extends Pick<HostAccess, 'become' | 'environment' | 'signal'> {
  readonly target: Target;
  /** Stands for the connection, as a key for what is remembered about the host. */
  readonly connectionKey: object;
  observe(path: string, options?: ObserveOptions): Promise<PathState>;
  /** Runs quick code of our own, with `LC_ALL=C`. */
  query(script: Script): Promise<Reply>;
  /** Keeps that request back for quick work on the controller, so that what is asked just after it still gets in. */
  holdingRequestFor<T>(work: Promise<T>): Promise<T>;
  /** Runs a program that may take long or need input, such as a dry run, in a request of its own. */
  probe(command: Command, options?: RunOptions): Promise<CommandOutput>;
  download(path: string, sink: Writable): Promise<void>;
  /** A TCP connection made from the host. */
  dial(address: string, port: number): Promise<Duplex>;
  /** Drops the link; the next use connects again. */
  disconnect(): Promise<void>;
  /**
   * The path of a new private folder, which a probe may fill with what must be fetched or unpacked to be compared.
   * It is made in `parent` if that can be done, and is removed when the task ends.
   */
  scratchFolder(parent?: string): Promise<string>;
  with(variation: Variation): Observer;
}

/** A host that can be changed. Only the executors of changes are given one. */
export interface Host extends Observer {
  readonly access: HostAccess;
  /** The same host, without the means to change it. */
  readonly observer: Observer;
  /** A status other than 0 is for the caller to judge. */
  run(command: Command, options?: RunOptions): Promise<CommandOutput>;
  with(variation: Variation): Host;
  /** Removes the scratch folders. */
  release(): Promise<void>;
}

/** Two texts to compare, as `--diff` and `plan` show them. */
export interface Diff {
  /** A path, or an object's kind and name. */
  readonly subject: string;
  readonly before: string;
  readonly after: string;
  /** Shown in place of the texts when they are binary or too large. */
  readonly note?: string;
  /** Not everyone on the host may read the file, before or after. */
  readonly isPrivate?: boolean;
}

declare const OUTCOME: unique symbol;

/** What every change has. A change is plain data; `Outcome` is what its executor returns. */
export interface ChangeOf<Type extends string, Outcome> {
  /** Chooses the executor. */
  readonly type: Type;
  /** How reports class it. `command` is a step whose effect cannot be known beforehand or undone. */
  readonly kind: 'file' | 'mount' | 'object' | 'system' | 'command';
  /** What it does, in a few words and without secrets: `write /etc/fstab`. */
  readonly summary: string;
  /** Never set: it only carries the type. */
  readonly [OUTCOME]?: Outcome;
}
