import type { AuditedTask, CallAudit, RunAudit } from '../engine/audit.ts';
import type { TaskInfo } from '../engine/events.ts';
import { isCommand, neverChanges } from '../engine/mode.ts';
import type { TaskOnHost } from '../engine/module-context.ts';
import { failureOf, type Outcome } from '../engine/outcome.ts';
import type { Run } from '../engine/run.ts';
import type { ModuleCall, PlannedCall } from '../engine/run-module.ts';
import type { RunSetup } from '../engine/setup.ts';
import type { Variables } from '../engine/variables.ts';
import { unlessUsersFault } from '../errors.ts';
import { planModule } from '../modules/carry-out.ts';
import type { Change } from '../modules/changes/executors.ts';
import { type ModuleContext, ModuleFailure, type Plan } from '../modules/contract.ts';
import type { Task } from '../playbook/model.ts';
import { dictFromPlain } from '../values/plain.ts';
import { isCacheUpdate } from './calls.ts';
import { FileWatch } from './controller-files.ts';
import { Digests } from './digests.ts';
import { Enclosing } from './enclosing.ts';
import * as identities from './identities.ts';
import { Footprint, MachineWatch } from './machine-watch.ts';
import { SECRET_CHANGE, summaryOf } from './recorder.ts';
import type { Approval, SavedPlan } from './saved-plan.ts';
import { subjectOf } from './states.ts';
import { setsVariables, shownName } from './task-traits.ts';

/** A host that fails early leaves most of its plan unmade. */
const MAX_LISTED = 10;
const OTHER_HOSTS = /^(hostvars|groups|(ansible_)?play_(hosts|batch)(_all)?)$/;
const PLAN_AGAIN =
  "The host was stopped before this change. Look at it with 'deployctl plan --save', and run that plan.";

/** A task on one host, while the run plays it. */
interface Passage {
  readonly audited: AuditedTask;
  readonly files: Set<string>;
  readsOtherHosts: boolean;
  refusal?: ModuleFailure;
}

/** What a plan has approved for one host, and how much of that is used up. */
class Allowance {
  readonly passages = new Map<TaskInfo, Passage>();
  readonly includes = new Map<Task, AuditedTask>();
  /** Each with the call that it served, which may be tried again. */
  readonly used = new Map<Approval, ModuleCall>();
  /** The names of the tasks that the resumed run had ended. */
  readonly recalled = new Set<string>();
  private readonly byDigest = new Map<string, Approval[]>();

  constructor(readonly approvals: readonly Approval[]) {
    for (const approval of approvals)
      this.byDigest.set(approval.digest, [...(this.byDigest.get(approval.digest) ?? []), approval]);
  }

  open(digest: string, call?: ModuleCall): Approval[] {
    const all = this.byDigest.get(digest) ?? [];
    const own = call ? all.filter((approval) => this.used.get(approval) === call) : [];
    return own.length > 0 ? own : all.filter((approval) => !this.used.has(approval));
  }

  get unmade(): Approval[] {
    const byCall = new Set([...this.used.keys()].filter(({ scope }) => scope === 'call').map(({ call }) => call));
    const isMade = (approval: Approval): boolean =>
      this.used.has(approval) || byCall.has(approval.call) || this.recalled.has(approval.task);
    return this.approvals.filter((approval) => approval.isDue && !isMade(approval));
  }
}

/** One change that asks to be made. */
interface Request {
  readonly change: Change;
  readonly call: ModuleCall;
  readonly on: TaskOnHost;
  readonly planned: PlannedCall;
  readonly passage: Passage;
  readonly allowance: Allowance;
  readonly footprint: Footprint;
}

/** For a module that tells only by a dry run whether it has anything to do. */
async function dryRun({ module, context }: PlannedCall): Promise<{ plan: Plan; isIdle: boolean } | undefined> {
  const dry: ModuleContext = Object.create(context, { checkMode: { value: true }, diffMode: { value: true } });
  const plan = await planModule(module, dry).catch(unlessUsersFault);
  if (!plan) return undefined;
  if (plan.next || plan.changes?.length) return { plan, isIdle: false };
  const returned = typeof plan.result === 'function' ? await plan.result(identities.UNAPPLIED) : (plan.result ?? {});
  const result = returned instanceof Map ? returned : dictFromPlain(returned);
  return { plan, isIdle: !result.get('skipped') && !result.get('failed') };
}

/** Lets a run make the changes of a saved plan, and no others. */
export class Gate implements RunAudit {
  readonly digests: Digests;
  private readonly allowances: Map<string, Allowance>;
  private readonly machines: ReadonlyMap<string, { readonly address: string; readonly watch: MachineWatch }>;
  private readonly files: FileWatch;
  /** What the tasks that set variables have read. */
  private readonly variableSources = new Set<string>();
  private readonly footprints = new WeakMap<object, Footprint>();
  private readonly enclosing = new Enclosing();
  private readonly inventory: string;
  private isOtherInventory = false;
  private hasVariablesOfOtherHosts = false;

  constructor(plan: SavedPlan, playbooks: readonly string[]) {
    const digests = new Digests(plan.salt);
    this.digests = digests;
    this.inventory = plan.inventory;
    this.files = new FileWatch(plan, playbooks, digests);
    this.allowances = new Map(plan.hosts.map(({ name, approvals }) => [name, new Allowance(approvals)]));
    this.machines = new Map(
      plan.machines.map(({ name, address, found }) => [name, { address, watch: new MachineWatch(found, digests) }]),
    );
  }

  /** Comes before any task can alter it. */
  async compareInventory(setup: RunSetup): Promise<void> {
    this.isOtherInventory = !(await this.digests.matches(this.inventory, await identities.inventoryIdentity(setup)));
  }

  async task(audited: AuditedTask, play: (variables: Variables) => Promise<Outcome>): Promise<Outcome> {
    const { batch, task, info, host, variables } = audited;
    const { passages, includes } = this.allowanceOf(host);
    const passage: Passage = { audited, files: new Set(), readsOtherHosts: false };
    passages.set(info, passage);
    const watched = variables.watchedBy({
      readFile: (path) => passage.files.add(path),
      readVariable: (name) => {
        passage.readsOtherHosts ||= OTHER_HOSTS.test(name);
      },
    });
    const outcome = await play(watched).finally(() => passages.delete(info));
    this.enclosing.note(task, outcome);
    if (setsVariables(audited)) for (const path of passage.files) this.variableSources.add(path);
    this.hasVariablesOfOtherHosts ||= passage.readsOtherHosts && (setsVariables(audited) || Boolean(task.control));
    if (task.control) includes.set(task, audited);
    if (!passage.refusal) return outcome;
    // Neither `ignore_errors`, `failed_when` nor `rescue` lets the host go on.
    const { noLog, changes, delegate } = outcome;
    // A loop leaves it to its items to show a failure, which `failed_when` may have hidden.
    const looped = outcome.looped && outcome.status === 'failed';
    if (noLog) batch.run.events.warn(`${host} was stopped, since this task does not keep to the plan.`, task.position);
    return failureOf(passage.refusal, task.position, { noLog, looped, changes, delegate, isFinal: true });
  }

  recalled(audited: AuditedTask, { status }: Outcome): void {
    if (status !== 'skipped') this.allowanceOf(audited.host).recalled.add(shownName(audited));
  }

  call(call: ModuleCall, on: TaskOnHost): CallAudit {
    return { admit: (change, planned) => this.admit(change, call, on, planned) };
  }

  forbidsRetry({ host, info }: TaskOnHost): boolean {
    return this.allowanceOf(host).passages.get(info)?.refusal !== undefined;
  }

  finish({ events, setup }: Run): void {
    const hostsOf = new Map<string, Set<string>>();
    for (const host of setup.limit.apply([...this.allowances.keys()])) {
      for (const { task, summary } of this.allowanceOf(host).unmade) {
        const text = `${summary} (${task})`;
        hostsOf.set(text, (hostsOf.get(text) ?? new Set<string>()).add(host));
      }
    }
    for (const [text, hosts] of [...hostsOf].slice(0, MAX_LISTED))
      events.warn(`Planned, and not made on ${[...hosts].join(', ')}: ${text}`);
    if (hostsOf.size > MAX_LISTED) events.warn(`Planned, and not made: ${hostsOf.size - MAX_LISTED} more.`);
  }

  private allowanceOf(host: string): Allowance {
    const allowance = this.allowances.get(host) ?? new Allowance([]);
    this.allowances.set(host, allowance);
    return allowance;
  }

  private async admit(change: Change, call: ModuleCall, on: TaskOnHost, planned: PlannedCall): Promise<void> {
    const { module, context } = planned;
    if (context.checkMode) return;
    const allowance = this.allowanceOf(on.host);
    const passage = allowance.passages.get(on.info) as Passage;
    if (passage.refusal) throw passage.refusal;
    if (isCacheUpdate(change)) return;
    const { connectionKey } = context.host;
    const footprint = this.footprints.get(connectionKey) ?? new Footprint();
    this.footprints.set(connectionKey, footprint);
    const dry = module.program ? await dryRun(planned) : undefined;
    if (dry?.isIdle) return;
    const request = {
      change,
      call,
      on,
      planned: { ...planned, plan: dry?.plan ?? planned.plan },
      passage,
      allowance,
      footprint,
    };
    const objection = (await this.movedState(request)) ?? (await this.objection(request));
    if (objection === undefined) {
      if (!(isCommand(module) && neverChanges(on.task))) footprint.add(change, subjectOf(change, context.host));
      return;
    }
    if (change.type === 'opaque' && !module.program && (await dryRun(planned))?.isIdle) return;
    const summary = summaryOf(change, call, on, context);
    const message = `Refused to ${summary === SECRET_CHANGE ? 'make ' : ''}${summary}: ${objection}.`;
    passage.refusal = new ModuleFailure(message, { unplanned: true }, PLAN_AGAIN);
    throw passage.refusal;
  }

  private async movedState({ change, on, planned: { context }, footprint }: Request): Promise<string | undefined> {
    const name = identities.machineName(on);
    const machine = this.machines.get(name);
    if (!machine) return undefined;
    if (!(await this.digests.matches(machine.address, identities.addressOf(context.host))))
      return `the plan was made for a ${name} at another address`;
    await machine.watch.confirm(context.host);
    const subject = subjectOf(change, context.host);
    const hasMoved = subject && (await machine.watch.hasMoved(change, subject, footprint, context.host));
    return hasMoved ? 'it has changed on the host since the plan was made' : undefined;
  }

  /** Why the change may not be made, if it may not. The narrowest approval is tried first. */
  private async objection(request: Request): Promise<string | undefined> {
    const { change, call, on, planned, passage, allowance } = request;
    const { digests } = this;
    const { context } = planned;
    const exact = identities.isExact(change)
      ? await digests.search(
          identities.changeIdentity(change, on, context),
          (digest) => allowance.open(digest, call)[0],
        )
      : undefined;
    const candidates = [
      async () => (exact ? [exact] : []),
      async () => allowance.open(await digests.slow(identities.callIdentity(call.module, on, context)), call),
      async () => allowance.open(await digests.slow(identities.taskIdentity(on))),
    ];
    let objection: string | undefined;
    for (const find of candidates) {
      for (const approval of await find()) {
        const fault = await this.faultOf(approval, request, passage.audited);
        if (fault === undefined && approval.scope !== 'task') allowance.used.set(approval, call);
        if (fault === undefined) return undefined;
        objection ??= fault;
      }
    }
    for (const include of this.enclosing.of(on.task).flatMap((task) => allowance.includes.get(task) ?? []))
      for (const approval of allowance.open(await digests.slow(identities.taskIdentity(include))))
        if ((await this.faultOf(approval, request, include)) === undefined) return undefined;
    const summary = summaryOf(change, call, on, context);
    const isOther = allowance.unmade.some((approval) => approval.summary === summary);
    return objection ?? (isOther ? 'it differs from the change that was planned' : 'it is not in the plan');
  }

  private async faultOf(approval: Approval, request: Request, audited: AuditedTask): Promise<string | undefined> {
    const { change, on, planned, passage, footprint } = request;
    const { scope, variables, contents, preview } = approval;
    const { digests } = this;
    if (variables && !(await digests.matches(variables, identities.variablesIdentity(audited))))
      return "the task's variables are not those that it was planned with";
    const isApproved = (digest: string): true | undefined => contents?.includes(digest) || undefined;
    if (contents && change.type === 'write' && !(await digests.search(change.sha1, isApproved)))
      return 'its content is not the one that was planned';
    const mayDiffer = planned.module.program ? footprint.hasChanged : footprint.hasHiddenChange;
    const seen = preview && !mayDiffer && identities.previewOf(change, planned.plan);
    if (preview && seen && !(await digests.matches(preview, seen)))
      return 'it would now do other than what was planned';
    if (scope === 'change') return undefined;
    const sources = scope === 'task' ? [...on.services.setup.files.loadedPaths, ...this.variableSources] : [];
    const edited = await this.files.firstEdited([...passage.files, ...sources]);
    if (edited) return `${edited} has been edited since the plan was made`;
    const usesInventory = variables && !contents && (passage.readsOtherHosts || this.hasVariablesOfOtherHosts);
    return usesInventory && this.isOtherInventory ? 'the inventory is not the one that was planned with' : undefined;
  }
}
