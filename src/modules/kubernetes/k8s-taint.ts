import { listAt } from '../../kube/fields.ts';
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
    replace: { type: 'bool', default: false, description: 'When a taint is added, remove all others.' },
    ...ACCESS_PARAMETERS,
  },
  unsupported: UNSUPPORTED_ACCESS,
  returns: { result: 'The node. Empty with `state: absent`.' },
  returnsNoDiff: true,
  async plan(args, context) {
    const { name, state } = args;
    const given = args.taints.map((taint) => dictFromPlain(checkSuboptions('taints', TAINT, taint)));
    const cluster = await connect(args, context);
    const collection = await cluster.collection('v1', 'Node');
    const { change, forecast } = await planEdit(cluster, collection, {
      verb: state === 'present' ? 'taint' : 'untaint',
      name,
      edit: { verb: 'taint', taints: given, state: state === 'present' && args.replace ? 'only' : state },
    });
    if (state === 'present' && args.replace && listAt(forecast, 'spec', 'taints').length > given.length)
      context.warn(`${name} keeps its other taints: 'replace' removes them only when it adds one.`);
    return {
      changes: change ? [change] : [],
      result: (outcomes) => ({ result: state === 'absent' ? {} : (outcomes.of(change)?.after ?? forecast) }),
    };
  },
});
