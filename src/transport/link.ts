import type { Duplex, Readable, Writable } from 'node:stream';
import { UnreachableError } from './contract.ts';

/** The standard streams of one process on the host. */
export interface Channel {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Settles when the process or the link is gone, with a cause if the link is at fault. */
  readonly ended: Promise<string | undefined>;
  close(): void;
}

/** A way to start processes on one host. Once lost it stays lost. */
export interface Link {
  /** The host, as messages name it. */
  readonly name: string;
  readonly lost: boolean;
  readonly maxShells: number;
  /** It forwards ports for the user, which a second link could not take over. */
  readonly holdsPorts?: boolean;
  /** A machine that sees the host's processes under the same ids, where the host itself may see none. */
  readonly overseer?: Link;
  /** How long a new shell may take to answer. */
  readonly timeoutSeconds: number;
  /** `command` is read by the user's login shell, which need not be a POSIX one. */
  start(command: string, options: { readonly terminal: boolean }): Promise<Channel>;
  dial(address: string, port: number): Promise<Duplex>;
  close(): Promise<void> | void;
}

/** The server is there, but will not open one more session. */
export class SessionRefusedError extends UnreachableError {}

export const CLOSED_BY_US = 'deployctl closed the connection';

/** Leaves room under sshd's MaxSessions of 10 for the shell that ends an aborted request. */
export const MAX_SSH_SHELLS = 8;

/** How long to wait for a shell that was told to end. */
export const CLOSING_MS = 2000;

/** How much of what a program says is kept for messages. */
export const MAX_SAID_CHARACTERS = 2000;

/** How long to wait for a process's last words when something it started keeps its output open. */
export const LAST_OUTPUT_MS = 500;
