import { UserError } from '../errors.ts';
import type { Block, RoleSteps, Step, Task } from '../playbook/model.ts';
import type { TaskInfo } from './events.ts';
import { groupInclusions, type Included, type IncludeGroup, loadInclusion } from './includes.ts';
import { conclude } from './item.ts';
import { runMeta } from './meta.ts';
import { failureOf } from './outcome.ts';
import type { PlayBatch } from './play-batch.ts';
import { recordResult, reportResult } from './results.ts';
import { maskFailure } from './secrecy/outcomes.ts';
import type { TaskSelector } from './selection.ts';
import { runTask, type TaskPlace } from './task.ts';
import type { BlockSection } from './task-journal.ts';

const TOP_LEVEL: TaskPlace = { rescuable: false, rescuing: false, inHandler: false, blocks: [] };

/** Takes a set of hosts through a play's steps, all ending each task before any starts the next. */
export class Flow {
  constructor(
    private readonly batch: PlayBatch,
    private readonly selector: TaskSelector,
  ) {}

  play(hosts: readonly string[]): Promise<void> {
    const { options, run } = this.batch;
    const walk = this.sections(hosts);
    if (options.strategy !== 'linear') run.setup.journal?.follow(walk);
    return walk;
  }

  private async sections(hosts: readonly string[]): Promise<void> {
    const { play, options } = this.batch;
    const entering = this.active(hosts);
    await this.gatherFacts(entering);
    for (const section of play.sections) {
      await this.steps(section, entering, TOP_LEVEL);
      const flush = (): Promise<void> => this.flushHandlers(entering, TOP_LEVEL);
      await (options.forceHandlers ? this.batch.roster.despiteFailure(entering, flush) : flush());
    }
  }

  private active(hosts: readonly string[]): string[] {
    return this.batch.run.isStopping ? [] : hosts.filter((host) => this.batch.roster.isActive(host));
  }

  private async gatherFacts(hosts: readonly string[]): Promise<void> {
    const { run, play, options } = this.batch;
    const { gathering } = run.settings;
    if (!(options.gatherFacts ?? gathering !== 'explicit') || !this.selector.hasTags(play.gatherFacts)) return;
    await run.variables.loadFacts(hosts);
    // The cache has what a resumed run gathered, but may have been refreshed since.
    const isCached = (host: string): boolean =>
      run.variables.hasGatheredFacts(host) && !run.setup.journal?.recallsNext(play.gatherFacts, host);
    const wanting = hosts.filter((host) => gathering !== 'smart' || !isCached(host));
    if (wanting.length > 0) await runTask(this.batch, play.gatherFacts, wanting, TOP_LEVEL);
  }

  private async steps(steps: readonly Step[], hosts: readonly string[], place: TaskPlace): Promise<void> {
    for (const step of steps) {
      const active = this.active(hosts);
      if (active.length === 0) return;
      if (step.kind === 'block') await this.block(step, active, place);
      else if (step.kind === 'role') await this.role(step, active, place);
      else if (place.inHandler || (await this.selector.selects(step))) await this.task(step, active, place);
    }
  }

  private async block(block: Block, hosts: readonly string[], place: TaskPlace): Promise<void> {
    const { roster } = this.batch;
    const hasRescue = block.rescue.length > 0;
    if (!hasRescue && block.always.length === 0) return this.steps(block.tasks, hosts, place);
    const pass = {};
    const within = (section: BlockSection): TaskPlace => ({ ...place, blocks: [...place.blocks, { pass, section }] });
    await this.steps(block.tasks, hosts, { ...within('block'), rescuable: hasRescue || place.rescuable });
    if (hasRescue) await this.batch.run.setup.audit?.passedRescue?.(this.batch, block, this.active(hosts));
    if (hasRescue) await this.steps(block.rescue, roster.rescue(hosts), { ...within('rescue'), rescuing: true });
    if (block.always.length > 0)
      await roster.despiteFailure(hosts, () => this.steps(block.always, hosts, within('always')));
  }

  private async role(
    { use, dependencies, tasks }: RoleSteps,
    hosts: readonly string[],
    place: TaskPlace,
  ): Promise<void> {
    const { batch } = this;
    await this.steps(dependencies, hosts, place);
    const due = hosts.filter((host) => use.allowsDuplicates || !batch.hasFinished(use, host));
    await this.steps(tasks, due, place);
    batch.roster.goOnAfterRole(due, use);
    for (const host of this.active(due)) batch.finishRole(use, host);
  }

  private async task(task: Task, hosts: readonly string[], place: TaskPlace): Promise<void> {
    if (task.control === 'meta')
      return runMeta(this.batch, task, hosts, place, (due) => this.flushHandlers(due, place));
    const { info, outcomes } = await runTask(this.batch, task, hosts, place);
    if (!task.control) return;
    const loaded: [IncludeGroup, Included][] = [];
    for (const group of groupInclusions(outcomes)) {
      const included = await this.load(task, info, group, place);
      if (included) loaded.push([group, included]);
    }
    for (const [group, { steps }] of loaded) await this.steps(steps, [...group.hosts], place);
  }

  private async load(task: Task, info: TaskInfo, group: IncludeGroup, place: TaskPlace): Promise<Included | undefined> {
    const { batch } = this;
    const hosts = this.active([...group.hosts]);
    if (hosts.length === 0) return undefined;
    try {
      const included = await loadInclusion(batch, task, group.inclusion);
      batch.run.events.emit({ type: 'included', source: included.source, hosts, label: group.inclusion.label });
      for (const host of hosts) batch.run.events.count(host, 'ok');
      return included;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const failure = maskFailure(failureOf(error, task.position), [group.inclusion.args], batch.run.setup.secrets);
      for (const host of hosts) {
        const hostTask = { batch, task, info, host };
        const { noLog } = await conclude(
          failure,
          hostTask,
          await batch.run.variables.forTask(batch, task.inherited, host),
        );
        const circumstances = { ...place, sharedWith: [host], countsAsFailed: true };
        await reportResult(hostTask, { ...failure, noLog }, circumstances);
        await recordResult(hostTask, { ...failure, noLog }, circumstances);
      }
      return undefined;
    }
  }

  private async flushHandlers(hosts: readonly string[], place: TaskPlace): Promise<void> {
    const { handlers } = this.batch;
    if (place.inHandler) throw new UserError('flush_handlers cannot be used in a handler.');
    const notified = hosts.filter((host) => handlers.isNotified(host));
    const tell = () => this.batch.run.details?.tellNotified(this.batch, this.active(notified));
    await tell();
    for (const handler of notified.length > 0 ? handlers.all : []) {
      const due = await handlers.takeDue(handler, this.active(notified));
      const answers = async (name: string): Promise<boolean> => (await handlers.matching(name)).includes(handler);
      if (due.length === 0) continue;
      await this.task(handler, due, { ...place, inHandler: true, turn: { handler, answers } });
      await tell();
    }
  }
}
