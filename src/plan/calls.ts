import type { CallAudit } from '../engine/audit.ts';
import { Keywords } from '../engine/keyword-values.ts';
import { maskTaskName } from '../engine/masking.ts';
import type { TaskOnHost } from '../engine/module-context.ts';
import { isFailure, type Outcome } from '../engine/outcome.ts';
import type { ModuleCall, PlannedCall } from '../engine/run-module.ts';
import { UserError } from '../errors.ts';
import type { Observer } from '../host/contract.ts';
import { HostError } from '../host/shell.ts';
import { MissingKubeconfig } from '../kube/endpoint.ts';
import { ArgumentError } from '../modules/arguments.ts';
import type { Change } from '../modules/changes/executors.ts';
import { type Module, type ModuleContext, ModuleFailure } from '../modules/contract.ts';
import { parseBoolean } from '../values/boolean.ts';
import { UndefinedError } from '../values/value.ts';
import type { Doubt } from './findings.ts';
import { Pending, pathsOf, Sighting } from './pending.ts';
import { shortName } from './task-traits.ts';

const MAX_QUOTED_LENGTH = 200;

/** The task on one host that a call belongs to. */
export interface CallOwner {
  readonly onlyReads: boolean;
  /** A later call has cast doubt on the task. */
  doubtAfterwards(doubt: Doubt): void;
  planned(call: ForeseenCall, change: Change, planned: PlannedCall): Promise<void> | undefined;
  ended(call: ForeseenCall): void;
}

function following({ on: earlier }: ForeseenCall, { on }: ForeseenCall): Doubt {
  const name = maskTaskName(earlier.info, on.services.setup.secrets);
  const own = earlier.host === on.host ? 'an earlier item' : `its turn for ${earlier.host}`;
  return { reason: 'earlier-change', detail: `would see what ${earlier.info === on.info ? own : `'${name}'`} leaves` };
}

/** A new folder is empty, so what the later call would create in it is known all the same. */
function fillsNewFolder({ sighting: earlier }: ForeseenCall, { sighting: { changes } }: ForeseenCall): boolean {
  const folders = earlier.changes.flatMap(pathsOf);
  const isNew = (path: string): boolean => !folders.some((folder) => `${folder}/`.startsWith(`${path}/`));
  const [change, ...others] = changes;
  const creates = change?.kind === 'file' && others.length === 0 && pathsOf(change).every(isNew);
  return creates && earlier.changes.length > 0 && earlier.changes.every(({ type }) => type === 'directory');
}

/** What such a call finds missing or idle, a package or a command may well bring or start. */
function wantsAbsence({ args }: ModuleCall): boolean {
  const isDisabling = args.has('enabled') && !parseBoolean(args.get('enabled'));
  return isDisabling || ['absent', 'removed', 'stopped', 'unmounted'].includes(String(args.get('state')));
}

/** Whether the host is to blame, and not the playbook or its files. */
function isHostsFault(error: unknown, module: Module): boolean {
  if (error === undefined) return true;
  if (!(error instanceof UserError) || error instanceof ArgumentError || error instanceof UndefinedError) return false;
  const callsServer = module.name.startsWith('kubernetes.') && !error.position;
  return callsServer || (error instanceof ModuleFailure && !module.controllerOnly) || error instanceof HostError;
}

/** The words that the first of these calls failed with, unless they may tell a secret. */
export function failureText([call]: readonly ForeseenCall[]): string {
  if (!call?.outcome || !call.context || call.context.handlesSecret()) return '';
  const { result } = call.outcome;
  const text = call.on.services.setup.secrets.maskText(String(result.get('stderr') || result.get('msg') || ''));
  const [line = ''] = text.trim().split('\n');
  return line && `: ${line.slice(0, MAX_QUOTED_LENGTH)}`;
}

/** One call of a module during a plan. */
export class ForeseenCall implements CallAudit {
  readonly sighting: Sighting;
  /** Why the run's call may do otherwise, though its arguments are the same. */
  doubt: Doubt | undefined;
  /** Why its failure need not be the run's. */
  excuse: Doubt | undefined;
  outcome: Outcome | undefined;
  context: ModuleContext | undefined;
  /** By its own `check_mode: true`, the run only checks it too. */
  staysDry = false;
  /** An earlier step may alter what it finds in ways that the plan cannot tell. */
  followsHiddenChange = false;
  /** Its doubt is only of the way to its change, and is not worth a reader's time. */
  isForeseeable = false;

  constructor(
    readonly call: ModuleCall,
    readonly on: TaskOnHost,
    private readonly owner: CallOwner,
    private readonly machines: WeakMap<object, Pending<ForeseenCall>>,
  ) {
    this.sighting = new Sighting(call.module, call.args);
  }

  /** Of its machine, if it has one. */
  get pending(): Pending<ForeseenCall> | undefined {
    const machine = this.sighting.machine;
    if (machine && !this.machines.has(machine)) this.machines.set(machine, new Pending());
    return machine && this.machines.get(machine);
  }

  began(context: ModuleContext): void {
    this.context = context;
  }

  observer(host: Observer): Observer {
    return this.sighting.watch(host);
  }

  async admit(change: Change, planned: PlannedCall): Promise<void> {
    this.sighting.changes.push(change);
    if (change.type === 'object') this.sighting.noteObjects(change.reference);
    await this.owner.planned(this, change, planned);
  }

  async conclude(given: Outcome, error?: unknown): Promise<Outcome> {
    const { sighting, on, call, owner } = this;
    this.staysDry = (await Keywords.inherited(on.task.inherited, on.variables).flag('check_mode')) === true;
    if (!call.module.controllerOnly && given.status !== 'failed') sighting.machine ??= this.context?.host.connectionKey;
    if (call.module.name.startsWith('kubernetes.')) sighting.noteObjects(given.result);
    const seen = this.pending?.seenBy(sighting, owner.onlyReads || on.mode === 'probe');
    this.followsHiddenChange = this.pending?.latestHidden !== undefined;
    const undoing = given.status === 'ok' && wantsAbsence(call) ? this.pending?.latestHidden : undefined;
    const mending = seen ?? this.pending?.mayMend(sighting);
    this.excuse = mending && isHostsFault(error, call.module) ? following(mending, this) : undefined;
    const outcome = this.excuse && error instanceof MissingKubeconfig ? await this.inNewCluster(given) : given;
    const unforeseen = this.staysDry ? undefined : this.unforeseen(outcome);
    const earlier = seen ?? undoing;
    this.doubt = unforeseen ?? (outcome === given ? earlier && following(earlier, this) : this.excuse);
    this.isForeseeable =
      !unforeseen && outcome.status === 'changed' && seen !== undefined && fillsNewFolder(seen, this);
    // Hosts take a task side by side, so the run may come to them in the other order.
    if (seen && seen.on.info === on.info && seen.on.host !== on.host) {
      seen.doubt ??= following(this, seen);
      seen.owner.doubtAfterwards(seen.doubt);
    }
    const wouldChange = outcome.status === 'changed' || sighting.changes.some(({ kind }) => kind !== 'system');
    const mayChange = wouldChange || unforeseen || (isFailure(outcome.status) && this.excuse);
    if (mayChange && !this.staysDry && !owner.onlyReads && on.mode !== 'probe') this.pending?.add(sighting, this);
    this.outcome = outcome;
    owner.ended(this);
    return outcome;
  }

  private unforeseen({ status }: Outcome): Doubt | undefined {
    const { module, args } = this.call;
    const { changes } = this.sighting;
    if (this.on.mode === 'probe') return undefined;
    if (changes.some(({ kind }) => kind === 'command'))
      return { reason: 'command', detail: 'was not run, and has no dry run' };
    if (status === 'skipped' && (module.withoutDryRun || module.program))
      return { reason: 'no-dry-run', detail: `uses ${shortName(module)}, which has no dry run` };
    const wantsLatest = args.get('state') === 'latest' || args.has('upgrade');
    if (wantsLatest && changes.some(isCacheUpdate))
      return { reason: 'earlier-change', detail: 'would see the package lists after their update' };
    return undefined;
  }

  private async inNewCluster(failure: Outcome): Promise<Outcome> {
    const { context } = this;
    const foreseen = context && (await (await import('./new-cluster.ts')).inNewCluster(this.call.module, context));
    return foreseen ? { ...failure, ...foreseen, problem: undefined } : failure;
  }
}

export function isCacheUpdate(change: Change): boolean {
  return change.type === 'opaque' && change.procedure === 'apt-update';
}
