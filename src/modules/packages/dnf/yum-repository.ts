import type { Observer } from '../../../host/contract.ts';
import { modeAfterChown } from '../../../host/files/attributes.ts';
import { planRemoval } from '../../../host/files/remove.ts';
import { sh } from '../../../transport/script.ts';
import type { Change } from '../../changes/executors.ts';
import { defineModule, ModuleFailure, type Parameters } from '../../contract.ts';
import { type PlannedEdit, planTextEdit } from '../../files/edit-text.ts';
import { fileParameters, writeOptionsOf } from '../../files/file-parameters.ts';
import { ask } from '../../system/programs.ts';
import { warnOfByteOrderMark } from '../../system/unusual-files.ts';
import { formatRepoFile, meaningOf, parseRepoFile, withRepository } from './repo-file.ts';

/** The parameters that become options of the same name in the repository's section. */
const options = {
  baseurl: { type: 'list', elements: 'str', description: 'Its addresses.' },
  metalink: { type: 'str', description: 'The address of a metalink for it.' },
  mirrorlist: { type: 'str', description: 'The address of a list of its mirrors.' },
  mirrorlist_expire: { type: 'str', description: 'Seconds for which that list is kept.' },
  enabled: { type: 'bool', description: 'Whether it is used.' },
  gpgcheck: { type: 'bool', description: 'Check the signatures of packages.' },
  repo_gpgcheck: { type: 'bool', description: 'Check the signature of its metadata.' },
  gpgkey: { type: 'list', elements: 'str', description: 'The addresses of its keys.' },
  gpgcakey: { type: 'str', description: 'The address of the key that signs those.' },
  exclude: { type: 'list', elements: 'str', aliases: ['excludepkgs'], description: 'Packages to ignore.' },
  includepkgs: { type: 'list', elements: 'str', description: 'The only packages to use.' },
  include: { type: 'str', description: 'Another configuration file to read.' },
  priority: { type: 'str', description: 'From 1, which wins, to 99.' },
  cost: { type: 'str', description: 'The cost of using it, against the others.' },
  protect: { type: 'bool', description: 'Keep other repositories from updating its packages.' },
  module_hotfixes: { type: 'bool', description: 'Offer packages that modules would hide.' },
  enablegroups: { type: 'bool', description: 'Use its package groups.' },
  skip_if_unavailable: { type: 'bool', description: 'Go on without it if it cannot be reached.' },
  metadata_expire: { type: 'str', description: 'How long its metadata is kept.' },
  metadata_expire_filter: {
    type: 'str',
    choices: ['never', 'read-only:past', 'read-only:present', 'read-only:future'],
    description: 'Which commands ignore that.',
  },
  username: { type: 'str', description: 'The user to log in as.' },
  password: { type: 'str', secret: true, description: 'That user’s password.' },
  proxy: { type: 'str', description: 'The proxy to reach it through.' },
  proxy_username: { type: 'str', description: 'The user for the proxy.' },
  proxy_password: { type: 'str', secret: true, description: 'The password for the proxy.' },
  sslverify: { type: 'bool', aliases: ['validate_certs'], description: 'Check its certificate.' },
  sslcacert: { type: 'str', aliases: ['ca_cert'], description: 'The authorities to check it against.' },
  sslclientcert: { type: 'str', aliases: ['client_cert'], description: 'The certificate to show it.' },
  sslclientkey: { type: 'str', aliases: ['client_key'], description: 'That certificate’s key.' },
  ssl_check_cert_permissions: { type: 'bool', description: 'Check that those files can be read.' },
  timeout: { type: 'str', description: 'Seconds to wait for a connection.' },
  retries: { type: 'str', description: 'How often to try a download.' },
  bandwidth: { type: 'str', description: 'The bandwidth that `throttle` is a share of.' },
  throttle: { type: 'str', description: 'The highest speed of downloads.' },
  ip_resolve: {
    type: 'str',
    choices: ['4', '6', 'IPv4', 'IPv6', 'whatever'],
    description: 'The kind of address to use.',
  },
  failovermethod: {
    type: 'str',
    choices: ['roundrobin', 'priority'],
    description: 'The order in which addresses are tried.',
  },
  http_caching: { type: 'str', choices: ['all', 'packages', 'none'], description: 'What proxies may cache.' },
  keepalive: { type: 'bool', description: 'Keep connections open.' },
  async: { type: 'bool', description: 'Download in parallel.' },
  countme: { type: 'bool', description: 'Let it count this host.' },
  s3_enabled: { type: 'bool', description: 'It is in S3.' },
  deltarpm_percentage: { type: 'str', description: 'The largest delta worth using.' },
  deltarpm_metadata_percentage: { type: 'str', description: 'The largest delta metadata worth fetching.' },
  ui_repoid_vars: { type: 'str', description: 'Variables to show with its id.' },
} as const satisfies Parameters;

/** Lists of addresses go one a line; lists of packages on one. */
function optionText(name: string, value: string | boolean | readonly string[]): string {
  if (typeof value === 'boolean') return value ? '1' : '0';
  return [value].flat().join(name === 'baseurl' || name === 'gpgkey' ? '\n' : ' ');
}

/** Ansible writes into the file. So an ordinary user needs the right to, and the kernel takes setuid and setgid away. */
async function asIfInPlace(host: Observer, { changes, state }: PlannedEdit<unknown>): Promise<readonly Change[]> {
  const [write] = changes;
  if (write?.type !== 'write' || !state.facts) return changes;
  const { status, stdout } = await ask(host, sh`id -u; [ -w ${state.absolutePath} ]`);
  if (status !== 0) throw new ModuleFailure(`Problems handling file ${state.path}: this user may not write to it.`);
  if (Number(stdout) === 0 || modeAfterChown(state.facts) === state.facts.mode || write.attributes?.mode !== undefined)
    return changes;
  return [{ ...write, attributes: { ...write.attributes, mode: modeAfterChown(state.facts) } }];
}

export default defineModule({
  name: 'ansible.builtin.yum_repository',
  summary: 'Keeps a repository’s section in a `.repo` file.',
  notes: ['The file’s comments stay, which Ansible drops.'],
  parameters: {
    name: { type: 'str', required: true, description: 'The repository’s id.' },
    description: { type: 'str', description: 'Its readable name.' },
    state: { type: 'str', default: 'present', choices: ['absent', 'present'], description: 'Whether the file has it.' },
    file: { type: 'str', description: 'The file’s name without `.repo`. By default the id.' },
    reposdir: { type: 'path', default: '/etc/yum.repos.d', description: 'The file’s folder.' },
    ...options,
    ...fileParameters,
  },
  requiredIf: [['state', 'present', ['description']]],
  returns: { repo: 'The repository’s id.' },
  plansTogether: true,
  async plan(args, { host, warn }) {
    const { name, state, reposdir } = args;
    if (!/^[^\s[\]]+$/.test(name)) throw new ModuleFailure(`'${name}' cannot be the id of a repository.`);
    if (state === 'present' && !(args.baseurl ?? args.metalink ?? args.mirrorlist)) {
      throw new ModuleFailure('state is present but any of the following are missing: baseurl, mirrorlist, metalink');
    }
    const given = (Object.keys(options) as (keyof typeof options)[]).map((option) => [option, args[option]] as const);
    const settings = [...given, ['name', args.description] as const].flatMap(([option, value]) =>
      value === undefined ? [] : [[option, optionText(option, value)] as const],
    );
    const edit = (text = ''): { text: string | undefined; before: string; after: string } => {
      const old = parseRepoFile(text);
      const wanted = withRepository(old, name, state === 'present' ? settings : undefined);
      const [before, after] = [meaningOf(old), meaningOf(wanted)];
      const written = formatRepoFile(wanted);
      return { text: before === meaningOf(parseRepoFile(written)) ? undefined : written, before, after };
    };
    const [folder, planned] = await Promise.all([
      host.observe(reposdir, { follow: true }),
      planTextEdit(host, `${reposdir}/${args.file ?? name}.repo`, edit, writeOptionsOf(args)),
    ]);
    if (!folder.facts) throw new ModuleFailure(`Repo directory '${reposdir}' does not exist.`);
    const { before, after } = planned.edited;
    const removal = planned.textChanged && after === '' ? planRemoval(planned.state) : undefined;
    warnOfByteOrderMark(warn, planned.named.path, planned.before);
    if (!removal && /^\s*[#;]/m.test(planned.edited.text ?? ''))
      warn(`${planned.named.path} keeps its comments, which Ansible drops.`);
    const masked = (text: string): string => text.replace(/^((?:proxy_)?password = ).+/gm, '$1********');
    const header = planned.named.path;
    return {
      changes: removal ? [removal] : await asIfInPlace(host, planned),
      result: { repo: name, state },
      registeredDiff: () => ({
        before_header: header,
        before: masked(before),
        after_header: header,
        after: masked(after),
      }),
    };
  },
});
