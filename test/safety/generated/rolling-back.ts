// (b) After a rollback, each content from before the run or before the rollback is on its host or in the kept copies.
import { departures } from './comparing.ts';
import { reaches } from './draft.ts';
import { differingKeys, keptCopies, type Snapshot, snapshot, splitKey } from './hosts.ts';
import type { Kill, Step, Trial } from './trial.ts';

const NO_SUCH_RUN = 1;
const STOPPED = 2;
/** Logging in and reading the records take about this many writes. */
const WRITES_BEFORE_UNDOING = 32;
const WRITES_PER_STEP = 4;

function files(state: Snapshot): { key: string; host: string; content: string }[] {
  return [...state].flatMap(([key, { kind, content }]) =>
    kind === 'file' ? [{ key, host: splitKey(key)[0], content }] : [],
  );
}

/** Commands and hands add to the end of a file in place, so a content lives on as the start of a longer one. */
function checkNothingLost(trial: Trial, earlier: Record<string, Snapshot>, { command, state }: Step): void {
  const left = [...files(state), ...files(keptCopies(trial.hosts))];
  for (const [when, before] of Object.entries(earlier)) {
    for (const { key, host, content } of files(before)) {
      if (left.some((file) => file.host === host && file.content.startsWith(content))) continue;
      trial.violate('b', `${JSON.stringify(content)}, which ${key} held ${when}, is nowhere after ${command}`);
    }
  }
}

/** Rolls back what was last played from `start`: plainly or by force, and sometimes killed first. */
export async function rollBack(trial: Trial, start: Snapshot, flags: string[]): Promise<void> {
  const random = trial.random('rollback');
  const played = snapshot(trial.hosts);
  const changed = differingKeys(start, played);
  const edited = random.chance(0.2) && trial.editByHand(random, changed);
  const before = snapshot(trial.hosts);
  const attempt = async (force: boolean, kill?: Kill) => {
    const step = await trial.deployctl(['rollback', '--yes', ...flags, ...(force ? ['--force'] : [])], kill);
    checkNothingLost(trial, { 'before the run': start, 'before the rollback': before }, step);
    return step;
  };
  const hasUndone = ({ state }: Step) => differingKeys(before, state).length > 0;

  let force = random.chance(0.4);
  const afterWrites = WRITES_BEFORE_UNDOING * trial.hosts.length + random.between(0, WRITES_PER_STEP * changed.length);
  let last = await attempt(force, random.chance(0.3) ? { afterWrites, signal: 'SIGKILL' } : undefined);
  if (last.wasKilled) {
    if (hasUndone(last)) trial.saw('(b) rollback killed part way');
    last = await attempt(force);
  }
  if (last.exitCode === STOPPED && !force) {
    trial.saw('(b) rollback stopped');
    force = random.chance(0.5);
    if (force) last = await attempt(force);
  }
  if (hasUndone(last)) trial.saw(force ? '(b) rolled back by force' : '(b) rolled back');

  const isExcused = last.exitCode === NO_SUCH_RUN || (last.exitCode === STOPPED && !force);
  if (last.exitCode !== 0 && !isExcused) trial.violate('b', `${last.command} ended with exit code ${last.exitCode}`);
  if (edited || last.exitCode === STOPPED) return;
  const commands = [...trial.play.footprints.values()].filter(({ isCommand }) => isCommand);
  const undoable = (state: Snapshot) =>
    new Map([...state].filter(([key]) => !commands.some((command) => reaches(command, key))));
  for (const departure of departures(undoable(start), undoable(last.state)))
    trial.violate('b', `after a whole rollback, ${departure}`);
  if (differingKeys(undoable(start), undoable(before)).length > 0)
    trial.saw('(b) restored all that no command reached');
}
