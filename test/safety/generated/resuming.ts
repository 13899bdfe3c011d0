// (a) A run that is broken off anywhere and resumed ends as the unbroken run does, or the resume is refused.
import { departures } from './comparing.ts';
import { differingKeys, type Snapshot, setOutage, writtenKeys } from './hosts.ts';
import type { Weighted } from './random.ts';
import type { Kill, Step, Trial } from './trial.ts';

const ERROR = 1;
const HOST_FAILED = 2;
const SIGNALS: Weighted<Kill['signal']> = [
  [6, 'SIGKILL'],
  [1, 'SIGTERM'],
  [1, 'SIGINT'],
  [2, 'lost link'],
];

function checkEnd(trial: Trial, right: Snapshot, { state }: Step, when: string): void {
  for (const departure of departures(right, state)) trial.violate('a', `${when}, ${departure}`);
}

/** Besides refusing, a resume may find that the run had not begun, or had ended. That must then be true. */
function checkError(trial: Trial, start: Snapshot, unbroken: Step, last: Step): void {
  for (const key of writtenKeys(last.before, last.state)) trial.violate('a', `the refused resume changed ${key}`);
  const isRefusal = /cannot be resumed/.test(last.output);
  trial.saw(isRefusal ? '(a) refused to resume' : '(a) killed before the start or after the end');
  if (/nothing to resume/.test(last.output)) checkEnd(trial, unbroken.state, last, 'with nothing to resume');
  else if (/no failed or interrupted run/.test(last.output)) checkEnd(trial, start, last, 'with no run to resume');
  else if (!isRefusal) trial.violate('a', 'the resume ended with an error that is no refusal');
}

/** From the starting state, breaks the run by an outage, a kill or both, and resumes it. Some resumes are killed too. */
export async function breakAndResume(trial: Trial, start: Snapshot, unbroken: Step, flags: string[]): Promise<void> {
  const random = trial.random('break');
  const { failsInOutage } = trial.play;
  const anyKill = (share: number): Kill => ({
    afterWrites: random.between(1, Math.ceil(unbroken.writes * share)),
    signal: random.weighted(SIGNALS),
  });
  const outage = failsInOutage ? random.pick([trial.hosts, trial.hosts.slice(0, 1), trial.hosts.slice(-1)]) : [];
  for (const host of outage) setOutage(host, true);
  if (failsInOutage) trial.note(`An outage of ${outage.map(({ name }) => name)} lasts for the next command`);
  const run = ['run', 'site.yml', ...flags];
  const broken = await trial.deployctl(run, !failsInOutage || random.chance(0.3) ? anyKill(1) : undefined);
  for (const host of outage) setOutage(host, false);
  // A run makes a few more or fewer writes than another, so the last of them may never come.
  if (broken.exitCode === 0) return checkEnd(trial, unbroken.state, broken, 'after a second unbroken run');

  const resume = (kill?: Kill) => trial.deployctl([...run, '--resume'], kill);
  let last = await resume(random.chance(0.2) ? anyKill(0.6) : undefined);
  if (last.wasKilled) last = await resume();
  // Killed on its way to failing, a run may first have to end as it would have.
  if (last.exitCode === HOST_FAILED && failsInOutage && broken.wasKilled) last = await resume();

  if (last.exitCode === ERROR) return checkError(trial, start, unbroken, last);
  if (last.exitCode !== 0) trial.violate('a', `the resume was not refused, but ended with exit code ${last.exitCode}`);
  checkEnd(trial, unbroken.state, last, 'after resuming');
  const wasUnfinished = differingKeys(broken.state, last.state).length > 0;
  if (wasUnfinished) trial.saw(broken.wasKilled ? '(a) resumed after a kill' : '(a) resumed after a failure');
}
