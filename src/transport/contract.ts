import type { Duplex, Readable, Writable } from 'node:stream';
import { UserError } from '../errors.ts';
import type { Settings } from '../playbook/settings.ts';
import type { Dict, Value } from '../values/value.ts';
import type { Script } from './script.ts';

/** How to reach one host. What is left out comes from the user's SSH configuration. */
export interface SshTarget {
  /** `openssh` forces the system's `ssh` program; `ssh` uses it only where ssh2 cannot do the job. */
  readonly kind: 'ssh' | 'openssh';
  readonly address: string;
  readonly port?: number;
  readonly user?: string;
  readonly password?: string;
  readonly privateKeyFile?: string;
  /** `ssh_args`, `ssh_common_args` and `ssh_extra_args`, split into words. */
  readonly sshArguments: readonly string[];
  readonly sshExecutable?: string;
  readonly hostKeyChecking: boolean;
  readonly timeoutSeconds: number;
  readonly retries: number;
}

export interface LocalTarget {
  readonly kind: 'local';
  /** Where relative paths start: the playbook's folder, as in Ansible. */
  readonly folder: string;
}

export type Environment = readonly (readonly [name: string, value: string])[];

/** A host that a program on the controller starts processes in. Text that was not given is empty. */
export interface ExecTarget {
  readonly kind: 'docker' | 'podman' | 'kubectl' | 'chroot';
  /** The container, the pod or the folder. */
  readonly address: string;
  readonly user: string;
  readonly program: string;
  /** For the processes in the host. */
  readonly environment?: Environment;
  readonly timeoutSeconds: number;
}

export interface EngineTarget extends ExecTarget {
  readonly kind: 'docker' | 'podman';
  readonly programArguments: readonly string[];
  readonly folder: string;
  readonly privileged: boolean;
}

export interface KubectlTarget extends ExecTarget {
  readonly kind: 'kubectl';
  readonly programArguments: readonly string[];
  readonly programEnvironment: Environment;
  readonly container: string;
  readonly namespace: string;
  readonly context: string;
  readonly server: string;
  readonly kubeconfig: string;
  /** A kubeconfig that was given as a mapping. */
  readonly kubeconfigText?: string;
  readonly token?: string;
  readonly username?: string;
  readonly password?: string;
}

export interface ChrootTarget extends ExecTarget {
  readonly kind: 'chroot';
  readonly shell: string;
  readonly checksRoot: boolean;
}

export type Target = SshTarget | LocalTarget | EngineTarget | KubectlTarget | ChrootTarget;

/** Where a kind finds a host's settings. Only what it asks for is rendered. */
export interface HostSettings {
  readonly host: string;
  readonly playbookFolder: string;
  /** Flags and ansible.cfg. */
  readonly settings: Settings;
  readonly keywords: {
    text(name: 'remote_user'): Promise<string | undefined>;
    number(name: 'port'): Promise<number | undefined>;
  };
  /** The first of the variables `ansible_<name>` that is defined. */
  text(...names: string[]): Promise<string | undefined>;
  flag(...names: string[]): Promise<boolean | undefined>;
  number(...names: string[]): Promise<number | undefined>;
  mapping(...names: string[]): Promise<Dict | undefined>;
  value(...names: string[]): Promise<Value | undefined>;
  /** Masks the text from now on. Nothing if it is empty. */
  secret(text: string | undefined): string | undefined;
  /** Like `text`, or else the password that was asked for. It is masked from then on. */
  password(...names: string[]): Promise<string | undefined>;
}

export interface Become {
  readonly method: 'sudo' | 'su' | 'doas';
  readonly user: string;
  readonly password?: string;
  readonly executable?: string;
  /** Replace the method's default flags. */
  readonly flags?: readonly string[];
}

/** Input that is too large to hold in memory. */
export interface StreamedInput {
  readonly size: number;
  open(): Readable;
}

export interface Request {
  /** POSIX shell code. It runs in a subshell, reaches the host on stdin and appears in no command line. */
  readonly script: Script;
  /**
   * Our own code, which the kept shell itself runs first, to start what is to last as long as it does. It prints and
   * reads nothing, and has the shell's descriptors.
   */
  readonly prelude?: Script;
  /** The script's standard input; empty without this. The script need not read all of it. */
  readonly stdin?: Buffer | StreamedInput;
  /** Takes the output as it comes, with no limit on its size, in place of `Reply.stdout`. */
  readonly stdout?: Writable;
  /**
   * The script is our own code: it leaves no process behind, does not read stdin unless it is given one, and ends by
   * itself. The transport may then skip what guards against users' commands.
   */
  readonly wellBehaved?: boolean;
  /** The script changes nothing on the host, so no kept shell has to look whether its login is still current. */
  readonly readsOnly?: boolean;
  readonly onOutput?: (chunk: Buffer) => void;
  /** Ends the script and what it started; the request then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
}

export interface Reply {
  readonly status: number;
  readonly stdout: Buffer;
  readonly stderr: Buffer;
}

/** One host. It connects on first use, and again on the first use after a loss. */
export interface Connection {
  readonly target: Target;
  /** One round trip on a long-lived shell of the login user or of `become.user`. Requests may overlap. */
  request(request: Request, become?: Become): Promise<Reply>;
  /** A TCP connection made from the host. */
  dial(address: string, port: number): Promise<Duplex>;
  /** Drops the link and its shells; the next use connects again. */
  close(): Promise<void>;
}

/** The host cannot be reached, or the link was lost. */
export class UnreachableError extends UserError {}

/** The link was lost after a request had been sent, so that nobody knows how far it came. */
export class LostRequestError extends UnreachableError {}

/** The host was reached, but becoming another user failed. Ansible counts this as a failure. */
export class BecomeError extends UserError {}

/** How the transport speaks to the person at the controller. Without a terminal there is nobody to ask. */
export interface Prompter {
  confirm?(question: string): Promise<boolean>;
  askSecret?(question: string): Promise<string>;
  warn(message: string): void;
}

/** The host will not `dial`, so nothing is known about the address that was asked for. */
export class ForwardingForbidden extends UserError {}

/** The locks that a run holds on its hosts. */
export interface Locks {
  /** Settles before each request, which fails if this does. */
  enter(target: Target): Promise<void>;
  /** The run has dropped its link to the host, as it does for a reboot. */
  left(target: Target): void;
  close(): Promise<void>;
}
