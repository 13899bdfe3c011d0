import { UserError } from '../../errors.ts';
import type { Change } from '../../host/contract.ts';
import { hasStatus, unlessMissing } from '../../kube/api-error.ts';
import type { Collection } from '../../kube/collection.ts';
import { at, listAt, nameOf, namespaceOf, textAt, uidOf } from '../../kube/fields.ts';
import { waitFor } from '../../kube/wait.ts';
import { dictFromPlain } from '../../values/plain.ts';
import type { Dict } from '../../values/value.ts';
import { type Arguments, defineModule, type ModuleContext } from '../contract.ts';
import { ACCESS_PARAMETERS, connect, UNSUPPORTED_ACCESS } from './access.ts';
import { planEdit } from './edit-object.ts';
import { checkSuboptions } from './suboptions.ts';

const DELETE_OPTIONS = {
  force: { type: 'bool', default: false, description: 'Also remove pods that no controller would replace.' },
  ignore_daemonsets: { type: 'bool', default: false, description: "Leave DaemonSets' pods, instead of failing." },
  delete_emptydir_data: { type: 'bool', default: false, description: 'Also remove pods that have an emptyDir.' },
  disable_eviction: { type: 'bool', default: false, description: 'Delete pods, whatever their disruption budgets.' },
  terminate_grace_period: { type: 'int', description: 'How long each pod has to end.' },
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
  return pods.filter((pod) => !isMirror(pod) && !daemons.includes(pod));
}

/** Removes the pods of one drain, all within one `wait_timeout`. */
class Evictor {
  private started: number | undefined;

  constructor(
    private readonly pods: Collection,
    private readonly options: DrainOptions,
  ) {}

  private get remainingSeconds(): number {
    const { wait_timeout: timeout } = this.options;
    this.started ??= Date.now();
    if (timeout === undefined) return 0;
    return timeout === 0 ? Number.POSITIVE_INFINITY : timeout - (Date.now() - this.started) / 1000;
  }

  changeFor(pod: Dict): Change {
    const verb = this.options.disable_eviction ? 'delete' : 'evict';
    return { kind: 'system', summary: `${verb} Pod ${podName(pod)}`, apply: () => this.remove(pod) };
  }

  async waitUntilGone(node: string, removed: readonly Dict[]): Promise<void> {
    if (this.options.wait_timeout === undefined) return;
    const uids = new Set(removed.map(uidOf));
    const staying = (pods: readonly Dict[]): Dict[] => pods.filter((pod) => uids.has(uidOf(pod)));
    const { met, objects, trouble } = await waitFor(
      this.pods,
      { fields: [`spec.nodeName=${node}`] },
      {
        subject: `the pods of ${node} to go`,
        timeoutSeconds: this.remainingSeconds,
        sleepSeconds: this.options.wait_sleep,
        until: (pods) => staying(pods).length === 0,
      },
    );
    if (met) return;
    throw new UserError(
      `Timed out while pods were still on ${node}: ${trouble ?? staying(objects).map(podName).join(', ')}`,
    );
  }

  private async remove(pod: Dict): Promise<void> {
    for (;;) {
      const patience = this.remainingSeconds;
      try {
        return await this.request(pod);
      } catch (error) {
        // The uid no longer matches: this is a new pod of the same name.
        if (hasStatus(error, 409) && error.message.includes('UID')) return;
        if (!hasStatus(error, 429)) throw error;
        if (patience <= 0) throw new UserError(`Failed to evict ${podName(pod)}: ${error.message}`);
        this.pods.client.caller.progress(`waiting to evict ${podName(pod)}: ${error.message}`);
        await this.pods.client.pause(Math.min(Math.max(1, this.options.wait_sleep), patience) * 1000);
      }
    }
  }

  private async request(pod: Dict): Promise<void> {
    const name = nameOf(pod) ?? '';
    const collection = this.pods.holding(pod);
    const deleteOptions = {
      gracePeriodSeconds: this.options.terminate_grace_period,
      preconditions: { uid: uidOf(pod) },
    };
    const metadata = { name, namespace: namespaceOf(pod) };
    const eviction = dictFromPlain({ apiVersion: 'policy/v1', kind: 'Eviction', metadata, deleteOptions });
    if (this.options.disable_eviction) await collection.delete(name, dictFromPlain(deleteOptions));
    else await unlessMissing(collection.create(eviction, { subresource: 'eviction', retry: 'never' }));
  }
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
  async plan(args, context) {
    const { name, state } = args;
    const options = checkSuboptions('delete_options', DELETE_OPTIONS, args.delete_options);
    const cluster = await connect(args, context);
    const [nodes, pods] = [await cluster.collection('v1', 'Node'), await cluster.collection('v1', 'Pod')];
    const unschedulable = state !== 'uncordon';
    const { changes: marking } = await planEdit({
      cluster,
      collection: nodes,
      name,
      verb: unschedulable ? 'cordon' : 'uncordon',
      edit: (_, write) => nodes.patch(name, 'merge', dictFromPlain({ spec: { unschedulable } }), write),
    });
    const selection = { fields: [`spec.nodeName=${name}`], labels: args.pod_selectors };
    const leaving = state === 'drain' ? choosePods((await pods.list(selection)).items, options, context) : [];
    const evictor = new Evictor(pods, options);
    const marked = `node ${name} ${marking.length > 0 ? '' : 'already '}marked ${unschedulable ? 'un' : ''}schedulable.`;
    return {
      changes: [...marking, ...leaving.map((pod) => evictor.changeFor(pod))],
      async result(applied) {
        if (leaving.length === 0) return { result: marked };
        if (applied) await evictor.waitUntilGone(name, leaving);
        return { result: `${marked} ${leaving.length} Pod(s) deleted from node.` };
      },
    };
  },
});
