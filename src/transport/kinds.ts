import { userInfo } from 'node:os';
import { realPath } from '../controller/files.ts';
import { expandUser, expandVariables } from '../controller/paths.ts';
import { splitWords } from '../formats/words.ts';
import { chrootTarget, dockerTarget, kubectlTarget, podmanTarget } from './containers/targets.ts';
import type {
  ChrootTarget,
  EngineTarget,
  ExecTarget,
  HostSettings,
  KubectlTarget,
  LocalTarget,
  SshTarget,
  Target,
} from './contract.ts';
import type { Link } from './link.ts';
import { LocalLink } from './local-link.ts';
import type { SshConnector } from './ssh/connector.ts';

/** What the links of one run share. */
export interface Connectors {
  ssh(): Promise<SshConnector>;
  warn(message: string): void;
}

export interface ConnectionKind<T extends Target = Target> {
  /** The values of `ansible_connection` that choose it. */
  readonly names: readonly string[];
  /** Whether the host is the machine that deployctl runs on. */
  readonly isController: boolean;
  /** Whether the host lives inside a machine that it cannot reboot, and a task on the controller may remove it. */
  readonly isContained: boolean;
  /** Whether commands pass through the user's login shell, as those of sshd do. */
  readonly hasLoginShell: boolean;
  /** What a journal keeps of a target: where the host is, and no secret. */
  readonly stored: readonly string[];
  target(from: HostSettings): Promise<T>;
  /** The host, as messages name it. */
  describe(target: T): string;
  /** Tells one host from another in a plan. Saved plans hold it. */
  place(target: T): string;
  /** Who commands run as without `become`, if that is known beforehand. */
  user(target: T): string | undefined;
  link(target: T, connectors: Connectors, signal: AbortSignal): Promise<Link>;
}

const SSH_STORED = ['kind', 'address', 'port', 'user', 'privateKeyFile'] as const;

export type StoredTarget =
  LocalTarget | Pick<SshTarget, (typeof SSH_STORED)[number]> | Pick<ExecTarget, 'kind' | 'address'>;

async function sshTarget(kind: SshTarget['kind'], from: HostSettings): Promise<SshTarget> {
  const { settings, keywords } = from;
  const privateKeyFile = await from.text('ssh_private_key_file', 'private_key_file');
  const sshArguments = [
    (await from.text('ssh_args')) ?? settings.sshArgs,
    (await from.text('ssh_common_args')) ?? settings.sshCommonArgs,
    (await from.text('ssh_extra_args')) ?? settings.sshExtraArgs,
  ];
  return {
    kind,
    address: (await from.text('ssh_host', 'host')) ?? from.host,
    port: (await from.number('ssh_port', 'port')) ?? (await keywords.number('port')) ?? settings.remotePort,
    user: (await from.text('ssh_user', 'user')) ?? (await keywords.text('remote_user')) ?? settings.remoteUser,
    password: await from.password('ssh_password', 'ssh_pass', 'password'),
    privateKeyFile: privateKeyFile ? await expandUser(expandVariables(privateKeyFile)) : settings.privateKeyFile,
    sshArguments: sshArguments.flatMap((text) => (text ? splitWords(text) : [])),
    sshExecutable: (await from.text('ssh_executable')) ?? settings.sshExecutable,
    hostKeyChecking: (await from.flag('ssh_host_key_checking', 'host_key_checking')) ?? settings.hostKeyChecking,
    timeoutSeconds: (await from.number('ssh_timeout', 'timeout')) ?? settings.timeout,
    retries: (await from.number('ssh_retries')) ?? settings.sshRetries,
  };
}

function overSsh(kind: SshTarget['kind'], names: readonly string[]): ConnectionKind<SshTarget> {
  return {
    names,
    isController: false,
    isContained: false,
    hasLoginShell: true,
    stored: SSH_STORED,
    target: (from) => sshTarget(kind, from),
    describe: (target) => target.address,
    place: ({ address, port }) => `${address}:${port ?? 22}`,
    user: (target) => target.user,
    link: async (target, connectors, signal) => (await connectors.ssh()).connect(target, signal),
  };
}

/** The same for every run of this process. */
let controllerUser: string | undefined;

const local: ConnectionKind<LocalTarget> = {
  names: ['local'],
  isController: true,
  isContained: false,
  hasLoginShell: false,
  stored: ['kind', 'folder'],
  target: async (from) => ({ kind: 'local', folder: from.playbookFolder }),
  describe: () => 'localhost',
  place: () => 'local',
  user() {
    controllerUser ??= userInfo().username;
    return controllerUser;
  },
  link: async (target) => new LocalLink(target),
};

const CONTAINED = {
  isController: false,
  isContained: true,
  hasLoginShell: false,
  describe: (target: ExecTarget) => target.address,
};

function engine(
  names: readonly string[],
  target: ConnectionKind<EngineTarget>['target'],
): ConnectionKind<EngineTarget> {
  return {
    ...CONTAINED,
    names,
    stored: ['kind', 'address', 'user', 'folder'],
    target,
    place: ({ kind, programArguments, address }) => [kind, ...programArguments, address].join(' '),
    user: (target) => target.user || undefined,
    link: async (target) => new (await import('./containers/engine-link.ts')).EngineLink(target),
  };
}

/** Not a refusal, since one `remote_user` often serves a whole inventory. */
function warnOfUser({ kind, user }: ExecTarget, connectors: Connectors): void {
  if (!user || user === 'root') return;
  connectors.warn(`The ${kind} connection cannot log in as ${user}. Use become to run as that user.`);
}

const kubectl: ConnectionKind<KubectlTarget> = {
  ...CONTAINED,
  names: ['kubectl', 'kubernetes.core.kubectl', 'community.kubernetes.kubectl'],
  stored: ['kind', 'address', 'container', 'namespace', 'context', 'server', 'kubeconfig'],
  target: kubectlTarget,
  place: ({ server, context, namespace, address, container, kubeconfig, programArguments }) =>
    ['kubectl', [server, context, namespace, address, container].join('/'), kubeconfig, ...programArguments]
      .filter(Boolean)
      .join(' '),
  user: (target) => (target.user === 'root' ? 'root' : undefined),
  async link(target, connectors) {
    warnOfUser(target, connectors);
    return new (await import('./containers/kubectl-link.ts')).KubectlLink(target);
  },
};

const chroot: ConnectionKind<ChrootTarget> = {
  ...CONTAINED,
  names: ['chroot'],
  stored: ['kind', 'address'],
  target: chrootTarget,
  place: ({ address }) => `chroot ${address}`,
  user: () => 'root',
  async link(target, connectors) {
    warnOfUser(target, connectors);
    // Ansible allows it, but "{{ image }}/" with an empty variable comes to the same.
    if ((await realPath(target.address)) === '/') {
      connectors.warn(`The chroot ${target.address} is the controller's own root, so its tasks change the controller.`);
    }
    return new (await import('./containers/chroot-link.ts')).ChrootLink(target);
  },
};

/** Every way to reach a host. A new one is a member of `Target`, a `Link` and an entry here. */
export const CONNECTION_KINDS: Readonly<Record<Target['kind'], ConnectionKind>> = {
  local,
  ssh: overSsh('ssh', ['ssh', 'smart', 'paramiko', 'paramiko_ssh']),
  openssh: overSsh('openssh', ['openssh']),
  docker: engine(['docker', 'community.docker.docker'], dockerTarget),
  podman: engine(['podman', 'containers.podman.podman'], podmanTarget),
  kubectl,
  chroot,
};

/** The kinds by the values of `ansible_connection`. */
export const CONNECTION_NAMES: Readonly<Record<string, ConnectionKind>> = Object.fromEntries(
  Object.values(CONNECTION_KINDS).flatMap((kind) => kind.names.map((name) => [name, kind])),
);

export function kindOf(target: Pick<Target, 'kind'>): ConnectionKind {
  return CONNECTION_KINDS[target.kind];
}

/** For programs that reach the host with an `ssh` of their own, as rsync does. */
export function isSshTarget(target: Target): target is SshTarget {
  return 'sshArguments' in target;
}

export function storedTarget(target: Target): StoredTarget {
  return Object.fromEntries(
    Object.entries(target).filter(([key]) => kindOf(target).stored.includes(key)),
  ) as StoredTarget;
}

/** The journal says where the host was. The rest, such as passwords, comes from today's settings. */
export async function restoredTarget(stored: StoredTarget, from: HostSettings): Promise<Target> {
  return { ...(await kindOf(stored).target(from)), ...stored } as Target;
}
