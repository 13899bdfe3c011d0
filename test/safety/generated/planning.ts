// (c) A plan changes nothing. Nor does a run after "No drift", and `run --plan` changes only what the plan held.
import { departures } from './comparing.ts';
import { reaches } from './draft.ts';
import { describeEntry, type Snapshot, writtenKeys } from './hosts.ts';
import type { Step, Trial } from './trial.ts';

const SAVED = 'saved.plan';
const STOPPED = 2;
const DRIFT = 10;

/** The tasks that a plan names, whether as changes or as undecided. */
function namedTasks(trial: Trial, plan: Step) {
  return [...trial.play.footprints].flatMap(([name, footprint]) => (plan.stdout.includes(name) ? [footprint] : []));
}

async function runWithoutDrift(trial: Trial, flags: string[]): Promise<void> {
  trial.saw('(c) said "No drift"');
  const { before, state, recap } = await trial.deployctl(['run', 'site.yml', ...flags]);
  for (const key of writtenKeys(before, state)) trial.violate('c', `the run after "No drift" changed ${key}`);
  if (Object.values(recap).some(({ changed }) => changed > 0))
    trial.violate('c', 'the run after "No drift" reported a change');
}

/** `foreseen` is the state in which an ordinary run would end, if that is known. */
async function runSavedPlan(trial: Trial, plan: Step, flags: string[], foreseen?: Snapshot): Promise<void> {
  const random = trial.random('saved plan');
  const edited = random.chance(0.4) ? trial.editByHand(random, [...plan.state.keys()]) : undefined;
  const { before, state, exitCode } = await trial.deployctl(['run', 'site.yml', '--plan', SAVED, ...flags]);
  const [written, named] = [writtenKeys(before, state), namedTasks(trial, plan)];
  for (const key of written.filter((key) => !named.some((task) => reaches(task, key)))) {
    trial.violate('c', `run --plan changed ${key}, which no task that the plan named is about`);
  }
  if (edited && !named.some((task) => task.isCommand && reaches(task, edited))) {
    const [was, is] = [before, state].map((files) => describeEntry(files.get(edited)));
    if (is !== was) trial.violate('c', `run --plan changed ${edited}, which had been edited since the plan, to ${is}`);
  }
  if (exitCode === STOPPED && edited) return trial.saw('(c) stopped a saved plan after an edit');
  if (exitCode !== 0) return trial.violate('c', `run --plan ended with exit code ${exitCode}`);
  if (written.length > 0) trial.saw('(c) carried out a saved plan');
  if (!foreseen || edited) return;
  for (const departure of departures(foreseen, state)) trial.violate('c', `after run --plan, ${departure}`);
}

/** Plans from the state that the unbroken run left, perhaps edited, or from the starting state. */
export async function planAndRun(trial: Trial, unbroken: Step, flags: string[]): Promise<void> {
  const random = trial.random('plan');
  const isFromStart = random.chance(trial.play.converges ? 0.2 : 0.6);
  if (isFromStart) trial.resetHosts();
  else if (random.chance(0.2)) trial.editByHand(random, [...unbroken.state.keys()]);
  // Its digests are slow on purpose, so a saved plan costs as much as all the rest of a trial.
  const saves = random.chance(0.25);
  const plan = await trial.deployctl(['plan', 'site.yml', ...(saves ? ['--save', SAVED] : []), ...flags]);
  for (const key of writtenKeys(plan.before, plan.state)) trial.violate('c', `the plan changed ${key}`);
  const isComplete = plan.exitCode === 0 || plan.exitCode === DRIFT;
  if (/No drift|"verdict": ?"no-drift"/.test(plan.stdout)) return runWithoutDrift(trial, flags);
  trial.saw(isComplete ? '(c) said drift or undecided' : '(c) plan incomplete');
  if (isComplete && saves) await runSavedPlan(trial, plan, flags, isFromStart ? unbroken.state : undefined);
}
