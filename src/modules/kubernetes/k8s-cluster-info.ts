import type { Discovery } from '../../kube/discovery.ts';
import type { PlainObject } from '../../values/plain.ts';
import { defineModule } from '../contract.ts';
import { ACCESS_PARAMETERS, connect, UNSUPPORTED_ACCESS } from './access.ts';

async function describeApis(discovery: Discovery): Promise<PlainObject> {
  const apis: Record<string, PlainObject> = {};
  for (const { apiVersion, preferred } of await discovery.groupVersions()) {
    const kinds = (await discovery.resourcesIfServed(apiVersion)).map((resource) => {
      const { kind, categories, plural, namespaced, shortNames, singular } = resource;
      return [
        kind,
        { categories, name: plural, namespaced, preferred, short_names: shortNames, singular_name: singular },
      ];
    });
    apis[apiVersion] = Object.fromEntries(kinds);
  }
  return apis;
}

export default defineModule({
  name: 'kubernetes.core.k8s_cluster_info',
  summary: "Read a cluster's version and the kinds that it serves.",
  parameters: {
    invalidate_cache: { type: 'bool', default: true, description: 'The answer is always fresh, whatever this says.' },
    ...ACCESS_PARAMETERS,
  },
  unsupported: UNSUPPORTED_ACCESS,
  returns: {
    apis: 'The kinds, by group and version.',
    version: "`server.kubernetes` holds the server's version.",
    connection: 'How the server was reached.',
  },
  async plan(args, context) {
    const { client, discovery, options } = await connect(args, context);
    const { server, tls, proxy } = client.endpoint;
    const kubernetes = await client.get({ path: '/version' });
    const connection = {
      host: server,
      verify_ssl: tls.rejectUnauthorized,
      proxy: proxy?.url ?? null,
      ssl_ca_cert: options.ca_cert ?? null,
      cert_file: options.client_cert ?? null,
      username: options.username ?? null,
      password: null,
    };
    const version = { client: 'deployctl', server: { kubernetes } };
    return { result: { apis: await describeApis(discovery), connection, version } };
  },
});
