import type { AuditedTask, CallAudit, RunAudit } from '../engine/audit.ts';
import type { TaskInfo } from '../engine/events.ts';
import { Keywords } from '../engine/keyword-values.ts';
import type { TaskOnHost } from '../engine/module-context.ts';
import { isFailure, type Outcome, outcomeOf } from '../engine/outcome.ts';
import type { PlayBatch } from '../engine/play-batch.ts';
import type { Run } from '../engine/run.ts';
import type { ModuleCall } from '../engine/run-module.ts';
import type { Variables } from '../engine/variables.ts';
import { UserError } from '../errors.ts';
import { type Block, type Play, type Task, tasksOf } from '../playbook/model.ts';
import { fingerprint } from '../playbook/written-text.ts';
import { positionOf, writtenText } from '../values/data.ts';
import { dictFromPlain } from '../values/plain.ts';
import { type CallOwner, ForeseenCall, failureText } from './calls.ts';
import { Enclosing } from './enclosing.ts';
import type { Doubt, Finding } from './findings.ts';
import { unmatchedPattern } from './no-hosts.ts';
import type { Pending } from './pending.ts';
import type { PlanRecorder } from './recorder.ts';
import {
  endsHosts,
  mayReportChange,
  onlyReads,
  overridesVariables,
  setsConnection,
  shortName,
  shownName,
  statedEffect,
  variablesSetBy,
} from './task-traits.ts';
import { type Ignorance, Reads, Unknowns } from './unknowns.ts';
import { includedSteps, isRuledOut, notifiedHandlers, selectedTasks, unreachedTask } from './unreached.ts';

const UNREPORTED: Doubt = { reason: 'unreported', detail: 'would make a change that it does not report' };
const UNREACHABLE: Doubt = { reason: 'unreachable', detail: 'could not reach its host' };

/** A task on one host, while the plan plays it. */
interface Visit extends CallOwner {
  readonly reads: Reads;
  readonly calls: ForeseenCall[];
}

/** What the plan has learnt of the course that one host takes. */
class Course {
  readonly visits = new Map<TaskInfo, Visit>();
  /** Includes that the plan went into, though the run may not. */
  readonly doubtfulIncludes = new Map<Task, Doubt>();
  /** Tasks of which only the run can tell whether they succeed. */
  readonly mayFail = new Set<Task>();
  /** The places of handlers and includes that have been gone through unreached, since they may lead to themselves. */
  readonly supposing = new Set<string>();
}

function skipped(outcome: Outcome): Outcome {
  const result = new Map([...outcome.result, ...dictFromPlain({ changed: false, failed: false, skipped: true })]);
  result.delete('failed_when_result');
  return outcomeOf(result, { noLog: outcome.noLog, looped: outcome.looped, changes: outcome.changes });
}

/** Follows a plan, and tells the tasks that it has decided from those that the run may play otherwise. */
export class Foresight implements RunAudit {
  /** Patterns of plays that match no host, and should. */
  readonly unmatched: string[] = [];
  private readonly unknowns = new Unknowns();
  private readonly enclosing = new Enclosing();
  private readonly courses = new Map<string, Course>();
  private readonly machines = new WeakMap<object, Pending<ForeseenCall>>();
  private readonly calls = new WeakMap<ModuleCall, ForeseenCall>();
  private readonly judgedPlays = new WeakMap<Play, boolean>();
  private hasMadeGroups = false;

  constructor(
    private readonly hear: (finding: Finding) => void,
    private readonly recorder?: PlanRecorder,
  ) {}

  async task(audited: AuditedTask, play: (variables: Variables) => Promise<Outcome>): Promise<Outcome> {
    const { task, info, host, action } = audited;
    this.doubtsPlay(audited.batch.run, audited.batch.play);
    const course = this.courseOf(host);
    const effect = await statedEffect(audited);
    const visit = this.visitOf(audited, effect);
    visit.reads.doubt = this.enclosing
      .of(task)
      .map((include) => course.doubtfulIncludes.get(include))
      .find(Boolean);
    course.visits.set(info, visit);
    const outcome = await play(this.unknowns.watch(audited, visit.reads))
      .catch((error: unknown) => {
        // Only a meta task throws.
        if (!(error instanceof UserError && visit.reads.doubt)) throw error;
        return skipped(outcomeOf(new Map()));
      })
      .finally(() => course.visits.delete(info));
    await visit.reads.noteEntries(audited);
    this.enclosing.note(task, outcome);
    this.hasMadeGroups ||= Boolean(action && ['group_by', 'add_host'].includes(shortName(action.module)));
    return this.judge(audited, visit, outcome, effect);
  }

  call(call: ModuleCall, on: TaskOnHost): CallAudit {
    const visit = this.courseOf(on.host).visits.get(on.info) as Visit;
    const foreseen = this.calls.get(call) ?? new ForeseenCall(call, on, visit, this.machines);
    this.calls.set(call, foreseen);
    return foreseen;
  }

  forbidsRetry({ host, info }: TaskOnHost): boolean {
    const visit = this.courseOf(host).visits.get(info);
    const last = visit?.calls.at(-1);
    return Boolean(visit?.reads.doubt ?? last?.doubt ?? last?.excuse);
  }

  unforeseeable({ host, info }: TaskOnHost, detail: string): void {
    const visit = this.courseOf(host).visits.get(info);
    if (visit) visit.reads.doubt ??= { reason: 'no-dry-run', detail };
  }

  async passedRescue(batch: PlayBatch, block: Block, hosts: readonly string[]): Promise<void> {
    for (const host of hosts) {
      const { mayFail } = this.courseOf(host);
      if (![...tasksOf(block.tasks)].some((task) => mayFail.has(task))) continue;
      const doubt = { reason: 'conditional', detail: 'runs only if its block fails' } as const;
      await this.suppose(batch, selectedTasks(batch, block.rescue), host, doubt);
    }
  }

  async foundNoHosts(run: Run, play: Play): Promise<void> {
    const pattern = this.doubtsPlay(run, play) || this.hasMadeGroups ? undefined : await unmatchedPattern(run, play);
    if (pattern) this.unmatched.push(pattern);
  }

  /** Lists a play whose hosts or variable files are named by what the plan does not know. */
  private doubtsPlay({ setup }: Run, play: Play): boolean {
    const judged = this.judgedPlays.get(play);
    if (judged !== undefined) return judged;
    const { written } = play;
    const templates = fingerprint([written.get('hosts') ?? null, written.get('vars_files') ?? null]).match(
      /\{[{%].*[}%]\}/s,
    );
    const found = templates ? this.unknowns.namedIn(`${templates[0]} ${fingerprint(written.get('vars'))}`) : undefined;
    this.judgedPlays.set(play, found !== undefined);
    if (!found) return false;
    const name = setup.secrets.maskText(
      `the play '${writtenText(written.get('name')) ?? writtenText(written.get('hosts'))}'`,
    );
    this.hear({ task: { id: 0, name, action: 'play', position: positionOf(written), handler: false }, ...found });
    return true;
  }

  private courseOf(host: string): Course {
    const course = this.courses.get(host) ?? new Course();
    this.courses.set(host, course);
    return course;
  }

  private visitOf(audited: AuditedTask, effect: string | undefined): Visit {
    const [reads, calls] = [new Reads(), [] as ForeseenCall[]];
    return {
      reads,
      calls,
      onlyReads: onlyReads(audited, effect),
      doubtAfterwards: (doubt) => this.tell(audited, { doubt }),
      planned: (call, change, planned) => this.recorder?.noteChange(call, change, planned),
      ended: (call) => {
        reads.hasResult = true;
        if (!calls.includes(call)) calls.push(call);
      },
    };
  }

  private async judge(audited: AuditedTask, visit: Visit, given: Outcome, effect?: string): Promise<Outcome> {
    const { task, host, action } = audited;
    const { reads, calls } = visit;
    const failed = calls.filter(({ outcome }) => outcome && isFailure(outcome.status));
    const excuses = (failed.length > 0 ? failed : calls.slice(-1)).map(({ excuse }) => excuse);
    const hasFailed = given.status === 'failed';
    const unseen = reads.doubt ?? (hasFailed ? reads.partial : undefined);
    /** With it, even the task's conditions and arguments may be others in the run. */
    const unknown = unseen ?? reads.chance;
    const excuse = hasFailed ? (unseen ?? (excuses.every(Boolean) ? excuses[0] : undefined)) : undefined;
    const failure = excuse && { ...excuse, detail: `${excuse.detail}, and fails without that${failureText(failed)}` };
    const unreachable = given.status === 'unreachable' && given.ignored ? UNREACHABLE : undefined;
    const ofResult = unseen ?? failure ?? unreachable ?? calls.find((call) => call.doubt)?.doubt;
    const doubt = unknown ?? ofResult;
    const outcome = excuse || (unknown && endsHosts(task)) ? skipped(given) : given;
    const changes = calls.flatMap(({ sighting, staysDry }) => (staysDry ? [] : sighting.changes));
    const isHidden = task.written.has('changed_when') || changes.some(({ kind }) => kind !== 'system');
    const isUnreported = outcome.status === 'ok' && isHidden && calls.some(({ on }) => on.mode === 'check');

    await this.recorder?.noteTask(audited, calls, { unknown: unknown ?? unreachable, doubt, ...visit });
    if (doubt || changes.length > 0)
      for (const each of [task, ...this.enclosing.of(task)]) this.courseOf(host).mayFail.add(each);
    if (task.control && task.control !== 'meta') {
      const isNamed = !unknown || (await this.followInclude(audited, unknown, outcome.inclusions.length > 0));
      return isNamed || task.loop ? outcome : skipped(outcome);
    }
    const isPartial = changes.length > 0 && outcome.status === 'changed';
    await this.noteVariables(audited, outcome, ofResult ? 'doubt' : reads.chance && 'chance', isPartial);
    const listed =
      unknown ??
      failure ??
      unreachable ??
      calls.find((call) => call.doubt && !call.isForeseeable)?.doubt ??
      (isUnreported && changes[0] ? UNREPORTED : undefined);
    const isHeadline = Boolean(action?.module.controllerOnly) && outcome.status === 'changed';
    this.tell(audited, {
      doubt: visit.onlyReads && !setsConnection(audited) ? undefined : listed,
      effect,
      isHeadline,
      onlyReads: visit.onlyReads,
    });
    const isNotified = outcome.status === 'changed' && !unknown && !task.written.has('changed_when');
    if (doubt && mayReportChange(audited, visit.onlyReads) && !isNotified) await this.supposeHandlers(audited);
    return outcome;
  }

  private async noteVariables(
    audited: AuditedTask,
    outcome: Outcome | undefined,
    ignorance: Ignorance | undefined,
    isPartial = false,
  ): Promise<void> {
    const { batch, task, host, variables } = audited;
    const register = writtenText(task.written.get('register'));
    const effects = outcome?.effects ?? [];
    const written = variablesSetBy(audited);
    if (!register && effects.length === 0 && (!ignorance || written?.length === 0)) return;
    const runsOnce = await Keywords.inherited(task.inherited, variables)
      .flag('run_once')
      .catch(() => true);
    const hosts = runsOnce ? batch.hosts : [host];
    const { unknowns } = this;
    const source = shownName(audited);
    if (register && !ignorance && !isPartial) unknowns.settle(hosts, [register]);
    else if (register) unknowns.add(hosts, [register], source, ignorance ?? 'partial');
    for (const { effect, recipient } of effects) {
      const [owners, names] = [recipient ? [recipient] : hosts, 'values' in effect ? [...effect.values.keys()] : []];
      if (!ignorance) unknowns.settle(owners, names);
      else unknowns.add(owners, effect.kind === 'facts' ? [...names, 'ansible_facts'] : names, source, ignorance);
    }
    if (!ignorance) return;
    if (written) unknowns.add(hosts, written, source, ignorance);
    else if (effects.length === 0 || fingerprint(task.arguments.map(({ data }) => data)).includes('{{'))
      unknowns.addUnnamed(hosts, source, overridesVariables(audited));
  }

  /** `isEntered` says that the plan plays what the include brings in. Gives whether its name is known. */
  private async followInclude(audited: AuditedTask, doubt: Doubt, isEntered: boolean): Promise<boolean> {
    const { batch, task, host } = audited;
    const course = this.courseOf(host);
    if (isEntered) course.doubtfulIncludes.set(task, doubt);
    const steps = await includedSteps(audited, this.unknowns);
    if (!steps) {
      this.unknowns.addUnnamed([host], shownName(audited), true);
      await this.recorder?.noteInclude(audited, doubt);
      this.tell(audited, { doubt });
    } else if (!isEntered) {
      const tasks = selectedTasks(batch, steps);
      await this.once(task, host, () => this.suppose(batch, tasks, host, doubt, !task.loop));
    }
    return steps !== undefined;
  }

  private async supposeHandlers(audited: AuditedTask): Promise<void> {
    const { batch, host } = audited;
    const doubt = { reason: 'conditional', detail: `runs only if '${shownName(audited)}' makes a change` } as const;
    for (const handler of await notifiedHandlers(audited))
      await this.once(handler, host, () => this.suppose(batch, [handler], host, doubt));
  }

  private async once({ position }: Task, host: string, work: () => Promise<void>): Promise<void> {
    const [{ supposing }, place] = [this.courseOf(host), JSON.stringify(position)];
    if (supposing.has(place)) return;
    supposing.add(place);
    await work().finally(() => supposing.delete(place));
  }

  /** Notes tasks that the plan does not come to, and the run may. `areDue` says that their `when` can be asked now. */
  private async suppose(batch: PlayBatch, tasks: Task[], host: string, doubt: Doubt, areDue = false): Promise<void> {
    for (const task of tasks) {
      const audited = await unreachedTask(batch, task, host);
      if (areDue && (await isRuledOut(audited, this.unknowns))) continue;
      if (task.control && task.control !== 'meta') {
        await this.followInclude(audited, doubt, false);
        continue;
      }
      const effect = await statedEffect(audited);
      const visit = this.visitOf(audited, effect);
      await this.recorder?.noteTask(audited, [], { unknown: doubt, doubt, ...visit });
      await this.noteVariables(audited, undefined, 'doubt');
      if (!visit.onlyReads || setsConnection(audited)) this.tell(audited, { doubt, effect });
      if (mayReportChange(audited, visit.onlyReads)) await this.supposeHandlers(audited);
    }
  }

  private tell(audited: AuditedTask, { effect, ...rest }: Omit<Finding, 'task' | 'host'>): void {
    const { info, host } = audited;
    this.hear({
      task: { ...info, name: shownName(audited) },
      host,
      effect: effect === 'none' ? undefined : effect,
      ...rest,
    });
  }
}
