import { CHART_PARAMETERS } from './chart.ts';
import { HELM_PARAMETERS } from './helm-program.ts';
import { RELEASE_PARAMETERS } from './release.ts';

export const parameters = {
  ...RELEASE_PARAMETERS,
  release_state: {
    type: 'str',
    default: 'present',
    choices: ['present', 'absent'],
    aliases: ['state'],
    description: 'Whether the release is installed.',
  },
  ...CHART_PARAMETERS,
  reset_values: { type: 'bool', default: true, description: "On an upgrade, start from the chart's values." },
  reuse_values: { type: 'bool', description: "Without `reset_values`, start from the release's values." },
  reset_then_reuse_values: {
    type: 'bool',
    default: false,
    description: "Without either of those, lay the release's values over the new chart's.",
  },
  create_namespace: { type: 'bool', default: false, description: 'Create the namespace if it is missing.' },
  wait: { type: 'bool', default: false, description: 'Wait until the objects are ready, or gone.' },
  timeout: { type: 'str', description: 'How long helm waits, such as `10m`.' },
  wait_timeout: { type: 'str', description: 'As `timeout`, but only with `wait`.' },
  atomic: { type: 'bool', default: false, description: 'Roll back an installation or upgrade that fails.' },
  force: { type: 'bool', default: false, description: 'Upgrade even if nothing differs, and replace the objects.' },
  replace: { type: 'bool', default: false, description: 'Install under the name of an uninstalled release.' },
  purge: { type: 'bool', default: true, description: "When uninstalling, also delete the release's history." },
  history_max: { type: 'int', description: 'The number of revisions to keep.' },
  skip_crds: { type: 'bool', default: false, description: "Leave out the chart's CustomResourceDefinitions." },
  skip_schema_validation: {
    type: 'bool',
    default: false,
    description: "Do not check the values against the chart's schema.",
  },
  take_ownership: { type: 'bool', default: false, description: 'Adopt objects that exist already.' },
  post_renderer: { type: 'str', description: "For helm's `--post-renderer`." },
  insecure_skip_tls_verify: {
    type: 'bool',
    default: false,
    aliases: ['skip_tls_certs_check'],
    description: "Do not verify the chart repository's certificate.",
  },
  ...HELM_PARAMETERS,
} as const;
