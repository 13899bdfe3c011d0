import { UserError } from '../errors.ts';
import type { Observer } from '../host/contract.ts';
import type { Route } from '../http/agent.ts';
import { basicAuthorization } from '../http/credentials.ts';
import { chooseProxy, type HttpProxy } from '../http/proxy.ts';
import { dictFromPlain } from '../values/plain.ts';
import { isDict } from '../values/value.ts';
import { runExecPlugin } from './exec-plugin.ts';
import { at, dictAt, listAt, textAt } from './fields.ts';
import {
  EMPTY_SECTION,
  type KubeContext,
  readKubeconfigs,
  resolvePath,
  type Section,
  selectContext,
} from './kubeconfig.ts';
import type { CompleteOptions } from './options.ts';

/** An API server and who we are to it. */
export interface Endpoint extends Route {
  readonly headers: Readonly<Record<string, string | string[]>>;
}

const DEFAULT_KUBECONFIG = '~/.kube/config';
const POD_CREDENTIALS = '/var/run/secrets/kubernetes.io/serviceaccount';

export async function resolveEndpoint(host: Observer, options: CompleteOptions): Promise<Endpoint> {
  const { cluster, user } = await loadContext(host, options);
  const server = parseServer(options.host ?? textAt(cluster.settings, 'server') ?? '');
  const [ca, cert, key, tokenFile] = await Promise.all([
    readCredential(host, options.ca_cert, cluster, 'certificate-authority'),
    readCredential(host, options.client_cert, user, 'client-certificate'),
    readCredential(host, options.client_key, user, 'client-key'),
    readCredential(host, undefined, user, 'tokenFile'),
  ]);
  const token = options.api_key ?? tokenFile ?? textAt(user.settings, 'token') ?? providerToken(user);
  const issued = !token && at(user.settings, 'exec') ? await runExecPlugin(host, user, { server, ca }) : undefined;
  return {
    server,
    tls: {
      ca,
      cert: cert ?? issued?.cert,
      key: key ?? issued?.key,
      rejectUnauthorized: options.validate_certs ?? at(cluster.settings, 'insecure-skip-tls-verify') !== true,
      servername: textAt(cluster.settings, 'tls-server-name'),
    },
    proxy: proxyTo(server, cluster, options),
    headers: { ...authorization(token ?? issued?.token, options, user), ...impersonation(options, user) },
  };
}

function proxyTo(server: string, { settings }: Section, options: CompleteOptions): HttpProxy | undefined {
  const proxy = chooseProxy(server, options.proxy ?? textAt(settings, 'proxy-url'), options.no_proxy);
  const [login, basic, agent] = ['proxy_basic_auth', 'basic_auth', 'user_agent'].map((name) =>
    textAt(options.proxy_headers, name),
  );
  const headers = {
    ...proxy?.headers,
    ...(login && { 'proxy-authorization': basicAuthorization(login) }),
    ...(basic && { authorization: basicAuthorization(basic) }),
    ...(agent && { 'user-agent': agent }),
  };
  return proxy && { url: proxy.url, headers };
}

export class MissingKubeconfig extends UserError {}

async function loadContext(host: Observer, options: CompleteOptions): Promise<KubeContext> {
  const bare = { cluster: EMPTY_SECTION, user: EMPTY_SECTION };
  const { kubeconfig, context } = options;
  if (isDict(kubeconfig)) return selectContext([{ settings: kubeconfig, folder: '.' }], context);
  if (!kubeconfig && options.host && (options.api_key || options.password)) return bare;

  const named = kubeconfig ?? options.defaultKubeconfig;
  const files = await readKubeconfigs(host, named ?? DEFAULT_KUBECONFIG);
  if (files.length > 0) return selectContext(files, context);
  if (!kubeconfig && !context && options.host) return bare;
  if (!named && !context && options.podServer) return podContext(options.podServer);
  throw new MissingKubeconfig(`Invalid kube-config file. No configuration found at ${named ?? DEFAULT_KUBECONFIG}.`, {
    hint: 'The kubeconfig is read on the host that the task runs on, as its become user. Set `kubeconfig`, or delegate the task.',
  });
}

function podContext(server: string): KubeContext {
  return {
    cluster: { settings: dictFromPlain({ server, 'certificate-authority': 'ca.crt' }), folder: POD_CREDENTIALS },
    user: { settings: dictFromPlain({ tokenFile: 'token' }), folder: POD_CREDENTIALS },
  };
}

function parseServer(address: string): string {
  const url = address.includes('://') ? address : `https://${address}`;
  if (/^https?:/i.test(url) && URL.canParse(url)) return url.replace(/\/+$/, '');
  throw new UserError(`'${address}' is not the address of an API server.`, { hint: 'Write it as https://HOST:PORT.' });
}

/** The task's file, or else what the kubeconfig holds inline or names. */
async function readCredential(
  host: Observer,
  given: string | undefined,
  section: Section,
  field: string,
): Promise<string | undefined> {
  const inline = textAt(section.settings, `${field}-data`);
  if (!given && inline) return Buffer.from(inline, 'base64').toString();
  const named = textAt(section.settings, field);
  const path = given ?? (named && resolvePath(section, named));
  if (!path) return undefined;
  const { facts } = await host.observe(path, { follow: true, content: true });
  if (!facts?.content) throw new UserError(`The ${field} file ${path} cannot be read on the host.`);
  return facts.content.toString();
}

function providerToken({ settings }: Section): string | undefined {
  if (!at(settings, 'auth-provider')) return undefined;
  const config = dictAt(settings, 'auth-provider', 'config');
  const token = textAt(config, 'id-token') ?? textAt(config, 'access-token');
  if (token) return token;
  throw new UserError("The kubeconfig's auth-provider holds no token, and deployctl does not fetch one.", {
    hint: 'Use an exec plugin, or run kubectl once on the host to store a token.',
  });
}

function authorization(token: string | undefined, options: CompleteOptions, user: Section): Endpoint['headers'] {
  if (token) return { authorization: `Bearer ${token.trim()}` };
  const username = options.username ?? textAt(user.settings, 'username');
  const password = options.password ?? textAt(user.settings, 'password');
  return username && password ? { authorization: basicAuthorization({ user: username, password }) } : {};
}

function impersonation(options: CompleteOptions, { settings }: Section): Endpoint['headers'] {
  const user = options.impersonate_user ?? textAt(settings, 'as');
  const groups = [...(options.impersonate_groups ?? listAt(settings, 'as-groups'))].map(String);
  return { ...(user && { 'impersonate-user': user }), ...(groups.length > 0 && { 'impersonate-group': groups }) };
}
