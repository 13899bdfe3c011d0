import { parseYamlDocuments } from '../../../formats/yaml-load.ts';
import { defineModule } from '../../contract.ts';
import { HELM_PARAMETERS, Helm } from './helm-program.ts';
import { findRelease, RELEASE_PARAMETERS, RELEASE_STATES } from './release.ts';

export default defineModule({
  name: 'kubernetes.core.helm_info',
  summary: 'Read a Helm release.',
  parameters: {
    ...RELEASE_PARAMETERS,
    release_state: {
      type: 'list',
      elements: 'str',
      choices: [...RELEASE_STATES, 'all'],
      description: 'The states to look in. Default: `deployed` and `failed`.',
    },
    get_all_values: { type: 'bool', default: false, description: "Include the chart's default values." },
    ...HELM_PARAMETERS,
  },
  returns: { status: 'The release with its `values`, `manifest`, `hooks` and `notes`. Missing if there is none.' },
  async plan(args, context) {
    const { release_name: name, release_namespace: namespace } = args;
    const helm = await Helm.open(args, context);
    const asked = args.release_state?.length ? args.release_state : ['deployed', 'failed'];
    const states = asked.includes('all') ? RELEASE_STATES.filter((state) => state !== 'superseded') : asked;
    const status = await findRelease(helm, { name, namespace, states, allValues: args.get_all_values });
    if (!status) return {};
    for (const part of ['manifest', 'hooks', 'notes']) {
      const { stdout } = await helm.read({ action: `get ${part}`, flags: { namespace }, operands: [name] });
      status.set(part, part === 'notes' ? stdout : parseYamlDocuments(stdout).filter((document) => document !== null));
    }
    return { result: { status } };
  },
});
