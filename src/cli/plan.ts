import { warnOfUnreadVariables } from '../compat/cluster-variables.ts';
import { EXIT } from '../engine/exit-codes.ts';
import { runPlaybooks } from '../engine/plays.ts';
import { loadPlaybooks } from '../engine/preflight.ts';
import type { Secrets } from '../engine/secrets.ts';
import { jsonDocument } from '../report/json.ts';
import { PlanReport } from '../report/plan.ts';
import { formatWarning } from '../report/problems.ts';
import { standardScreen } from '../report/screen.ts';
import { openRun } from './open-run.ts';
import { jsonIndent, type OutputFlags, wantsJson } from './output-options.ts';
import { watchedPlay } from './play-output.ts';
import type { PlayFlags } from './run-options.ts';

export type PlanFlags = PlayFlags & OutputFlags;

export async function planCommand(names: readonly string[], flags: PlanFlags, secrets: Secrets): Promise<number> {
  const plan = new PlanReport();
  const wiring = watchedPlay(flags, secrets, (screen, { diffContext }) => {
    plan.diffContext = diffContext;
    return [plan, { hear: (event) => event.type === 'warning' && screen.printError(formatWarning(event), 'purple') }];
  });
  const run = await openRun({ ...flags, diff: true }, { ...wiring, playbook: names[0], mode: 'plan' });
  const playbooks = await loadPlaybooks(run, names);
  await warnOfUnreadVariables(run, playbooks);
  const ending = await runPlaybooks(run, playbooks);
  const exitCode = ending === EXIT.ok && plan.hasDrift ? EXIT.drift : ending;
  const screen = standardScreen(secrets, run.settings);
  screen.print(
    wantsJson(flags)
      ? jsonDocument({ type: 'plan', exitCode, ...plan.fields() }, jsonIndent(flags))
      : plan.format(screen.paint),
  );
  return exitCode;
}
