// Ansible's variables, environment variables and ini settings for these connections.
import { resolve } from 'node:path';
import { expandUser } from '../../controller/paths.ts';
import { UserError } from '../../errors.ts';
import { splitWords } from '../../formats/words.ts';
import { parseBoolean } from '../../values/boolean.ts';
import { toPlain } from '../../values/plain.ts';
import { isDict, type Value } from '../../values/value.ts';
import type { ChrootTarget, EngineTarget, Environment, HostSettings, KubectlTarget } from '../contract.ts';

/** For a program that has no time limit of its own, and may have to wake a daemon or log in first. */
const PATIENT_SECONDS = 60;
const SECRET_FLAG = /^--(token|password)(=|$)/;

/** The variable `ansible_<name>`, else the environment variable `ANSIBLE_<variables>`, else the ini key. */
async function option(from: HostSettings, name: string, variables: string, keys = ''): Promise<string | undefined> {
  return (await from.text(name)) ?? from.settings.written({ keys, variables });
}

function asFlag(text: string | undefined, name: string): boolean | undefined {
  const flag = text ? parseBoolean(text) : undefined;
  if (text && flag === undefined) throw new UserError(`${name} must be true or false, not '${text}'.`);
  return flag;
}

function asSeconds(text: string | undefined, name: string): number | undefined {
  if (text && !/^\d+$/.test(text)) throw new UserError(`${name} must be a whole number of seconds, not '${text}'.`);
  return Number(text) || undefined;
}

/** An empty name, or one like a flag, would make the program choose something else. */
async function addressOf(from: HostSettings, what: string, given?: string): Promise<string> {
  const address = given ?? (await from.text('host')) ?? from.host;
  if (/^[^-\s]/.test(address)) return address;
  throw new UserError(`'${address}' does not name a ${what} for ${from.host}.`);
}

async function userOf(from: HostSettings, ...names: string[]): Promise<string> {
  const user = (await from.text(...names, 'user')) ?? (await from.keywords.text('remote_user'));
  return user ?? from.settings.remoteUser ?? '';
}

async function environmentOf(from: HostSettings, name: string): Promise<Environment> {
  return [...((await from.mapping(name)) ?? [])].map(([key, value]) => {
    if (typeof key === 'string' && /^[A-Za-z_]\w*$/.test(key) && typeof value === 'string') return [key, value];
    throw new UserError(`'${String(key)}' in ansible_${name} must be a variable's name with text for its value.`, {
      hint: 'Put numbers and booleans in quotes.',
    });
  });
}

export async function dockerTarget(from: HostSettings): Promise<EngineTarget> {
  const timeout = await option(from, 'docker_timeout', 'DOCKER_TIMEOUT', 'docker_connection.timeout');
  const privileged = await option(from, 'docker_privileged', 'DOCKER_PRIVILEGED', 'docker_connection.privileged');
  return {
    kind: 'docker',
    program: 'docker',
    programArguments: splitWords(
      (await option(from, 'docker_extra_args', '', 'docker_connection.extra_cli_args')) ?? '',
    ),
    address: await addressOf(from, 'container', await from.text('docker_host')),
    user: await userOf(from, 'docker_user'),
    folder: (await option(from, 'docker_working_dir', 'DOCKER_WORKING_DIR', 'docker_connection.working_dir')) ?? '',
    privileged: asFlag(privileged, 'ansible_docker_privileged') ?? false,
    environment: await environmentOf(from, 'docker_extra_env'),
    timeoutSeconds: asSeconds(timeout, 'ansible_docker_timeout') ?? (from.settings.timeout || PATIENT_SECONDS),
  };
}

export async function podmanTarget(from: HostSettings): Promise<EngineTarget> {
  const podman = (name: string) => option(from, `podman_${name}`, `PODMAN_${name.toUpperCase()}`, `podman_${name}`);
  if (((await from.text('podman_privilege_escalation')) ?? 'auto') !== 'auto') {
    throw new UserError('ansible_podman_privilege_escalation is not supported.', { hint: 'Use become_method.' });
  }
  return {
    kind: 'podman',
    program: (await podman('executable')) || 'podman',
    programArguments: splitWords((await podman('extra_args')) ?? ''),
    address: await addressOf(from, 'container', await from.text('podman_host')),
    user: await userOf(from),
    folder: (await from.text('podman_working_directory')) ?? '',
    privileged: false,
    environment: await environmentOf(from, 'podman_extra_env'),
    timeoutSeconds: asSeconds(await podman('timeout'), 'ansible_podman_timeout') ?? PATIENT_SECONDS,
  };
}

export async function chrootTarget(from: HostSettings): Promise<ChrootTarget> {
  const name = 'disable_root_check';
  const unchecked = await option(from, `chroot_${name}`, 'CHROOT_DISABLE_ROOT_CHECK', `chroot_connection.${name}`);
  return {
    kind: 'chroot',
    program: (await option(from, 'chroot_exe', 'CHROOT_EXE', 'chroot_connection.exe')) || 'chroot',
    address: resolve(await addressOf(from, 'folder')),
    user: await userOf(from),
    shell: (await from.text('executable')) ?? from.settings.executable,
    checksRoot: !asFlag(unchecked, `ansible_chroot_${name}`),
    timeoutSeconds: PATIENT_SECONDS,
  };
}

export async function kubectlTarget(from: HostSettings): Promise<KubectlTarget> {
  /** Of several names the first wins. */
  const kubectl = async (names: string, variables = names): Promise<string> => {
    const given = await from.text(...names.split(' ').map((name) => `kubectl_${name}`));
    const inherited = variables.split(' ').map((name) => process.env[`K8S_AUTH_${name.toUpperCase()}`]);
    return given ?? inherited.find((text) => text !== undefined) ?? '';
  };
  const file = async (flag: string, names: string, variable: string) => {
    const path = await kubectl(names, variable);
    return path ? [`--${flag}=${await expandUser(path)}`] : [];
  };
  const extra = splitWords(await kubectl('extra_args'));
  if (extra.some((word) => SECRET_FLAG.test(word))) {
    throw new UserError('A token or password in ansible_kubectl_extra_args would show in the list of processes.', {
      hint: 'Give it as ansible_kubectl_token or ansible_kubectl_password.',
    });
  }
  const verifies = asFlag(await kubectl('validate_certs verify_ssl', 'verify_ssl'), 'ansible_kubectl_validate_certs');
  const config = (await from.value('kubectl_config', 'kubectl_kubeconfig')) ?? null;
  const path = isDict(config) ? '' : await kubectl('config kubeconfig', 'kubeconfig');
  return {
    kind: 'kubectl',
    program: 'kubectl',
    programArguments: [
      ...(await file('certificate-authority', 'ca_cert ssl_ca_cert', 'ssl_ca_cert')),
      ...(await file('client-certificate', 'client_cert cert_file', 'cert_file')),
      ...(await file('client-key', 'client_key key_file', 'key_file')),
      ...(verifies === undefined ? [] : [`--insecure-skip-tls-verify=${!verifies}`]),
      ...extra,
    ],
    programEnvironment: await environmentOf(from, 'kubectl_local_env_vars'),
    address: podName(await addressOf(from, 'pod', (await kubectl('pod')) || undefined)),
    user: await userOf(from),
    container: await kubectl('container'),
    namespace: await kubectl('namespace'),
    context: await kubectl('context'),
    server: await kubectl('server host'),
    kubeconfig: path && resolve(await expandUser(path)),
    kubeconfigText: isDict(config) ? jsonOf(config) : undefined,
    username: (await kubectl('user username', 'username')) || undefined,
    password: from.secret(await kubectl('password')),
    token: from.secret(await kubectl('api_key token')),
    timeoutSeconds: PATIENT_SECONDS,
  };
}

function jsonOf(config: Value): string {
  return JSON.stringify(toPlain(config));
}

function podName(address: string): string {
  const name = address.replace(/^(pods?|po)\//, '');
  if (!name.includes('/')) return name;
  throw new UserError(`'${address}' is not one pod, so tasks could reach different ones.`, {
    hint: 'Look the name up with kubernetes.core.k8s_info, and give it as ansible_kubectl_pod.',
  });
}
