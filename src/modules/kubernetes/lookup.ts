import { UserError } from '../../errors.ts';
import { withMarkedSecrets } from '../../kube/secret-values.ts';
import type { Lookup, PluginSource } from '../../template/contract.ts';

const k8s: Lookup = (terms, named, context) => {
  if (terms.length > 0) {
    throw new UserError('The k8s lookup takes only named options.', { hint: "Write kind='Pod', and so on." });
  }
  return context.wait(async ({ signal }) => {
    const { lookUpObjects } = await import('./k8s-lookup.ts');
    const objects = await lookUpObjects(new Map(named), (message) => context.environment.warn(message), signal);
    return withMarkedSecrets(objects, context.environment.secrets);
  });
};

export const kubernetesLookups: PluginSource = {
  lookup: (name) => (name === 'k8s' || name === 'kubernetes.core.k8s' ? k8s : undefined),
};
