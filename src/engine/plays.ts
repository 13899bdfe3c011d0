import pLimit from 'p-limit';
import { UserError } from '../errors.ts';
import type { Play, Playbook } from '../playbook/model.ts';
import { Batch } from './batch.ts';
import { EXIT } from './exit-codes.ts';
import { Flow } from './flow.ts';
import { matchedHosts, playHosts, playOptions, serialBatches } from './play-options.ts';
import { withPrompts } from './prompts.ts';
import type { Run } from './run.ts';
import { TaskSelector } from './selection.ts';
import { allEnded } from './task.ts';

async function runBatch(batch: Batch, selector: TaskSelector): Promise<void> {
  const flow = new Flow(batch, selector);
  if (batch.options.strategy === 'linear') await flow.play(batch.hosts);
  else {
    // Under `free` the forks limit each task; under `host_pinned` a host keeps its fork to the end of the play.
    const limit = pLimit(batch.options.strategy === 'free' ? Number.POSITIVE_INFINITY : batch.run.forks);
    await allEnded(batch.hosts.map((host) => limit(() => flow.play([host]))));
  }
  for (const host of batch.halted) batch.run.failed.add(host);
}

/** Returns whether the run goes on to the next play. */
async function runPlay(run: Run, written: Play, selector: TaskSelector): Promise<boolean> {
  const play = await withPrompts(run, written);
  const options = await playOptions(run, play);
  const hosts = await playHosts(run, play);
  const matched = await matchedHosts(run, play);
  const isLost = (host: string): boolean => run.failed.has(host) || run.unreachable.has(host);
  if (hosts.length === 0) run.emit({ type: 'play-start', name: options.name, hosts });
  for (const members of await serialBatches(run, play, hosts)) {
    run.emit({ type: 'play-start', name: options.name, hosts: members });
    const lostBefore = members.some(isLost);
    const batch = new Batch(run, play, options, matched, members);
    await runBatch(batch, selector);
    if (run.isStopping) return false;
    if (batch.endsRun || (members.every(isLost) && (!lostBefore || batch.wasFatal))) {
      if (batch.endsRun || batch.wasFatal) run.emit({ type: 'no-hosts-left' });
      return false;
    }
    if (batch.endsPlay) break;
  }
  return true;
}

/** Plays one play on these hosts, whatever it and `--limit` name, and leaves the connections open. */
export async function playOn(run: Run, play: Play, hosts: readonly string[]): Promise<void> {
  const options = await playOptions(run, play);
  run.emit({ type: 'play-start', name: options.name, hosts });
  await runBatch(new Batch(run, play, options, hosts, hosts), new TaskSelector(run));
}

function exitCodeOf(run: Run): number {
  if (run.isStopping) return EXIT.interrupted;
  if (run.unreachable.size > 0) return EXIT.unreachable;
  return run.failed.size > 0 ? EXIT.failed : EXIT.ok;
}

/** Plays the playbooks in order, and returns the exit code. */
export async function runPlaybooks(run: Run, playbooks: readonly Playbook[]): Promise<number> {
  const selector = new TaskSelector(run);
  try {
    for (const play of playbooks.flatMap((playbook) => playbook.plays)) {
      if (!(await runPlay(run, play, selector))) break;
    }
  } finally {
    if (!run.setup.abort?.aborted) await run.modules.close();
    await run.connections.closeAll();
  }
  const exitCode = exitCodeOf(run);
  if (selector.isWaiting && exitCode === EXIT.ok) {
    throw new UserError(`No task matches --start-at-task '${run.setup.startAtTask}'.`, {
      hint: 'See the names with --list-tasks. A task inside include_tasks or include_role cannot be started at.',
    });
  }
  run.emit({ type: 'run-end', recap: run.recap.sorted(), exitCode, interrupted: run.isStopping });
  return exitCode;
}
