import type { Run } from '../engine/run.ts';
import { WHOLE_RUN } from '../engine/statistics.ts';
import { asDict } from '../values/callable.ts';
import { equal } from '../values/compare.ts';
import type { Dict } from '../values/value.ts';

/**
 * What ansible-runner is told of `set_stats`. AWX gives that to a workflow's next job as extra variables, where a mask
 * would be taken for the password.
 */
export function runnerArtifacts({ variables, settings, setup }: Run, masked: Dict): { stats: Dict; warning?: string } {
  const [exact, shown] = [variables.statistics.gathered.get(WHOLE_RUN), asDict(masked.get(WHOLE_RUN) ?? new Map())];
  const handed: Dict = new Map(
    [...(exact ?? [])].filter(
      ([name, value]) => settings.secretArtifacts || (shown.has(name) && equal(shown.get(name) ?? null, value)),
    ),
  );
  const withheld = [...(exact?.keys() ?? [])].filter((name) => !handed.has(name)).join(', ');
  const warning = `These values of set_stats hold secrets, and are left out of the job's artifacts: ${withheld}. To hand them on in the clear, set 'secret_artifacts = true' under [deployctl].`;
  return {
    stats: exact ? new Map(masked).set(WHOLE_RUN, handed) : masked,
    warning: withheld ? setup.secrets.maskText(warning, false) : undefined,
  };
}
