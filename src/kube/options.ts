import { UserError } from '../errors.ts';
import type { Observer } from '../host/contract.ts';
import { sh } from '../transport/script.ts';
import { parseBoolean } from '../values/boolean.ts';
import type { Dict } from '../values/value.ts';
import { textAt } from './fields.ts';

/** How a task names its cluster, in the words of `kubernetes.core`. Paths are on the task's host. */
export interface ClusterOptions {
  readonly kubeconfig?: string | Dict;
  readonly context?: string;
  readonly host?: string;
  readonly api_key?: string;
  readonly username?: string;
  readonly password?: string;
  readonly validate_certs?: boolean;
  readonly ca_cert?: string;
  readonly client_cert?: string;
  readonly client_key?: string;
  readonly proxy?: string;
  readonly no_proxy?: string;
  readonly proxy_headers?: Dict;
  readonly impersonate_user?: string;
  readonly impersonate_groups?: readonly string[];
}

/** The options, completed from the host's environment. */
export interface CompleteOptions extends ClusterOptions {
  /** `KUBECONFIG` */
  readonly defaultKubeconfig?: string;
  /** The API server's address as a pod is told it. */
  readonly podServer?: string;
}

/** Each option's names after `K8S_AUTH_`. */
const VARIABLES = {
  kubeconfig: ['KUBECONFIG'],
  context: ['CONTEXT'],
  host: ['HOST'],
  api_key: ['API_KEY'],
  username: ['USERNAME'],
  password: ['PASSWORD'],
  validate_certs: ['VERIFY_SSL', 'VALIDATE_CERTS'],
  ca_cert: ['SSL_CA_CERT', 'CA_CERT'],
  client_cert: ['CERT_FILE', 'CLIENT_CERT'],
  client_key: ['KEY_FILE', 'CLIENT_KEY'],
  proxy: ['PROXY'],
  no_proxy: ['NO_PROXY'],
  impersonate_user: ['IMPERSONATE_USER'],
  impersonate_groups: ['IMPERSONATE_GROUPS'],
  basic_auth: ['PROXY_HEADERS_BASIC_AUTH'],
  proxy_basic_auth: ['PROXY_HEADERS_PROXY_BASIC_AUTH'],
  user_agent: ['PROXY_HEADERS_USER_AGENT'],
} as const;
const PROXY_HEADERS = ['basic_auth', 'proxy_basic_auth', 'user_agent'] as const;

async function readEnvironment(host: Observer): Promise<Map<string, string>> {
  const names = [
    'KUBECONFIG',
    'KUBERNETES_SERVICE_HOST',
    'KUBERNETES_SERVICE_PORT',
    ...Object.values(VARIABLES).flatMap((suffixes) => suffixes.map((suffix) => `K8S_AUTH_${suffix}`)),
  ];
  const reply = await host.query(sh`printf '%s\0' ${names.map((name) => sh`"$${name}"`)}`);
  const values = reply.stdout.toString().split('\0');
  const entries = names.map((name, index) => [name, host.environment[name] ?? values[index] ?? ''] as const);
  return new Map(entries.filter(([, value]) => value !== ''));
}

export async function completeOptions(host: Observer, given: ClusterOptions): Promise<CompleteOptions> {
  const environment = await readEnvironment(host);
  const variable = (option: keyof typeof VARIABLES): string | undefined =>
    VARIABLES[option].map((suffix) => environment.get(`K8S_AUTH_${suffix}`)).find(Boolean);
  const podHost = environment.get('KUBERNETES_SERVICE_HOST')?.replace(/^.*:.*$/, '[$&]');
  return {
    kubeconfig: given.kubeconfig || variable('kubeconfig'),
    context: given.context || variable('context'),
    host: given.host || variable('host'),
    api_key: given.api_key || variable('api_key'),
    username: given.username || variable('username'),
    password: given.password || variable('password'),
    validate_certs: given.validate_certs ?? readSwitch(variable('validate_certs')),
    ca_cert: given.ca_cert || variable('ca_cert'),
    client_cert: given.client_cert || variable('client_cert'),
    client_key: given.client_key || variable('client_key'),
    proxy: given.proxy || variable('proxy'),
    no_proxy: given.no_proxy || variable('no_proxy'),
    proxy_headers: new Map(
      PROXY_HEADERS.map((name) => [name, textAt(given.proxy_headers, name) ?? variable(name) ?? null]),
    ),
    impersonate_user: given.impersonate_user || variable('impersonate_user'),
    impersonate_groups: given.impersonate_groups ?? variable('impersonate_groups')?.split(','),
    defaultKubeconfig: environment.get('KUBECONFIG'),
    podServer: podHost && `https://${podHost}:${environment.get('KUBERNETES_SERVICE_PORT') ?? 443}`,
  };
}

function readSwitch(text: string | undefined): boolean | undefined {
  if (text === undefined) return undefined;
  const value = parseBoolean(text);
  if (value === undefined) throw new UserError(`K8S_AUTH_VERIFY_SSL must be true or false, not '${text}'.`);
  return value;
}
