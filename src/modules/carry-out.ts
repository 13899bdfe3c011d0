import pLimit, { type LimitFunction } from 'p-limit';
import type { ChangeOf, Diff, Host } from '../host/contract.ts';
import { StaleObservation } from '../host/files/perform.ts';
import { copyOrigins } from '../values/origin.ts';
import { dictFromPlain, fromPlain, type Plain } from '../values/plain.ts';
import { splitLines } from '../values/text.ts';
import type { Dict } from '../values/value.ts';
import { checkArguments } from './arguments.ts';
import { type Change, diffOf } from './changes/executors.ts';
import { applyChanges, groupsOf } from './changes/groups.ts';
import type { ExecutorContext, Module, ModuleContext, Outcomes, Plan } from './contract.ts';
import { returning } from './returning.ts';

/** How often a plan is made, for a file that others keep changing. */
const MAX_ATTEMPTS = 10;

/** A change that was made or, in check mode, would be. */
export interface ChangeRecord {
  readonly kind: Change['kind'];
  readonly summary: string;
  readonly diff?: Diff;
  /** In place of a `diff` that nobody asked to see. It is for the journal alone. */
  readonly quietDiff?: Diff;
  /** A command that a plan ran, because it only reads. */
  readonly isProbe?: boolean;
}

/** One module with one set of arguments on one host. */
export interface ModuleCall {
  readonly module: Module;
  readonly context: ModuleContext;
  /** The host whose observer `context.host` is. It is asked for only when a change is about to be made. */
  host(): Host;
  /** Each change is added before it is made, so that a task that fails still shows what it did. */
  readonly records: ChangeRecord[];
  /** Later tasks or a plugin can read the result. Otherwise it goes without `diff`, which may hold whole files. */
  readonly isRegistered?: boolean;
  /** Waited for before each change, in check mode too. By throwing, it prevents the change. */
  admit?(change: Change): Promise<void>;
  /** Waited for before each change that is really made. */
  beforeChange?(change: Change): void | Promise<void>;
}

export function addOutputLines(result: Dict): void {
  for (const stream of ['stdout', 'stderr']) {
    const text = result.get(stream);
    if (typeof text !== 'string' || result.has(`${stream}_lines`)) continue;
    result.set(`${stream}_lines`, splitLines(text));
  }
}

/** Checks the task's arguments and has the module plan. */
export async function planModule(module: Module, context: ModuleContext): Promise<Plan> {
  const args = checkArguments(module, context.givenArguments);
  if (context.checkMode && module.withoutDryRun) return { result: { skipped: true, ...module.withoutDryRun } };
  return module.plan(args, context);
}

/** Whether the plan may be kept while the host changes: it finds out for itself if it is no longer due. */
export function checksItself({ changes = [], next }: Plan): boolean {
  const [change] = changes;
  return !next && changes.length === 1 && change?.type === 'directory' && change.onlyIfAbsent;
}

/** Applies a plan and those that follow from it, unless in check mode. Gives the result and the plan that it came from. */
export async function applyPlan(first: Plan, call: ModuleCall): Promise<{ result: Dict; plan: Plan }> {
  const execution = new Execution(call);
  let plan = await execution.applyAfresh(first, () => planModule(call.module, call.context));
  while (plan.next) {
    const planNext = plan.next.bind(plan, execution);
    plan = await execution.applyAfresh(await planNext(), planNext);
  }
  const changed = execution.count > 0;
  for (const diff of (call.context.diffMode && plan.reportedDiffs?.(execution)) || []) {
    call.records.push({ kind: 'system', summary: `change ${diff.subject}`, diff });
  }
  const returned = typeof plan.result === 'function' ? await plan.result(execution) : (plan.result ?? {});
  const result: Dict = returned instanceof Map ? copyOrigins(returned, new Map(returned)) : dictFromPlain(returned);
  if (!result.has('changed')) result.set('changed', changed);
  if (call.isRegistered && !call.module.returnsNoDiff && !result.has('diff')) {
    const diff = plan.registeredDiff ? await plan.registeredDiff(execution) : shownDiffs(call.records);
    if (diff !== undefined) result.set('diff', fromPlain(diff));
  }
  addOutputLines(result);
  return { result, plan };
}

/** As Ansible's modules return theirs: one mapping, or a list if there are several. */
function shownDiffs(records: readonly ChangeRecord[]): Plain | undefined {
  const entries = records
    .flatMap(({ diff }) => diff ?? [])
    .map(({ subject, before, after, note }) =>
      note === undefined ? { before, after, before_header: subject, after_header: subject } : { prepared: note },
    );
  return entries.length > 1 ? entries : entries[0];
}

/** What came before the interrupted change has been done, though it may look due for as long as that one is. */
function remainingFrom(interrupted: Change | undefined, changes: readonly Change[]): readonly Change[] {
  return changes.slice(
    Math.max(
      0,
      changes.findIndex(({ summary }) => summary === interrupted?.summary),
    ),
  );
}

const editQueues = new WeakMap<object, LimitFunction>();

class Execution implements Outcomes {
  readonly applied: boolean;
  readonly isRegistered: boolean;
  /** How many changes were made, or would be. */
  count = 0;
  private readonly outcomes = new Map<object | undefined, unknown>();
  private readonly diffs = new Map<object | undefined, Diff | undefined>();
  private madeContext: ExecutorContext | undefined;

  constructor(private readonly call: ModuleCall) {
    this.applied = !call.context.checkMode;
    this.isRegistered = call.isRegistered ?? false;
  }

  /** Costly to make, and a task without changes needs none. */
  private get context(): ExecutorContext {
    this.madeContext ??= Object.create(this.call.context, { module: { value: this.call.module } }) as ExecutorContext;
    return this.madeContext;
  }

  of<Outcome>(change: ChangeOf<string, Outcome> | undefined): Outcome | undefined {
    return this.outcomes.get(change) as Outcome | undefined;
  }

  diffOf(change: Change | undefined): Diff | undefined {
    return this.diffs.get(change);
  }

  /** Plans again whenever a change finds the host other than it was observed. Gives the plan that went through. */
  applyAfresh(first: Plan, planAgain: () => Plan | Promise<Plan>): Promise<Plan> {
    const attempts = async (): Promise<Plan> => {
      let interrupted: Change | undefined;
      for (let plan = first, attempt = 1; ; plan = await planAgain(), attempt++) {
        const due = remainingFrom(interrupted, plan.changes ?? []);
        const doneBefore = this.count;
        try {
          for (const group of groupsOf(due)) await this.apply(group);
          return plan;
        } catch (error) {
          if (!(error instanceof StaleObservation) || attempt === MAX_ATTEMPTS)
            throw returning(error, plan.resultSoFar);
          this.call.records.pop();
          if (this.count > doneBefore) interrupted = due[this.count - doneBefore];
        }
      }
    };
    const edits = first.changes?.some((change) => 'onlyIfUnchanged' in change && change.onlyIfUnchanged);
    if (!edits || !this.applied) return attempts();
    // Tasks that are delegated to one host edit the same file at the same moment, and none may lose another's lines.
    const key = this.context.host.connectionKey;
    const queue = editQueues.get(key) ?? pLimit(1);
    editQueues.set(key, queue);
    return queue(attempts);
  }

  private async apply(group: readonly Change[]): Promise<void> {
    const admitted: Change[] = [];
    try {
      for (const change of group) {
        if (this.call.admit) await this.call.admit(change);
        admitted.push(change);
      }
    } finally {
      // What comes before a change that is refused is still made.
      if (admitted.length > 0) await this.make(admitted);
    }
  }

  private async make(changes: readonly Change[]): Promise<void> {
    const { call, context } = this;
    const records = await Promise.all(changes.map((change) => this.recordOf(change)));
    const start = call.records.length;
    call.records.push(...records);
    if (this.applied) {
      const untouched = new Set(changes.slice(1));
      try {
        for (const change of changes) await call.beforeChange?.(change);
        await applyChanges(changes, call.host(), context, { untouched, outcomes: this.outcomes });
      } catch (error) {
        const begun = records.filter((_, index) => !untouched.has(changes[index] as Change));
        call.records.splice(start, records.length, ...begun);
        throw error;
      }
    }
    this.count += changes.length;
  }

  private async recordOf(change: Change): Promise<ChangeRecord> {
    const { context } = this;
    const wanted = context.diffMode || context.keepsDiffs;
    const diff = wanted ? await diffOf(change, context.host, context) : undefined;
    if (context.diffMode) this.diffs.set(change, diff);
    return { kind: change.kind, summary: change.summary, [context.diffMode ? 'diff' : 'quietDiff']: diff };
  }
}
