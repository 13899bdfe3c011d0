import { UserError } from '../../errors.ts';
import type { Observer } from '../../host/contract.ts';
import { createHost } from '../../host/host.ts';
import { type Cluster, openCluster } from '../../kube/cluster.ts';
import { nameOf, namespaceOf, textAt } from '../../kube/fields.ts';
import { ConnectionPool } from '../../transport/pool.ts';
import { dictFromPlain } from '../../values/plain.ts';
import { type Dict, isDict, type Value } from '../../values/value.ts';
import type { Arguments } from '../contract.ts';
import { ACCESS_PARAMETERS } from './access.ts';
import { DEFINITION_PARAMETERS, objectsIn, readHostText } from './definitions.ts';
import { checkSuboptions } from './suboptions.ts';

const { name: resource_name, ...NAMING } = DEFINITION_PARAMETERS;
const OPTIONS = {
  ...NAMING,
  resource_name,
  label_selector: { type: 'str', description: 'A label selector.' },
  field_selector: { type: 'str', description: 'A field selector.' },
  cluster_info: { type: 'str', choices: ['version', 'api_groups'], description: 'Ask about the cluster instead.' },
  ...ACCESS_PARAMETERS,
} as const;
type Options = Arguments<typeof OPTIONS>;

async function describeCluster({ client, discovery }: Cluster, topic: 'version' | 'api_groups'): Promise<Value> {
  if (topic === 'version') return dictFromPlain({ kubernetes: await client.get({ path: '/version' }) });
  const groups = (await discovery.groupVersions()).map(({ apiVersion }) => apiVersion.replace(/\/?[^/]*$/, ''));
  return [...new Set(groups)].filter(Boolean);
}

async function findObjects(cluster: Cluster, options: Options, host: Observer): Promise<Dict[]> {
  const source = options.src ? await readHostText(host, options.src) : options.resource_definition;
  const [definition] = objectsIn(source ?? null);
  const kind = textAt(definition, 'kind') ?? options.kind;
  if (!kind) throw new UserError('The k8s lookup needs a `kind`, or a definition that has one.');
  const apiVersion = textAt(definition, 'apiVersion') ?? options.api_version;
  const collection = await cluster.collection(apiVersion, kind, namespaceOf(definition) ?? options.namespace);
  return collection.select({
    name: nameOf(definition) ?? options.resource_name,
    labels: options.label_selector ? [options.label_selector] : [],
    fields: options.field_selector ? [options.field_selector] : [],
  });
}

/** The lookup reaches the cluster as a task on the controller would. */
export async function lookUpObjects(
  given: Dict,
  warn: (message: string) => void,
  signal: AbortSignal,
): Promise<Value[]> {
  const options = checkSuboptions('the k8s lookup', OPTIONS, given);
  const pool = new ConnectionPool({ warn });
  const host = createHost({ connection: pool.get({ kind: 'local', folder: process.cwd() }), environment: {}, signal });
  try {
    const kubeconfig = isDict(options.kubeconfig) ? options.kubeconfig : textAt(options.kubeconfig);
    const cluster = await openCluster(host, { ...options, kubeconfig }, { warn, progress() {} });
    const topic = options.cluster_info;
    return topic ? [await describeCluster(cluster, topic)] : await findObjects(cluster, options, host);
  } finally {
    await host.release();
    await pool.closeAll();
  }
}
