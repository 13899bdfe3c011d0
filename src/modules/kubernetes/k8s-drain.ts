import { UserError } from '../../errors.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { secondsLeft } from '../../kube/eviction.ts';
import { at, listAt, nameOf, namespaceOf, textAt, uidOf } from '../../kube/fields.ts';
import { waitFor } from '../../kube/wait.ts';
import { dictFromPlain } from '../../values/plain.ts';
import type { Dict } from '../../values/value.ts';
import { type Arguments, defineModule, type ModuleContext } from '../contract.ts';
import { ACCESS_PARAMETERS, connect, UNSUPPORTED_ACCESS } from './access.ts';
import { type ObjectChange, objectChange, planEdit } from './object-change.ts';
import { checkSuboptions } from './suboptions.ts';

const DELETE_OPTIONS = {
  force: { type: 'bool', default: false, description: 'Also remove pods that no controller would replace.' },
  ignore_daemonsets: { type: 'bool', default: false, description: "Leave DaemonSets' pods, instead of failing." },
  delete_emptydir_data: { type: 'bool', default: false, description: 'Also remove pods that have an emptyDir.' },
  disable_eviction: { type: 'bool', default: false, description: 'Delete pods, whatever their disruption budgets.' },
  terminate_grace_period: { type: 'int', description: 'How long each pod has to end. With 0, as long as it asks for.' },
  wait_timeout: { type: 'int', description: 'Seconds to wait for the pods to go. 0 is for ever.' },
  wait_sleep: { type: 'int', default: 5, description: 'Seconds between evictions that a disruption budget refuses.' },
} as const;
type DrainOptions = Arguments<typeof DELETE_OPTIONS>;

function podName(pod: Dict): string {
  return `${namespaceOf(pod)}/${nameOf(pod)}`;
}

function controllerKind(pod: Dict): string | undefined {
  const owners = listAt(pod, 'metadata', 'ownerReferences');
  return textAt(owners.find((owner) => at(owner, 'controller') === true) ?? owners[0], 'kind');
}

/** The pods to remove. Any that may be neither removed nor left fail the task before the node is touched. */
function choosePods(pods: readonly Dict[], options: DrainOptions, context: ModuleContext): Dict[] {
  const isMirror = (pod: Dict): boolean =>
    at(pod, 'metadata', 'annotations', 'kubernetes.io/config.mirror') !== undefined;
  const hasEnded = (pod: Dict): boolean => ['Succeeded', 'Failed'].includes(textAt(pod, 'status', 'phase') ?? '');
  const running = pods.filter((pod) => !isMirror(pod) && !hasEnded(pod));
  const daemons = running.filter((pod) => controllerKind(pod) === 'DaemonSet');
  const others = running.filter((pod) => !daemons.includes(pod));
  const unmanaged = others.filter((pod) => !controllerKind(pod));
  const storing = others.filter((pod) => listAt(pod, 'spec', 'volumes').some((volume) => at(volume, 'emptyDir')));
  const objections = [
    [daemons, 'ignore_daemonsets', 'DaemonSet-managed Pods', 'Ignoring'],
    [unmanaged, 'force', 'Pods that no controller manages', 'Deleting'],
    [storing, 'delete_emptydir_data', 'Pods with local storage', 'Deleting'],
  ] as const;
  const refusals: string[] = [];
  for (const [group, option, what, action] of objections) {
    const names = group.map(podName).join(', ');
    if (names && options[option]) context.warn(`${action} ${what}: ${names}.`);
    else if (names) refusals.push(`cannot delete ${what} (use delete_options.${option}): ${names}`);
  }
  if (refusals.length > 0) throw new UserError(`Pod deletion errors: ${refusals.join('; ')}.`);
  const mirrors = pods.filter(isMirror).map(podName).join(', ');
  if (mirrors) context.warn(`Ignoring mirror Pods, which only kubelet can delete: ${mirrors}.`);
  // What cannot come back goes last, so that a refused eviction spares it.
  const loss = (pod: Dict): number => (storing.includes(pod) ? 2 : Number(unmanaged.includes(pod)));
  return pods.filter((pod) => !isMirror(pod) && !daemons.includes(pod)).sort((one, other) => loss(one) - loss(other));
}

function evictionOf(pod: Dict, cluster: Cluster, options: DrainOptions): ObjectChange {
  const edit = {
    verb: 'evict',
    ignoresBudget: options.disable_eviction,
    gracePeriodSeconds: options.terminate_grace_period || undefined,
    timeoutSeconds: options.wait_timeout,
    sleepSeconds: options.wait_sleep,
  } as const;
  const verb = options.disable_eviction ? 'delete' : 'evict';
  return objectChange(cluster, verb, pod, { edit, forecast: { before: pod, changed: true } });
}

/** The evictions and this wait share one `wait_timeout`. */
async function waitUntilGone(
  cluster: Cluster,
  node: string,
  removed: readonly Dict[],
  options: DrainOptions,
): Promise<void> {
  const uids = new Set(removed.map(uidOf));
  const staying = (pods: readonly Dict[]): Dict[] => pods.filter((pod) => uids.has(uidOf(pod)));
  const { met, objects, trouble } = await waitFor(
    await cluster.collection('v1', 'Pod'),
    { fields: [`spec.nodeName=${node}`] },
    {
      subject: `the pods of ${node} to go`,
      timeoutSeconds: secondsLeft(options.wait_timeout, cluster.openedAt),
      sleepSeconds: options.wait_sleep,
      until: (pods) => staying(pods).length === 0,
    },
  );
  if (met) return;
  throw new UserError(
    `Timed out while pods were still on ${node}: ${trouble ?? staying(objects).map(podName).join(', ')}`,
  );
}

export default defineModule({
  name: 'kubernetes.core.k8s_drain',
  summary: 'Drain, cordon or uncordon a node.',
  parameters: {
    name: { type: 'str', required: true, description: 'The node.' },
    state: { type: 'str', default: 'drain', choices: ['cordon', 'drain', 'uncordon'], description: 'What to do.' },
    pod_selectors: {
      type: 'list',
      elements: 'str',
      aliases: ['label_selectors'],
      description: 'Remove only these pods.',
    },
    delete_options: {
      type: 'dict',
      description: Object.entries(DELETE_OPTIONS)
        .map(([name, { description }]) => `\`${name}\`: ${description}`)
        .join(' '),
    },
    ...ACCESS_PARAMETERS,
  },
  unsupported: UNSUPPORTED_ACCESS,
  returns: { result: 'What was done, in words.' },
  returnsNoDiff: true,
  async plan(args, context) {
    const { name, state } = args;
    const options = checkSuboptions('delete_options', DELETE_OPTIONS, args.delete_options);
    if (options.terminate_grace_period === 0)
      context.warn("As in Ansible, 'terminate_grace_period: 0' leaves each pod its own period. The shortest is 1.");
    const cluster = await connect(args, context);
    const [nodes, pods] = [await cluster.collection('v1', 'Node'), await cluster.collection('v1', 'Pod')];
    const unschedulable = state !== 'uncordon';
    const { change: marking } = await planEdit(cluster, nodes, {
      verb: unschedulable ? 'cordon' : 'uncordon',
      name,
      edit: { verb: 'patch', patchType: 'merge', patch: dictFromPlain({ spec: { unschedulable } }) },
    });
    const selection = { fields: [`spec.nodeName=${name}`], labels: args.pod_selectors };
    const leaving = state === 'drain' ? choosePods((await pods.list(selection)).items, options, context) : [];
    const marked = `node ${name} ${marking ? '' : 'already '}marked ${unschedulable ? 'un' : ''}schedulable.`;
    return {
      changes: [...(marking ? [marking] : []), ...leaving.map((pod) => evictionOf(pod, cluster, options))],
      async result({ applied }) {
        if (leaving.length === 0) return { result: marked };
        if (applied && options.wait_timeout !== undefined) await waitUntilGone(cluster, name, leaving, options);
        return { result: `${marked} ${leaving.length} Pod(s) deleted from node.` };
      },
    };
  },
});
