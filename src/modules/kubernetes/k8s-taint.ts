import { UserError } from '../../errors.ts';
import { guarded } from '../../kube/converge.ts';
import { listAt, textAt } from '../../kube/fields.ts';
import { equal } from '../../values/compare.ts';
import { dictFromPlain } from '../../values/plain.ts';
import type { Dict, Value } from '../../values/value.ts';
import { defineModule } from '../contract.ts';
import { ACCESS_PARAMETERS, connect, UNSUPPORTED_ACCESS } from './access.ts';
import { planEdit } from './edit-object.ts';
import { checkSuboptions } from './suboptions.ts';

const TAINT = {
  key: { type: 'str', required: true, description: "The taint's key." },
  value: { type: 'str', description: 'Its value.' },
  effect: { type: 'str', choices: ['NoSchedule', 'NoExecute', 'PreferNoSchedule'], description: 'Its effect.' },
} as const;

/** A taint is known by its key and effect. One given without an effect stands for all of its key. */
function covers(given: Value, taint: Value): boolean {
  const effect = textAt(given, 'effect');
  return textAt(given, 'key') === textAt(taint, 'key') && (!effect || effect === textAt(taint, 'effect'));
}

function withTaints(existing: readonly Value[], given: readonly Dict[], replace: boolean): Value[] {
  const kept = existing.flatMap((taint) => {
    const wanted = given.find((one) => covers(one, taint));
    if (!wanted) return replace ? [] : [taint];
    return [(textAt(wanted, 'value') ?? '') === (textAt(taint, 'value') ?? '') ? taint : wanted];
  });
  return [...kept, ...given.filter((one) => !existing.some((taint) => covers(one, taint)))];
}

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
  returns: { result: 'The node.' },
  async plan(args, context) {
    const { name, state } = args;
    const given = args.taints.map((taint) => dictFromPlain(checkSuboptions('taints', TAINT, taint)));
    if (state === 'present' && !given.every((taint) => taint.has('effect'))) {
      throw new UserError('A taint that is to be present needs an `effect`.');
    }
    const cluster = await connect(args, context);
    const collection = await cluster.collection('v1', 'Node');
    const { changes, current } = await planEdit({
      cluster,
      collection,
      name,
      verb: state === 'present' ? 'taint' : 'untaint',
      edit(live, options) {
        const existing = listAt(live, 'spec', 'taints');
        const taints =
          state === 'present'
            ? withTaints(existing, given, args.replace)
            : existing.filter((taint) => !given.some((one) => covers(one, taint)));
        if (equal(taints, existing)) return live;
        return collection.patch(name, 'merge', guarded(dictFromPlain({ spec: { taints } }), live), options);
      },
    });
    return { changes, result: () => ({ result: current() }) };
  },
});
