import type { PlainObject } from '../../../values/plain.ts';
import { defineModule, type Plan } from '../../contract.ts';
import { afterRepositoryUpdate, CHART_PARAMETERS, gatherValues } from './chart.ts';
import { BINARY_PATH, expandPath, HELM_RETURNS, Helm } from './helm-program.ts';

export default defineModule({
  name: 'kubernetes.core.helm_template',
  summary: "Render a chart's templates on the host.",
  notes: ['As in Ansible, it always reports a change.'],
  parameters: {
    ...CHART_PARAMETERS,
    chart_ref: { ...CHART_PARAMETERS.chart_ref, required: true },
    release_name: { type: 'str', aliases: ['name'], description: 'The release name that the templates see.' },
    release_namespace: { type: 'str', description: 'The namespace that they see.' },
    include_crds: { type: 'bool', default: false, description: "Include the chart's CustomResourceDefinitions." },
    show_only: { type: 'list', elements: 'str', description: 'Render only these templates.' },
    output_dir: { type: 'path', description: 'Write the files to this folder on the host.' },
    insecure_registry: { type: 'bool', default: false, description: "Do not verify the repository's certificate." },
    binary_path: BINARY_PATH,
  },
  returns: { ...HELM_RETURNS, stdout: 'The rendered manifests.' },
  async plan(args, context) {
    const { host } = context;
    const helm = await Helm.open(args, context);
    const values = await gatherValues(host, args);
    const flags = {
      namespace: args.release_namespace,
      repo: args.chart_repo_url,
      version: args.chart_version,
      'plain-http': args.plain_http,
      'insecure-skip-tls-verify': args.insecure_registry,
      'dependency-update': args.dependency_update,
      'no-hooks': args.disable_hook,
      'include-crds': args.include_crds,
      'show-only': args.show_only,
      'output-dir': args.output_dir && (await expandPath(host, args.output_dir)),
      values: values.files,
    };
    const operands = [...(args.release_name ? [args.release_name] : []), await expandPath(host, args.chart_ref)];
    const call = { action: 'template', flags, operands, stdin: values.stdin, loadsChart: true };
    const rendered = (output: PlainObject): Plan => ({ result: { ...output, changed: true, rc: 0 } });
    return afterRepositoryUpdate(helm, args.update_repo_cache, async () =>
      args.output_dir || args.dependency_update
        ? helm.plan({ summary: `render the chart ${args.chart_ref}`, ...call }, rendered)
        : rendered(await helm.read(call)),
    );
  },
});
