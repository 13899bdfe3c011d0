import { afterAll } from 'vitest';
import { createHost } from '../../../src/host/host.ts';
import { ConnectionPool } from '../../../src/transport/pool.ts';
import { useLab } from '../../lab/use-lab.ts';
import { runModule } from '../run-module.ts';

/** A host without Python that has a kubeconfig for root, an API server, and a way to run modules there over SSH. */
export async function useApiLab() {
  const lab = await useLab({ hosts: 1, api: true });
  const [machine] = lab.hosts;
  await lab.api.installKubeconfig(machine);
  const pool = new ConnectionPool({ warn() {} });
  afterAll(() => pool.closeAll());
  const connection = pool.get({
    kind: 'ssh',
    address: machine.address,
    user: 'root',
    privateKeyFile: lab.privateKeyFile,
    sshArguments: ['-F', lab.sshConfigFile],
    hostKeyChecking: true,
    timeoutSeconds: 120,
    retries: 0,
  });
  const host = (access = {}) => createHost({ connection, environment: {}, ...access });
  const run = (name, args, { access, ...context } = {}) =>
    runModule(host(access), `kubernetes.core.${name}`, args, context);
  return { lab, api: lab.api, machine, host, run };
}

export function configMap(name, data = {}, namespace = 'default') {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace }, data };
}

export function namespace(name) {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
}

export function deployment(name, container = {}) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'main', image: 'a', ...container }] } };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace: 'default' },
    spec: { selector: { matchLabels: labels }, template },
  };
}

/** A CustomResourceDefinition and one object of its kind. */
export function customKind(kind, spec = {}) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  return [
    {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `${plural}.example.com` },
      spec: { group: 'example.com', scope: 'Cluster', names: { kind, plural }, versions },
    },
    { apiVersion: 'example.com/v1', kind, metadata: { name: 'one' }, spec },
  ];
}

export const CONFIG_MAPS = '/api/v1/namespaces/default/configmaps';
export const DEPLOYMENTS = '/apis/apps/v1/namespaces/default/deployments';
