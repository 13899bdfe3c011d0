import { UserError } from '../../errors.ts';
import { listAt } from '../../kube/fields.ts';
import { equal } from '../../values/compare.ts';
import { dictFromPlain } from '../../values/plain.ts';
import { defineModule } from '../contract.ts';
import { ACCESS_PARAMETERS, connect, UNSUPPORTED_ACCESS } from './access.ts';
import { planEdit } from './object-change.ts';
import { checkSuboptions } from './suboptions.ts';

const TAINT = {
  key: { type: 'str', required: true, description: "The taint's key." },
  value: { type: 'str', description: 'Its value.' },
  effect: { type: 'str', choices: ['NoSchedule', 'NoExecute', 'PreferNoSchedule'], description: 'Its effect.' },
} as const;

export default defineModule({
  name: 'kubernetes.core.k8s_taint',
  summary: "Add or remove a node's taints.",
  parameters: {
    name: { type: 'str', required: true, description: 'The node.' },
    taints: {
      type: 'list',
      elements: 'dict',
      required: true,
      description: "Each taint's `key`, `value` and `effect`.",
    },
    state: {
      type: 'str',
      default: 'present',
      choices: ['present', 'absent'],
      description: 'Whether the node has them.',
    },
    replace: { type: 'bool', default: false, description: 'With `state: present`, remove all other taints.' },
    ...ACCESS_PARAMETERS,
  },
  unsupported: UNSUPPORTED_ACCESS,
  returns: { result: 'The node. Empty with `state: absent`.' },
  async plan(args, context) {
    const { name, state } = args;
    const given = args.taints.map((taint) => dictFromPlain(checkSuboptions('taints', TAINT, taint)));
    if (state === 'present' && !given.every((taint) => taint.has('effect'))) {
      throw new UserError('A taint that is to be present needs an `effect`.');
    }
    const cluster = await connect(args, context);
    const collection = await cluster.collection('v1', 'Node');
    const { change, forecast } = await planEdit(cluster, collection, {
      verb: state === 'present' ? 'taint' : 'untaint',
      name,
      edit: { verb: 'taint', taints: given, state: state === 'present' && args.replace ? 'only' : state },
    });
    const [had, has] = [change?.forecast.before, forecast].map((node) => listAt(node, 'spec', 'taints'));
    if (change && state === 'present' && has?.every((taint) => had?.some((old) => equal(old, taint))))
      context.warn(`'replace' removes the other taints of ${name}. Ansible does so only if it has one to add.`);
    return {
      changes: change ? [change] : [],
      registeredDiff: () => undefined,
      result: (outcomes) => ({ result: state === 'absent' ? {} : (outcomes.of(change)?.after ?? forecast) }),
    };
  },
});
