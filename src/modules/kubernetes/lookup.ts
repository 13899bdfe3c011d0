import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { UserError } from '../../errors.ts';
import { listAt, textAt } from '../../kube/fields.ts';
import { packageRoot } from '../../package-root.ts';
import type { Lookup, PluginSource } from '../../template/contract.ts';
import { dumpJson, parseJson } from '../../values/json.ts';

const MAX_ANSWER_BYTES = 256 * 1024 * 1024;

/** Templates are evaluated synchronously and the API client is not, so each lookup is a program of its own. */
const lookUpObjects: Lookup = (terms, named, { environment }) => {
  if (terms.length > 0) {
    throw new UserError('The k8s lookup takes only named options.', { hint: "Write kind='Pod', and so on." });
  }
  const worker = spawnSync(process.execPath, [join(packageRoot, 'dist', 'k8s-lookup.worker.js')], {
    input: dumpJson(named),
    encoding: 'utf8',
    maxBuffer: MAX_ANSWER_BYTES,
  });
  if (worker.status !== 0) throw new UserError(`The k8s lookup failed: ${worker.error?.message ?? worker.stderr}`);
  const answer = parseJson(worker.stdout);
  for (const warning of listAt(answer, 'warnings')) environment.warn(String(warning));
  const error = textAt(answer, 'error');
  if (error) throw new UserError(error, { hint: textAt(answer, 'hint') });
  return listAt(answer, 'found');
};

export const kubernetesLookups: PluginSource = {
  lookup: (name) => (name === 'k8s' || name === 'kubernetes.core.k8s' ? lookUpObjects : undefined),
};
