import { ParseError, UserError } from '../errors.ts';
import { type Block, firstRole, type RoleSteps, type Step, type Task } from '../playbook/model.ts';
import { lineage } from '../playbook/precedence.ts';
import { isBundledRole } from '../playbook/role-files.ts';
import { refuseNestedBlocks } from '../playbook/task-loader.ts';
import {
  warnIfAlwaysSkipped,
  warnOfEndedRole,
  warnOfEndInRescue,
  warnOfImportBelowLoop,
  warnOfOwnOrder,
  warnOfRepeatedRescue,
  warnOfRescuedInclude,
} from './differences.ts';
import type { TaskInfo } from './events.ts';
import { groupInclusions, type Included, loadInclusion } from './includes.ts';
import { conclude } from './item.ts';
import { runMeta } from './meta.ts';
import { failureOf, type Inclusion } from './outcome.ts';
import type { PlayBatch } from './play-batch.ts';
import { recordResult, reportResult } from './results.ts';
import { maskFailure } from './secrecy/outcomes.ts';
import type { TaskSelector } from './selection.ts';
import { type EndedTask, runTask, type TaskPlace } from './task.ts';
import type { BlockSection } from './task-journal.ts';

interface Place extends TaskPlace {
  /** The hosts that have played this role before. They run only the roles that it imports. */
  readonly repeating?: readonly string[];
  /** The steps of the innermost `rescue` around this place. */
  readonly rescue?: readonly Step[];
  /** Takes hosts through all that follows this place in the play. */
  rest(hosts: readonly string[]): Promise<void>;
}

type Stage = (hosts: readonly string[], place: Place) => Promise<void> | void;

const TOP_LEVEL: Place = {
  rescuable: false,
  rescuing: false,
  precedesAlways: false,
  inHandler: false,
  blocks: [],
  rest: async () => {},
};

/** Goes through the stages in order, and tells each what follows it. */
async function inOrder(stages: readonly Stage[], hosts: readonly string[], place: Place): Promise<void> {
  for (const [index, stage] of stages.entries()) {
    const rest = (late: readonly string[]): Promise<void> =>
      inOrder(stages.slice(index + 1), late, place).then(() => place.rest(late));
    await stage(hosts, { ...place, rest });
  }
}

/** Takes a set of hosts through a play's steps, all ending each task before any starts the next. */
export class Flow {
  /** Where each host became unreachable. */
  private readonly droppedAt = new Map<string, Place>();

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

  /** Lets the unreachable hosts that `clear_host_errors` has brought back go on from where they dropped out. */
  async catchUp(): Promise<void> {
    const { roster } = this.batch;
    for (let [first] = roster.behind; first !== undefined; [first] = roster.behind) {
      const place = this.droppedAt.get(first);
      const hosts = [...roster.behind].filter((host) => this.droppedAt.get(host) === place);
      roster.letCatchUp(hosts);
      await (place ? place.rest(hosts) : this.sections(hosts));
    }
  }

  private sections(hosts: readonly string[]): Promise<void> {
    const { play, options, roster, handlers } = this.batch;
    const flush: Stage = (entered, place) => {
      if (entered.some((host) => handlers.isNotified(host))) warnIfAlwaysSkipped(this.batch);
      const work = (): Promise<void> => this.flushHandlers(entered, place);
      return options.forceHandlers ? roster.despiteFailure(entered, work) : work();
    };
    // Forced handlers run at the end of the section in which a host fails, and of no later one.
    const sections = play.sections.map(
      (section): Stage =>
        (entered, place) =>
          inOrder([(each, here) => this.steps(section, each, here), flush], this.active(entered), place),
    );
    const stages: Stage[] = [(entered, place) => this.gatherFacts(entered, place), ...sections];
    return inOrder(stages, this.active(hosts), TOP_LEVEL);
  }

  private active(hosts: readonly string[]): string[] {
    return this.batch.run.isStopping ? [] : hosts.filter((host) => this.batch.roster.isActive(host));
  }

  private async gatherFacts(hosts: readonly string[], place: Place): Promise<void> {
    const { run, play, options } = this.batch;
    const { gathering } = run.settings;
    if (!(options.gatherFacts ?? gathering !== 'explicit') || !this.selector.hasTags(play.gatherFacts)) return;
    await run.variables.loadFacts(hosts);
    // The cache has what a resumed run gathered, but may have been refreshed since.
    const isCached = (host: string): boolean =>
      run.variables.hasGatheredFacts(host) && !run.setup.journal?.recallsNext(play.gatherFacts, host);
    const wanting = hosts.filter((host) => gathering !== 'smart' || !isCached(host));
    if (wanting.length > 0) await this.run(play.gatherFacts, wanting, place);
  }

  private steps(steps: readonly Step[], hosts: readonly string[], place: Place): Promise<void> {
    const stages = steps.map(
      (step): Stage =>
        (entered, here) => {
          warnOfEndedRole(this.batch, step, entered);
          return this.step(step, this.active(entered), here);
        },
    );
    return inOrder(stages, hosts, place);
  }

  private async step(step: Step, hosts: readonly string[], place: Place): Promise<void> {
    if (hosts.length === 0) return;
    if (step.kind === 'block') await this.block(step, hosts, place);
    else if (step.kind === 'role') await this.role(step, hosts, place);
    else {
      const { repeating } = place;
      const due = repeating?.length ? hosts.filter((host) => !repeating.includes(host)) : hosts;
      if (due.length > 0 && (place.inHandler || (await this.selector.selects(step)))) await this.task(step, due, place);
    }
  }

  private block(block: Block, hosts: readonly string[], place: Place): Promise<void> {
    const { roster, run } = this.batch;
    // A `rescue` that the tags leave empty takes up no failure.
    const hasRescue = place.inHandler ? block.rescue.length > 0 : this.selector.leavesAny(block.rescue);
    if (!hasRescue && block.always.length === 0) return this.steps(block.tasks, hosts, place);
    const pass = {};
    const within = (here: Place, section: BlockSection): Place => ({
      ...here,
      blocks: [...here.blocks, { pass, section }],
      precedesAlways: here.precedesAlways || (section !== 'always' && block.always.length > 0),
    });
    const tasks: Stage = (entered, here) =>
      this.steps(block.tasks, entered, { ...within(here, 'block'), rescuable: hasRescue || here.rescuable });
    const rescue: Stage = async (entered, here) => {
      if (!hasRescue) return;
      await run.setup.audit?.passedRescue?.(this.batch, block, this.active(entered));
      const rescued = roster.rescue(entered);
      if (rescued.some((host) => here.repeating?.includes(host))) warnOfRepeatedRescue(this.batch);
      await this.steps(block.rescue, rescued, {
        ...within(here, 'rescue'),
        rescuing: true,
        rescue: block.rescue,
        repeating: [],
      });
    };
    const always: Stage = async (entered, here) => {
      if (block.always.length === 0) return;
      await roster.despiteFailure(entered, () => this.steps(block.always, entered, within(here, 'always')));
      roster.goOnIfCleared(entered);
    };
    return inOrder([tasks, rescue, always], hosts, place);
  }

  private role({ use, dependencies, tasks }: RoleSteps, hosts: readonly string[], place: Place): Promise<void> {
    const { batch } = this;
    const finish: Stage = (due) => {
      const leaving = new Set(due.filter((host) => batch.roster.isLeavingRole(host)));
      batch.roster.goOnAfterRole(due, use);
      for (const host of this.active(due)) batch.finishRole(use, host, leaving.has(host));
    };
    const own: Stage = (entered, here) => {
      const isDone = (host: string): boolean => !use.allowsDuplicates && batch.hasFinished(use, host);
      const done = entered.filter(isDone);
      if (done.length > 0) warnIfAlwaysSkipped(batch);
      // `end_role` is not played again, and still has to guard the imports after it.
      const repeating =
        done.length > 0 && tasks.some(firstRole) ? done.filter((host) => !batch.hasEnded(use, host)) : [];
      const due = entered.filter((host) => !isDone(host) || repeating.includes(host));
      const stages: Stage[] = [(each, inside) => this.steps(tasks, each, inside), finish];
      return inOrder(stages, due, { ...here, repeating });
    };
    return inOrder([(entered, here) => this.steps(dependencies, entered, here), own], hosts, place);
  }

  private async run(task: Task, hosts: readonly string[], place: Place): Promise<EndedTask> {
    const ran = await runTask(this.batch, task, hosts, place);
    for (const [host, { status }] of ran.outcomes) if (status === 'unreachable') this.droppedAt.set(host, place);
    return ran;
  }

  private async task(task: Task, hosts: readonly string[], place: Place): Promise<void> {
    if (task.control === 'meta') {
      await runMeta(this.batch, task, hosts, place, (due) => this.flushHandlers(due, place));
      if (place.rescue?.includes(task) === false) warnOfEndInRescue(this.batch, task, hosts);
      return;
    }
    const { info, outcomes, spreadFailure } = await this.run(task, hosts, place);
    if (!task.control) return;
    const including = this.active(hosts);
    const stages: Stage[] = [];
    for (const group of groupInclusions(outcomes, () => warnOfOwnOrder(this.batch, task))) {
      const among = (entered: readonly string[]): string[] => entered.filter((host) => group.hosts.has(host));
      const included = await this.load(task, info, group.inclusion, among(including), place);
      if (included) stages.push((entered, here) => this.steps(included.steps, among(entered), here));
    }
    if (this.active(including).length < including.length) spreadFailure();
    await inOrder(stages, hosts, place);
  }

  private async load(
    task: Task,
    info: TaskInfo,
    inclusion: Inclusion,
    hosts: readonly string[],
    place: TaskPlace,
  ): Promise<Included | undefined> {
    const { batch } = this;
    if (hosts.length === 0) return undefined;
    try {
      const included = await loadInclusion(batch, task, inclusion);
      if (place.inHandler) refuseNestedBlocks(included.steps);
      if (included.importsTasks) await warnOfImportBelowLoop(batch, task, inclusion);
      batch.run.events.emit({ type: 'included', source: included.source, hosts, label: inclusion.label });
      for (const host of hosts) batch.run.events.count(host, 'ok');
      return included;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const failure = maskFailure(failureOf(error, task.position), [inclusion.args], batch.run.setup.secrets);
      // As in Ansible, content that cannot be understood ends the run, and no `rescue` hides it. The bundled roles
      // include users' checks and hooks, and must go on to report those or to put a node back.
      const isBundled = lineage(task.inherited.role).some(isBundledRole);
      if (error instanceof ParseError && failure.problem && !isBundled)
        throw new ParseError(failure.problem.message, failure.problem);
      if (place.rescuable && !isBundled) warnOfRescuedInclude(batch, task);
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

  private async flushHandlers(hosts: readonly string[], place: Place): Promise<void> {
    const { handlers } = this.batch;
    if (place.inHandler) throw new UserError('flush_handlers cannot be used in a handler.');
    const notified = hosts.filter((host) => handlers.isNotified(host));
    const rest = (late: readonly string[]): Promise<void> =>
      this.flushHandlers(late, place).then(() => place.rest(late));
    const tell = () => this.batch.run.details?.tellNotified(this.batch, this.active(notified));
    await tell();
    for (const handler of notified.length > 0 ? handlers.all : []) {
      const due = await handlers.takeDue(handler, this.active(notified));
      const answers = async (name: string): Promise<boolean> => (await handlers.matching(name)).includes(handler);
      if (due.length === 0) continue;
      await this.task(handler, due, {
        ...place,
        rest,
        inHandler: true,
        inRescuableFlush: place.rescuable,
        turn: { handler, answers },
      });
      await tell();
    }
  }
}
