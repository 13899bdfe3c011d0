import { UserError } from '../../../errors.ts';
import type { Observer } from '../../../host/contract.ts';
import { listAt, textAt } from '../../../kube/fields.ts';
import type { Value } from '../../../values/value.ts';
import { defineModule } from '../../contract.ts';
import { HELM_PARAMETERS, HELM_RETURNS, Helm } from './helm-program.ts';

function sameUrl(one: string | undefined, other: string | undefined): boolean {
  return one?.replace(/\/+$/, '') === other?.replace(/\/+$/, '');
}

async function listRepositories(helm: Helm, host: Observer): Promise<Value[]> {
  // Helm 3 fails to list them until it has a file of them.
  const file = (await helm.read({ action: 'env', operands: ['HELM_REPOSITORY_CONFIG'] })).stdout.trim();
  const { facts } = await host.observe(file, { literal: true, follow: true });
  return facts ? listAt(await helm.json({ action: 'repo list' })) : [];
}

export default defineModule({
  name: 'kubernetes.core.helm_repository',
  summary: "Add a chart repository to the host's helm, or remove one.",
  parameters: {
    repo_name: { type: 'str', required: true, aliases: ['name'], description: 'Its local name.' },
    repo_url: { type: 'str', aliases: ['url'], description: 'Its URL.' },
    repo_state: {
      type: 'str',
      default: 'present',
      choices: ['present', 'absent'],
      aliases: ['state'],
      description: 'Whether helm knows it.',
    },
    repo_username: { type: 'str', aliases: ['username'], description: 'For basic authentication.' },
    repo_password: { type: 'str', aliases: ['password'], secret: true, description: 'For basic authentication.' },
    pass_credentials: { type: 'bool', default: false, description: 'Send them to every domain that the index names.' },
    force_update: {
      type: 'bool',
      default: false,
      aliases: ['force'],
      description: 'Replace a repository of this name.',
    },
    insecure_skip_tls_verify: {
      type: 'bool',
      default: false,
      aliases: ['skip_tls_certs_check'],
      description: "Do not verify the repository's certificate.",
    },
    ...HELM_PARAMETERS,
  },
  requiredTogether: [['repo_username', 'repo_password']],
  requiredIf: [['repo_state', 'present', ['repo_url']]],
  returns: HELM_RETURNS,
  returnsNoDiff: true,
  async plan(args, context) {
    const { repo_name: name, repo_url: url = '' } = args;
    const helm = await Helm.open(args, context);
    const repositories = await listRepositories(helm, context.host);
    const known = repositories.find((repository) => textAt(repository, 'name') === name);
    const unchanged = { result: { repo_name: name, repo_url: args.repo_url ?? null } };
    if (args.repo_state === 'absent') {
      if (!known) return unchanged;
      return helm.plan({ summary: `remove the chart repository ${name}`, action: 'repo remove', operands: [name] });
    }
    if (known && !args.force_update) {
      if (sameUrl(textAt(known, 'url'), url)) return unchanged;
      throw new UserError(`Repository already have a repository named ${name}`, {
        hint: 'It has another URL. Set `force_update` to replace it.',
      });
    }
    const flags = {
      username: args.repo_username,
      'password-stdin': args.repo_password !== undefined,
      'pass-credentials': args.pass_credentials,
      'force-update': args.force_update,
      'insecure-skip-tls-verify': args.insecure_skip_tls_verify,
    };
    const call = { action: 'repo add', flags, operands: [name, url], stdin: args.repo_password };
    return helm.plan({ summary: `add the chart repository ${name}`, ...call });
  },
});
