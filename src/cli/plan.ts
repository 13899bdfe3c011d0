import { warnOfUnreadVariables } from '../compat/cluster-variables.ts';
import { EXIT } from '../engine/exit-codes.ts';
import { runPlaybooks } from '../engine/plays.ts';
import { loadPlaybooks } from '../engine/preflight.ts';
import type { Secrets } from '../engine/secrets.ts';
import { Foresight } from '../plan/foresight.ts';
import { inventoryIdentity } from '../plan/identities.ts';
import { PlanRecorder } from '../plan/recorder.ts';
import { checkPlace, writePlan } from '../plan/saved-plan.ts';
import { jsonDocument } from '../report/json.ts';
import { PlanReport } from '../report/plan.ts';
import { formatWarning } from '../report/problems.ts';
import { standardScreen } from '../report/screen.ts';
import { openRun } from './open-run.ts';
import { jsonIndent, type OutputFlags, wantsJson } from './output-options.ts';
import { watchedPlay } from './play-output.ts';
import type { PlayFlags } from './run-options.ts';
import { selectionOf } from './run-plan.ts';

export interface PlanFlags extends PlayFlags, OutputFlags {
  readonly save?: string;
  readonly strict?: boolean;
}

function exitCodeOf({ verdict }: PlanReport, { strict }: PlanFlags): number {
  if (verdict === 'incomplete') return EXIT.error;
  if (verdict === 'drift') return EXIT.drift;
  return verdict === 'undecided' && strict ? EXIT.undecided : EXIT.ok;
}

export async function planCommand(names: readonly string[], flags: PlanFlags, secrets: Secrets): Promise<number> {
  if (flags.save !== undefined) await checkPlace(flags.save);
  const plan = new PlanReport();
  const recorder = flags.save === undefined ? undefined : new PlanRecorder(names);
  const audit = new Foresight((finding) => plan.note(finding), recorder);
  const wiring = watchedPlay(flags, secrets, (screen, { diffContext }) => {
    plan.diffContext = diffContext;
    return [plan, { hear: (event) => event.type === 'warning' && screen.printError(formatWarning(event), 'purple') }];
  });
  const run = await openRun({ ...flags, diff: true }, { ...wiring, playbook: names[0], mode: 'plan', audit });
  const playbooks = await loadPlaybooks(run, names);
  await warnOfUnreadVariables(run, playbooks);
  const inventory = recorder && (await inventoryIdentity(run.setup));
  const ending = await runPlaybooks(run, playbooks);
  plan.unmatched = audit.unmatched.map((pattern) => secrets.maskText(pattern));
  const exitCode = ending === EXIT.ok ? exitCodeOf(plan, flags) : ending;
  const saved = ending === EXIT.ok && plan.verdict !== 'incomplete' ? flags.save : undefined;
  if (recorder && inventory && saved !== undefined)
    await writePlan(saved, await recorder.finish(run.setup, selectionOf(flags), inventory));
  const screen = standardScreen(secrets, run.settings);
  screen.print(
    wantsJson(flags)
      ? jsonDocument({ type: 'plan', exitCode, ...plan.fields(), saved }, jsonIndent(flags))
      : plan.format(screen.paint),
  );
  if (saved !== undefined) screen.printError(`Saved. 'deployctl run --plan ${saved}' makes these changes.`, 'cyan');
  else if (recorder) screen.printError(`${flags.save} was not written, since the plan is incomplete.`, 'red');
  return exitCode;
}
