import pLimit from 'p-limit';
import { UserError } from '../errors.ts';
import type { Play, Playbook } from '../playbook/model.ts';
import { warnOfEndedRun } from './differences.ts';
import { EXIT } from './exit-codes.ts';
import { Flow } from './flow.ts';
import { PlayBatch } from './play-batch.ts';
import { hostPatterns, playHosts, playOptions, serialBatches } from './play-options.ts';
import { allEnded } from './promises.ts';
import { withPrompts } from './prompts.ts';
import { Roster } from './roster.ts';
import type { Run } from './run.ts';
import { TaskSelector } from './selection.ts';
import type { RunSetup } from './setup.ts';

function runBatch(batch: PlayBatch, selector: TaskSelector): Promise<void> {
  const { hosts, options, roster, run } = batch;
  const flow = new Flow(batch, selector);
  return roster.duringBatch(hosts, async () => {
    // Under `free` the forks limit each task; under `host_pinned` a host keeps its fork to the end of the play.
    const limit = pLimit(options.strategy === 'free' ? Number.POSITIVE_INFINITY : run.forks);
    if (options.strategy === 'linear') await flow.play(hosts);
    else await allEnded(hosts.map((host) => limit(() => flow.play([host]))));
    await flow.catchUp();
  });
}

/** Why a run does not go on to the next play. */
type Halt = 'stopped' | 'max_fail_percentage';

async function runPlay(
  run: Run,
  written: Play,
  roster: Roster,
  selector: TaskSelector,
  isLast: boolean,
): Promise<Halt | undefined> {
  const play = await withPrompts(run, written);
  const options = await playOptions(run, play);
  const hosts = await playHosts(run, play);
  const patterns = await hostPatterns(run, play);
  const matchedNow = (): readonly string[] => run.setup.limit.apply(run.setup.inventory.match(patterns));
  const matched = matchedNow();
  const isLost = (host: string): boolean => roster.isLost(host);
  const start = {
    type: 'play-start',
    name: options.name,
    strategy: options.strategy,
  } as const;
  if (hosts.length === 0) {
    await run.details?.describePlay(new PlayBatch(run, play, options, hosts));
    run.events.emit({ ...start, hosts });
    await run.setup.audit?.foundNoHosts?.(run, play);
  }
  const batches = await serialBatches(run, play, hosts);
  for (const members of batches) {
    const batch = new PlayBatch(run, play, options, members, matched, roster);
    // An earlier batch may have added hosts that the play matches.
    batch.namedHosts = matchedNow();
    await run.details?.describePlay(batch);
    run.events.emit({ ...start, hosts: members });
    await runBatch(batch, selector);
    if (run.isStopping) return 'stopped';
    const { endings } = batch;
    const lostBefore = batch.lostBefore.size > 0;
    const allLost = members.every(isLost);
    if (endings.has('max_fail_percentage') || (allLost && endings.has('fatal'))) {
      const hasMore = !isLast || members !== batches.at(-1);
      if (hasMore && !endings.has('max_fail_percentage') && (lostBefore || endings.has('unreachable')))
        warnOfEndedRun(batch);
      // Later versions of Ansible say nothing after `any_errors_fatal`.
      if (endings.has('max_fail_percentage') || run.templates.classic) run.events.emit({ type: 'no-hosts-left' });
      // Ansible tells its callbacks of this one twice.
      if (endings.has('max_fail_percentage')) run.details?.emit({ type: 'no-hosts-left' });
      return endings.has('max_fail_percentage') ? 'max_fail_percentage' : 'stopped';
    }
    if (allLost && !lostBefore) return 'stopped';
    if (endings.has('end_play')) break;
  }
  return undefined;
}

/** An abort also ends what is rendered between tasks, which is then no mistake of the user's. */
async function unlessAborted({ abort }: RunSetup, play: () => Promise<void>): Promise<void> {
  try {
    await play();
  } catch (error) {
    if (!(abort?.aborted && (error instanceof UserError || error === abort.reason))) throw error;
  }
}

/** Plays one play on these hosts, whatever it and `--limit` name, and leaves the connections open. */
export function playOn(run: Run, play: Play, hosts: readonly string[], roster: Roster): Promise<void> {
  return unlessAborted(run.setup, async () => {
    const options = await playOptions(run, play);
    run.events.emit({ type: 'play-start', name: options.name, hosts });
    await runBatch(new PlayBatch(run, play, options, hosts, hosts, roster), new TaskSelector(run.setup));
  });
}

function exitCodeOf(run: Run, roster: Roster, halt: Halt | undefined): number {
  if (run.isStopping) return EXIT.interrupted;
  if (halt === 'max_fail_percentage') return EXIT.failed;
  if (roster.unreachableHosts.size > 0) return EXIT.unreachable;
  return roster.anyFailed ? EXIT.failed : EXIT.ok;
}

/** Plays the playbooks in order, and returns the exit code. */
export async function runPlaybooks(run: Run, playbooks: readonly Playbook[]): Promise<number> {
  const selector = new TaskSelector(run.setup);
  const roster = new Roster();
  let halt: Halt | undefined;
  await unlessAborted(run.setup, async () => {
    for (const [index, { plays }] of playbooks.entries()) {
      if (index > 0) run.events.endPlaybook();
      for (const play of plays) {
        halt = await runPlay(run, play, roster, selector, play === plays.at(-1));
        if (halt) return;
      }
      // As in Ansible, the other hosts finish a playbook in which one is lost, and begin no further one.
      if (exitCodeOf(run, roster, halt) !== EXIT.ok) return;
    }
  }).finally(() => run.close());
  const exitCode = exitCodeOf(run, roster, halt);
  if (selector.isWaiting && exitCode === EXIT.ok) {
    throw new UserError(`No task matches --start-at-task '${run.setup.startAtTask}'.`, {
      hint: 'See the names with --list-tasks. A task inside include_tasks or include_role cannot be started at.',
    });
  }
  run.setup.audit?.finish?.(run);
  run.events.end(exitCode, run.isStopping, run.variables.statistics.gathered);
  return exitCode;
}
