import { UserError } from '../../../errors.ts';
import { listAt, textAt } from '../../../kube/fields.ts';
import { defineModule } from '../../contract.ts';
import { HELM_PARAMETERS, HELM_RETURNS, Helm, helmChange } from './helm-program.ts';

function sameUrl(one: string | undefined, other: string | undefined): boolean {
  return one?.replace(/\/+$/, '') === other?.replace(/\/+$/, '');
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
  async plan(args, context) {
    const { repo_name: name, repo_url: url = '' } = args;
    const helm = await Helm.open(args, context);
    const repositories = listAt(await helm.json({ action: 'repo list' }, /no repositories/));
    const known = repositories.find((repository) => textAt(repository, 'name') === name);
    if (args.repo_state === 'absent') {
      if (!known) return {};
      const removal = helmChange(helm, `remove the chart repository ${name}`, {
        action: 'repo remove',
        operands: [name],
      });
      return { changes: [removal], result: removal.result };
    }
    if (known && !args.force_update) {
      if (sameUrl(textAt(known, 'url'), url)) return {};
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
    const addition = helmChange(helm, `add the chart repository ${name}`, call);
    return { changes: [addition], result: addition.result };
  },
});
