import { dumpJson } from '../../../formats/json.ts';
import { parseYamlDocuments } from '../../../formats/yaml-load.ts';
import type { Observer } from '../../../host/contract.ts';
import { dictAt } from '../../../kube/fields.ts';
import { mergeDicts } from '../../../values/merge.ts';
import type { Dict, Value } from '../../../values/value.ts';
import type { Arguments, Plan } from '../../contract.ts';
import { readHostText } from '../definitions.ts';
import { checkSuboptions } from '../suboptions.ts';
import type { Helm } from './helm-program.ts';
import { type Assignment, assign, parseAssignments } from './set-values.ts';

/** What `helm` and `helm_template` share. */
export const CHART_PARAMETERS = {
  chart_ref: { type: 'path', description: 'A chart as `repository/name`, a URL, or a folder or archive on the host.' },
  chart_repo_url: { type: 'str', description: 'The repository that has the chart.' },
  chart_version: { type: 'str', description: "The chart's version. Default: the latest." },
  plain_http: { type: 'bool', default: false, description: 'Reach an OCI registry without TLS.' },
  update_repo_cache: {
    type: 'bool',
    default: false,
    description: 'Run `helm repo update` first, except in check mode.',
  },
  dependency_update: {
    type: 'bool',
    default: false,
    aliases: ['dep_up'],
    description: "Fetch the chart's dependencies.",
  },
  disable_hook: { type: 'bool', default: false, description: "Leave out the chart's hooks." },
  values_files: { type: 'list', elements: 'str', default: [], description: 'Files of values on the host, or URLs.' },
  release_values: { type: 'dict', aliases: ['values'], description: 'Values, laid over those of the files.' },
  set_values: {
    type: 'list',
    elements: 'dict',
    description: 'Each a `value` in the syntax of `--set`, and a `value_type`: `raw`, `string`, `json` or `file`.',
  },
} as const;

/** In the order that helm applies them. */
const SET_TYPES = ['json', 'raw', 'string', 'file'] as const;
const SET_VALUE = {
  value: { type: 'str', required: true, description: 'key=value' },
  value_type: { type: 'str', default: 'raw', choices: SET_TYPES, description: 'How the value is read.' },
} as const;

export interface ChartValues {
  /** All of the task's values, as helm will merge them. */
  readonly merged: Dict;
  /** Those of the files, or without any the inline ones. */
  readonly comparedByAnsible: Dict;
  /** For `--values`. The last is helm's standard input. */
  readonly files: readonly string[];
  readonly stdin: string;
}

export function mergeValues(layers: readonly Value[]): Dict {
  return layers.reduce<Dict>((all, layer) => mergeDicts(all, dictAt(layer), { recursive: true }), new Map());
}

async function readAssignments(host: Observer, entries: readonly Dict[]): Promise<Assignment[]> {
  const settings = entries.map((entry) => checkSuboptions('set_values', SET_VALUE, entry));
  const assignments: Assignment[] = [];
  for (const type of SET_TYPES) {
    const texts = settings.filter((setting) => setting.value_type === type).map((setting) => setting.value);
    for (const { path, value } of texts.flatMap((text) => parseAssignments(text, type))) {
      assignments.push({ path, value: type === 'file' ? await readHostText(host, String(value)) : value });
    }
  }
  return assignments;
}

export async function gatherValues(host: Observer, args: Arguments<typeof CHART_PARAMETERS>): Promise<ChartValues> {
  const texts = await Promise.all(args.values_files.map((file) => readHostText(host, file)));
  const inline = args.release_values ?? new Map();
  const assignments = await readAssignments(host, args.set_values ?? []);
  const fromFiles = mergeValues(texts.flatMap(parseYamlDocuments));
  const merged = assignments.reduce(assign, mergeValues([fromFiles, inline]));
  // An assignment may reach into a list from a file, so whatever it touches is sent whole.
  const touched = [...merged].filter(([key]) => assignments.some(({ path }) => path[0] === key));
  const stdin = dumpJson(new Map([...inline, ...touched]), { ensureAscii: false });
  return {
    merged,
    comparedByAnsible: texts.length > 0 ? fromFiles : inline,
    files: [...args.values_files, '-'],
    stdin,
  };
}

/** What a chart's name stands for is known only after the update, which by itself does not count as a change. */
export function afterRepositoryUpdate(
  helm: Helm,
  wanted: boolean,
  planRest: () => Promise<Plan>,
): Plan | Promise<Plan> {
  return wanted ? helm.plan({ summary: 'update the chart repositories', action: 'repo update' }, planRest) : planRest();
}
