import { UserError } from '../../errors.ts';
import type { Cluster } from '../../kube/cluster.ts';
import type { Strategy } from '../../kube/converge.ts';
import { at, nameOf, namespaceOf, textAt } from '../../kube/fields.ts';
import { matchesLabels } from '../../kube/labels.ts';
import { dictFromPlain } from '../../values/plain.ts';
import type { Dict } from '../../values/value.ts';
import { type Arguments, defineModule, type ModuleContext } from '../contract.ts';
import { ACCESS_PARAMETERS, connect, UNSUPPORTED_ACCESS } from './access.ts';
import { DEFINITION_PARAMETERS, readDefinitions, withHashedName } from './definitions.ts';
import { HIDDEN_FIELDS } from './hidden-fields.ts';
import { collectionOf } from './object-change.ts';
import { planObjects, type Selected } from './object-steps.ts';
import { checkSuboptions } from './suboptions.ts';
import { readWaiting, WAIT_PARAMETERS } from './waiting.ts';

const parameters = {
  state: {
    type: 'str',
    default: 'present',
    choices: ['present', 'absent', 'patched'],
    description: '`patched` changes an object only if it exists.',
  },
  ...DEFINITION_PARAMETERS,
  template: {
    type: 'raw',
    description: "A template on the controller, a mapping of its `path` and `template`'s switches, or a list of these.",
  },
  generate_name: { type: 'str', description: 'The start of a name that the server completes.' },
  append_hash: {
    type: 'bool',
    default: false,
    description: "End a ConfigMap's or Secret's name in a hash of its data.",
  },
  apply: {
    type: 'bool',
    default: false,
    description: 'Also remove the fields that the last apply set and this one omits.',
  },
  server_side_apply: { type: 'dict', description: 'With `apply`: `field_manager` and `force_conflicts`.' },
  force: { type: 'bool', default: false, description: 'Replace an existing object instead of patching it.' },
  merge_type: {
    type: 'list',
    elements: 'str',
    choices: ['merge', 'strategic-merge'],
    description: 'The kinds of patch to try, in order. Default: `strategic-merge`, then `merge`.',
  },
  label_selectors: {
    type: 'list',
    elements: 'str',
    description: 'Act only on objects with these labels. With `state: absent` and no name, delete all that have them.',
  },
  delete_all: {
    type: 'bool',
    default: false,
    aliases: ['all'],
    description: 'Delete every object of `kind` in `namespace`.',
  },
  delete_options: { type: 'dict', description: '`propagationPolicy`, `gracePeriodSeconds` and `preconditions`.' },
  continue_on_error: { type: 'bool', default: false, description: "Put an object's failure in its result, and go on." },
  hidden_fields: HIDDEN_FIELDS,
  ...WAIT_PARAMETERS,
  ...ACCESS_PARAMETERS,
} as const;
type K8sArguments = Arguments<typeof parameters>;

const SERVER_SIDE_APPLY = {
  field_manager: { type: 'str', required: true, description: 'Who owns the applied fields.' },
  force_conflicts: { type: 'bool', default: false, description: 'Take over fields that others own.' },
} as const;

const DELETE_OPTIONS = {
  propagationPolicy: { type: 'str', choices: ['Foreground', 'Background', 'Orphan'], description: 'For dependents.' },
  gracePeriodSeconds: { type: 'int', description: 'How long a pod has to end.' },
  preconditions: { type: 'dict', description: 'What the object must be.' },
} as const;

const PRECONDITIONS = {
  resourceVersion: { type: 'str', description: 'Its version.' },
  uid: { type: 'str', description: 'Its uid.' },
} as const;

function chooseStrategy(args: K8sArguments): Strategy {
  if (args.apply && args.merge_type) throw new UserError('parameters are mutually exclusive: merge_type|apply');
  if (args.apply && args.server_side_apply?.size) {
    const options = checkSuboptions('server_side_apply', SERVER_SIDE_APPLY, args.server_side_apply);
    return { kind: 'server-apply', manager: options.field_manager, force: options.force_conflicts };
  }
  if (args.apply) return { kind: 'client-apply' };
  if (args.force) return { kind: 'replace' };
  const types = (args.merge_type ?? ['strategic-merge', 'merge']).map((type) =>
    type === 'merge' ? type : 'strategic-merge',
  );
  return { kind: 'patch', types };
}

function readDeleteOptions(given: Dict | undefined): Dict {
  const options = checkSuboptions('delete_options', DELETE_OPTIONS, given);
  const preconditions = options.preconditions && checkSuboptions('preconditions', PRECONDITIONS, options.preconditions);
  return dictFromPlain({ ...options, preconditions });
}

/** The objects that a definition without a name stands for. */
async function expand(definition: Dict, args: K8sArguments, cluster: Cluster): Promise<Dict[]> {
  if (nameOf(definition)) return [definition];
  const generated = args.state === 'present' && !args.apply && textAt(definition, 'metadata', 'generateName');
  if (generated) return [definition];
  const byKindAlone = [args.resource_definition, args.src, args.template].every((source) => source === undefined);
  const selective = args.label_selectors?.some((selector) => selector.trim() !== '');
  if (args.state !== 'absent' || !(selective || (args.delete_all && byKindAlone))) {
    throw new UserError(`The ${textAt(definition, 'kind')} has no name.`, {
      hint: 'Give metadata.name. To delete many objects, give `label_selectors` or `delete_all`.',
    });
  }
  const collection = await collectionOf(definition, cluster);
  return (await collection.list({ labels: args.label_selectors })).items;
}

/** A set of values for a key that has a prefix, or only one character. */
const MISREAD_SELECTOR = /^\s*(\S|\S*\/\S*)\s+(not)?in\b/;

/** What is to be deleted is chosen by its live labels, and what is to be written by those of its definition. */
async function isSelected(
  definition: Dict,
  args: K8sArguments,
  cluster: Cluster,
  warn: ModuleContext['warn'],
): Promise<boolean> {
  const selectors = args.label_selectors ?? [];
  if (selectors.length === 0) return true;
  // As in Ansible, an object without labels is not chosen even by `a!=b`.
  const isChosen = (object: Dict): boolean =>
    matchesLabels(object, selectors) && at(object, 'metadata', 'labels') !== undefined;
  if (args.state !== 'absent') return isChosen(definition);
  const collection = await collectionOf(definition, cluster);
  const live = await collection.get(nameOf(definition) ?? '');
  if (live && at(live, 'metadata', 'labels') === undefined)
    warn(`${nameOf(live)} has no labels, so 'label_selectors' spares it. Ansible would delete it.`);
  return !live || isChosen(live);
}

function filteredOut(definition: Dict): string {
  const names = `kind=${textAt(definition, 'kind')},name=${nameOf(definition)},namespace=${namespaceOf(definition) ?? 'None'}`;
  return `resource '${names}' filtered by label_selectors.`;
}

export default defineModule({
  name: 'kubernetes.core.k8s',
  summary: 'Create, change and delete Kubernetes objects.',
  notes: [
    'The kubeconfig is read on the host, and the calls go through the connection to it. The host needs no Python or kubectl.',
    'Whether an object would change is asked of the server, by a dry run.',
  ],
  parameters,
  unsupported: ['validate', ...UNSUPPORTED_ACCESS],
  mutuallyExclusive: [
    ['resource_definition', 'src', 'template'],
    ['name', 'generate_name'],
  ],
  returns: {
    result: 'The object. For several, `result.results` holds the return values of each.',
    method: '`create`, `update`, `apply`, `replace` or `delete`.',
    duration: 'The seconds spent waiting.',
  },
  async plan(args, context) {
    const intent = {
      state: args.state,
      strategy: chooseStrategy(args),
      deleteOptions: readDeleteOptions(args.delete_options),
      waiting: readWaiting(args),
      hidden: args.hidden_fields,
      continueOnError: args.continue_on_error,
      returnsDiffs: context.diffMode,
    };
    if (args.merge_type && context.givenArguments.has('apply') && !args.apply)
      context.warn("Ansible refuses 'merge_type' beside 'apply', even if that is false.");
    const misread = args.label_selectors?.find((selector) => MISREAD_SELECTOR.test(selector));
    if (misread) context.warn(`'${misread}' selects as it does for kubectl. Ansible's k8s may find nothing by it.`);
    const definitions = await readDefinitions(args, context);
    const cluster = await connect(args, context);
    const objects: Selected[] = [];
    for (const written of definitions) {
      for (const definition of await expand(args.append_hash ? withHashedName(written) : written, args, cluster)) {
        const selected = await isSelected(definition, args, cluster, context.warn);
        objects.push(selected ? definition : filteredOut(definition));
      }
    }
    return planObjects(cluster, intent, objects);
  },
});
