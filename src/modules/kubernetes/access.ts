import { readFile } from 'node:fs/promises';
import { UserError } from '../../errors.ts';
import { isVaultFile } from '../../formats/vault.ts';
import { parseYaml } from '../../formats/yaml-load.ts';
import { type Cluster, openCluster } from '../../kube/cluster.ts';
import { kindOf } from '../../transport/kinds.ts';
import { type Dict, isDict, type Value } from '../../values/value.ts';
import type { Arguments, ModuleContext } from '../contract.ts';
import { checkSuboptions } from './suboptions.ts';

/** What helm and the API modules share. */
export const SERVER_PARAMETERS = {
  kubeconfig: {
    type: 'raw',
    description:
      'A kubeconfig on the host, several joined by `:`, or one as a mapping. Default: `KUBECONFIG`, then `~/.kube/config`.',
  },
  context: { type: 'str', description: "The kubeconfig's context, if not its current one." },
  host: { type: 'str', description: 'The URL of the API server.' },
  api_key: { type: 'str', secret: true, description: 'A bearer token.' },
  validate_certs: { type: 'bool', aliases: ['verify_ssl'], description: "Verify the server's certificate." },
  ca_cert: { type: 'path', aliases: ['ssl_ca_cert'], description: 'The certificate authority, as a file on the host.' },
} as const;

export const ACCESS_PARAMETERS = {
  ...SERVER_PARAMETERS,
  client_cert: { type: 'path', aliases: ['cert_file'], description: 'A client certificate on the host.' },
  client_key: { type: 'path', aliases: ['key_file'], description: "That certificate's key." },
  username: { type: 'str', description: 'For basic authentication.' },
  password: { type: 'str', secret: true, description: 'For basic authentication.' },
  proxy: { type: 'str', description: 'An HTTP proxy between the host and the API server.' },
  no_proxy: { type: 'str', description: 'Names, domains and address ranges that bypass `proxy`, joined by commas.' },
  proxy_headers: { type: 'dict', description: '`proxy_basic_auth`, `basic_auth` and `user_agent` for the proxy.' },
  impersonate_user: { type: 'str', description: 'The user to act as.' },
  impersonate_groups: { type: 'list', elements: 'str', description: 'The groups to act as.' },
} as const;

export const UNSUPPORTED_ACCESS = ['persist_config'];

const PROXY_HEADERS = {
  proxy_basic_auth: { type: 'str', description: '`user:password` for the proxy.' },
  basic_auth: { type: 'str', description: '`user:password` for an Authorization header.' },
  user_agent: { type: 'str', description: 'The User-Agent header.' },
} as const;

export async function connect(args: Arguments<typeof ACCESS_PARAMETERS>, context: ModuleContext): Promise<Cluster> {
  checkSuboptions('proxy_headers', PROXY_HEADERS, args.proxy_headers);
  return openCluster(context.host, { ...args, kubeconfig: await locateKubeconfig(args.kubeconfig, context) }, context);
}

/** On the controller, a task's file is looked for as `copy` would look for it. */
export async function controllerFile(path: string, context: ModuleContext): Promise<string | undefined> {
  return kindOf(context.host.target).isController ? context.templar.findFile('files', path) : undefined;
}

export async function locateKubeconfig(
  given: Value | undefined,
  context: ModuleContext,
): Promise<string | Dict | undefined> {
  if (given === undefined || isDict(given)) return given;
  if (typeof given !== 'string') throw new UserError('kubeconfig must be a path or a mapping.');
  const file = given === '' ? undefined : await controllerFile(given, context);
  if (!file) return given;
  if (!isVaultFile(await readFile(file))) return file;
  const decrypted = parseYaml((await context.templates.readFile(file)).toString());
  if (!isDict(decrypted)) throw new UserError(`Invalid kube-config file. ${file} is not a YAML mapping.`);
  return decrypted;
}
