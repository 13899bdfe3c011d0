import { randomBytes } from 'node:crypto';
import type { AuditedTask } from '../engine/audit.ts';
import type { TaskOnHost } from '../engine/module-context.ts';
import { isFailure } from '../engine/outcome.ts';
import type { ModuleCall, PlannedCall } from '../engine/run-module.ts';
import type { RunSetup } from '../engine/setup.ts';
import { unlessUsersFault } from '../errors.ts';
import type { Observer } from '../host/contract.ts';
import { permissionsOf } from '../host/files/write.ts';
import type { Change } from '../modules/changes/executors.ts';
import type { ModuleContext } from '../modules/contract.ts';
import { type ForeseenCall, isCacheUpdate } from './calls.ts';
import { FileRecord } from './controller-files.ts';
import { Digests } from './digests.ts';
import type { Doubt } from './findings.ts';
import * as identities from './identities.ts';
import { hasSecretPaths, mayRemoveTree, namedPaths, sourceFolders, targetsOf } from './named-paths.ts';
import type { Approval, FoundState, SavedPlan, Selection } from './saved-plan.ts';
import { pathSubject, type Subject, subjectOf } from './states.ts';
import { setsVariables, shortName, shownName } from './task-traits.ts';
import type { Reads } from './unknowns.ts';

/** Their arguments say all of how things are to be, so an earlier command or package may alter the way but not the end. */
const DECLARATIVE = ['file', 'copy', 'template', 'unarchive', 'user', 'apt', 'package'];
export const SECRET_CHANGE = 'a change that holds a secret';
const READABLE_BY_ALL = 0o004;

/** What the plan has made of a task on one host. */
export interface Judgement {
  readonly doubt: Doubt | undefined;
  /** The doubt, if it extends to the task's conditions and arguments. */
  readonly unknown: Doubt | undefined;
  readonly onlyReads: boolean;
  readonly reads: Reads;
}

type Draft = Pick<Approval, 'summary' | 'digest' | 'preview'>;

interface Machine {
  readonly address: Promise<string>;
  readonly found: Map<string, { readonly isDeep: boolean; readonly state: Promise<FoundState | undefined> }>;
}

export function summaryOf(change: Change, call: ModuleCall, on: TaskOnHost, context: ModuleContext): string {
  const tellsOnlyPath = change.type === 'write' && !hasSecretPaths(call, on);
  if (context.handlesSecret() && !tellsOnlyPath) return SECRET_CHANGE;
  return on.services.setup.secrets.maskText(change.summary);
}

/** Trees of such files are what makes plans large. */
function isPublic(change: Change, context: ModuleContext): boolean {
  if (change.kind !== 'file' || !context.diffMode || context.handlesSecret()) return false;
  if (change.type !== 'write') return true;
  const isCopied = context.givenArguments.has('src') && !context.givenArguments.has('remote_src');
  return isCopied && (permissionsOf(change).mode & READABLE_BY_ALL) !== 0;
}

/** Gathers what a plan approves. */
export class PlanRecorder {
  private readonly digests = new Digests(randomBytes(16).toString('base64url'));
  private readonly approvals = new Map<string, Approval[]>();
  private readonly machines = new Map<string, Machine>();
  private readonly files: FileRecord;
  /** What the tasks that set variables have read. */
  private readonly variableSources = new Set<string>();
  private readonly drafts = new WeakMap<Change, Draft>();
  private calls = 0;

  constructor(private readonly playbooks: readonly string[]) {
    this.files = new FileRecord(playbooks, this.digests);
  }

  async noteChange({ on, call }: ForeseenCall, change: Change, { context, plan }: PlannedCall): Promise<void> {
    const { digests } = this;
    const preview = identities.previewOf(change, plan);
    const subject = subjectOf(change, context.host);
    const identity = identities.changeIdentity(change, on, context);
    const areSecret = change.kind === 'file' ? hasSecretPaths(call, on) : context.handlesSecret();
    const isOpen = isPublic(change, context) && shortName(call.module) !== 'template';
    const [digest] = await Promise.all([
      identities.isExact(change) ? digests.of(identity, isOpen) : '',
      subject && this.noteState(on, context.host, subject, areSecret, change.type === 'remove'),
    ]);
    const summary = summaryOf(change, call, on, context);
    this.drafts.set(change, { summary, digest, preview: preview ? await digests.slow(preview) : undefined });
  }

  async noteTask(audited: AuditedTask, calls: readonly ForeseenCall[], judgement: Judgement): Promise<void> {
    const { doubt, unknown, onlyReads, reads } = judgement;
    if (setsVariables(audited)) for (const path of reads.files) this.variableSources.add(path);
    if (!audited.action && !unknown) return;
    if (audited.task.control) return;
    if (unknown) this.files.note(sourceFolders(audited), false);
    if (audited.action?.module.controllerOnly) return;
    const before = this.approvalsOf(audited.host).length;
    for (const call of calls) if (!call.staysDry) await this.noteCall(audited, call, judgement);
    // What a command that only reads is given may differ from run to run, as a time does.
    const isOpen = unknown || (onlyReads && calls.some(({ sighting }) => sighting.changes.length > 0));
    if (isOpen) await this.approveAsWritten(audited, 'what the task does as it is written', doubt);
    if (unknown && !onlyReads) await this.noteNamedPaths(audited);
    const added = this.approvalsOf(audited.host).slice(before);
    if (added.some(({ scope }) => scope !== 'change'))
      this.files.note(reads.files, !audited.batch.run.setup.secrets.isEmpty);
  }

  noteInclude(audited: AuditedTask, doubt: Doubt): Promise<void> {
    return this.approveAsWritten(audited, 'whatever it includes', doubt);
  }

  /** `inventory` is its identity from before any task altered it. */
  async finish(setup: RunSetup, selection: Selection, inventory: identities.InventoryIdentity): Promise<SavedPlan> {
    const hosts = [...this.approvals].map(([name, approvals]) => ({
      name,
      isListed: inventory.hosts.has(name),
      approvals,
    }));
    if (hosts.some(({ approvals }) => approvals.some(({ scope }) => scope === 'task'))) {
      this.files.note(this.variableSources, !setup.secrets.isEmpty);
      for (const path of setup.files.loadedPaths) this.files.note([path], setup.secrets.holds(path));
    }
    const machines = [...this.machines].map(async ([name, { address, found }]) => ({
      name,
      address: await address,
      found: (await Promise.all([...found.values()].map(({ state }) => state))).filter((state) => state !== undefined),
    }));
    return {
      createdAt: new Date().toISOString(),
      playbooks: this.playbooks,
      selection,
      salt: this.digests.salt,
      extraVariables: await this.digests.slow(identities.extraVariablesIdentity(setup)),
      inventory: await this.digests.slow(inventory),
      files: await this.files.finish(),
      machines: await Promise.all(machines),
      hosts,
    };
  }

  private approvalsOf(host: string): Approval[] {
    const approvals = this.approvals.get(host) ?? [];
    this.approvals.set(host, approvals);
    return approvals;
  }

  private approve(audited: AuditedTask, approval: Omit<Approval, 'task'>): void {
    this.approvalsOf(audited.host).push({ task: shownName(audited), ...approval });
  }

  private async approveAsWritten(audited: AuditedTask, summary: string, doubt: Doubt | undefined): Promise<void> {
    const [digest, variables] = await Promise.all([
      this.digests.slow(identities.taskIdentity(audited)),
      this.digests.slow(identities.variablesIdentity(audited)),
    ]);
    const isKnown = this.approvalsOf(audited.host).some(
      (each) => each.digest === digest && each.variables === variables,
    );
    if (!isKnown) this.approve(audited, { scope: 'task', summary, undecided: doubt?.detail, digest, variables });
  }

  private async noteCall(audited: AuditedTask, foreseen: ForeseenCall, judgement: Judgement): Promise<void> {
    const { call, on, context, sighting, outcome } = foreseen;
    if (!context || !sighting.machine || outcome?.status === 'unreachable') return;
    this.machineOf(on, context.host);
    const number = ++this.calls;
    const hasFailed = outcome !== undefined && isFailure(outcome.status);
    const doubt = foreseen.doubt ?? (hasFailed ? foreseen.excuse : undefined);
    const isDue = !judgement.unknown && !judgement.onlyReads && doubt?.reason !== 'earlier-change';
    const shared = { call: number, undecided: doubt?.detail };
    const changes = sighting.changes.filter((change) => !isCacheUpdate(change));
    for (const change of changes.filter(identities.isExact))
      this.approve(audited, { scope: 'change', ...(this.drafts.get(change) as Draft), isDue, ...shared });

    const inexact = changes.find((change) => !identities.isExact(change));
    const mayDiffer =
      changes.length > 0 && foreseen.followsHiddenChange && DECLARATIVE.includes(shortName(call.module));
    if (judgement.unknown || !(inexact || mayDiffer || (doubt && doubt.reason !== 'command'))) return;
    const draft = inexact && this.drafts.get(inexact);
    const rendersTemplate = identities.rendersTemplate(call.module, context);
    this.approve(audited, {
      scope: 'call',
      summary: draft?.summary ?? `what ${shortName(call.module)} does with these arguments`,
      isDue: isDue && inexact !== undefined,
      digest: await this.digests.slow(identities.callIdentity(call.module, on, context)),
      variables: rendersTemplate ? await this.digests.slow(identities.variablesIdentity(audited)) : undefined,
      contents: await this.contentsOf(foreseen, context),
      preview: draft?.preview,
      ...shared,
    });
    for (const path of targetsOf(call))
      await this.noteState(
        on,
        context.host,
        pathSubject(context.host, path),
        hasSecretPaths(call, on),
        mayRemoveTree(audited),
      );
  }

  /** What comes from the controller is known, whatever the host has by then. */
  private async contentsOf(
    { call, sighting, outcome }: ForeseenCall,
    context: ModuleContext,
  ): Promise<string[] | undefined> {
    const name = shortName(call.module);
    if (!['copy', 'template'].includes(name) || call.args.has('remote_src')) return undefined;
    const own = outcome?.result.get('checksum');
    if (typeof own === 'string') return [await this.digests.slow(own)];
    const writes = sighting.changes.filter((change) => change.type === 'write');
    const digests = writes.map((write) => this.digests.of(write.sha1, name === 'copy' && isPublic(write, context)));
    return writes.length > 0 ? Promise.all(digests) : undefined;
  }

  private async noteNamedPaths(audited: AuditedTask): Promise<void> {
    for (const { on, host, targets, source, areSecret } of await namedPaths(audited)) {
      this.files.note(source ? [source] : [], areSecret);
      for (const path of targets)
        await this.noteState(on, host, pathSubject(host, path), areSecret, mayRemoveTree(audited));
    }
  }

  private machineOf(on: TaskOnHost, host: Observer): Machine {
    const [name, address] = [identities.machineName(on), identities.addressOf(host)];
    const machine = this.machines.get(name) ?? {
      address: this.digests.of(address, on.services.setup.secrets.maskText(address) === address),
      found: new Map(),
    };
    this.machines.set(name, machine);
    return machine;
  }

  /** A plan changes nothing, so whenever it looks it sees what a run starts from. */
  private noteState(
    on: TaskOnHost,
    host: Observer,
    subject: Subject,
    isSecret: boolean,
    isDeep = false,
  ): Promise<unknown> {
    const { found } = this.machineOf(on, host);
    const isOpen = !isSecret && !on.services.setup.secrets.holds(subject.name);
    const look = async (): Promise<FoundState> => {
      const state = await subject.state(isDeep);
      return {
        subject: await this.digests.of(subject.name, isOpen),
        path: isOpen ? subject.path : undefined,
        isUnnamed: (!isOpen && subject.path !== undefined) || undefined,
        state: await this.digests.of(state, state === null),
        isAssumed: subject.isAssumed || undefined,
        isDeep: isDeep || undefined,
      };
    };
    const earlier = found.get(subject.name);
    const entry = earlier && (earlier.isDeep || !isDeep) ? earlier : { isDeep, state: look().catch(unlessUsersFault) };
    found.set(subject.name, entry);
    return entry.state;
  }
}
