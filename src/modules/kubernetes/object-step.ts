import type { UserError } from '../../errors.ts';
import { ApiError, hasStatus } from '../../kube/api-error.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { Collection, type WriteOptions } from '../../kube/collection.ts';
import { withoutQuotedSecret } from '../../kube/compare.ts';
import { type Strategy, type Transition, transition, writeFor } from '../../kube/converge.ts';
import { type Resource, unknownKind } from '../../kube/discovery.ts';
import { at, describeObject, nameOf, namespaceOf, textAt, withoutMetadata } from '../../kube/fields.ts';
import type { PlainObject } from '../../values/plain.ts';
import type { Dict } from '../../values/value.ts';
import { ModuleFailure } from '../contract.ts';
import { hideFields } from './hidden-fields.ts';
import { requireNamespace } from './object-change.ts';
import { timeoutMessage, type Waiting, waitUntilGone, waitUntilReady } from './waiting.ts';

/** What a `k8s` task wants for each of its objects. */
export interface Intent {
  readonly state: 'present' | 'absent' | 'patched';
  readonly strategy: Strategy;
  readonly deleteOptions: Dict;
  readonly waiting?: Waiting;
  readonly hidden?: readonly string[];
}

/** One object of a `k8s` task, from its dry run to the end of the wait for it. */
export class ObjectStep {
  /** What is expected and, after `perform`, what happened. */
  outcome: Transition = { changed: false };
  error: UserError | undefined;
  /** Whether the server itself said what to expect. */
  judged = true;
  private collection: Collection | undefined;
  private deletionAnswer: Dict | undefined;
  private duration: number | undefined;

  constructor(
    private readonly cluster: Cluster,
    public definition: Dict,
    private readonly intent: Intent,
  ) {}

  private get apiVersion(): string {
    return textAt(this.definition, 'apiVersion') ?? '';
  }

  private get kind(): string {
    return textAt(this.definition, 'kind') ?? '';
  }

  get method(): string | undefined {
    const { state, strategy } = this.intent;
    if (state === 'absent') return 'delete';
    if (state === 'patched' && !this.outcome.before) return undefined;
    if (strategy.kind === 'client-apply' || strategy.kind === 'server-apply') return 'apply';
    if (!this.outcome.before) return 'create';
    return strategy.kind === 'replace' ? 'replace' : 'update';
  }

  /** Asks the server for a dry run. That of a new object is needed only if `thorough`: it is a change in any case. */
  async preview(thorough: boolean): Promise<void> {
    const { discovery } = this.cluster;
    const resource = await discovery.find(this.apiVersion, this.kind);
    if (resource) this.outcome = await this.run(resource, { dryRun: true, skipCreation: !thorough });
    else if (this.intent.state === 'absent' && discovery.isPromised(this.apiVersion, this.kind)) return;
    else if (discovery.isPromised(this.apiVersion, this.kind)) this.assumeChange();
    else throw unknownKind(this.apiVersion, this.kind);
    if (this.outcome.after) discovery.noteDefinition(this.outcome.after, true);
  }

  /** For an object that the server cannot judge until earlier ones are written. */
  assumeChange(): void {
    this.judged = false;
    this.outcome = { after: this.intent.state === 'absent' ? undefined : this.definition, changed: true };
  }

  /** A dry run once the earlier objects are written. */
  async previewInTurn(): Promise<void> {
    this.outcome = { changed: false };
    this.judged = true;
    this.outcome = await this.run(await this.cluster.discovery.require(this.apiVersion, this.kind), { dryRun: true });
  }

  async perform(): Promise<Transition> {
    const { discovery } = this.cluster;
    this.outcome = { changed: false };
    this.error = undefined;
    this.outcome = await this.run(await discovery.require(this.apiVersion, this.kind), { dryRun: false });
    const { before, after } = this.outcome;
    discovery.noteDefinition(after ?? before ?? new Map(), after !== undefined);
    return this.outcome;
  }

  async wait(): Promise<void> {
    const { waiting, state } = this.intent;
    const object = state === 'absent' ? this.outcome.before : this.outcome.after;
    if (!waiting || !object || !this.collection || this.error) return;
    const waited = await (state === 'absent' ? waitUntilGone : waitUntilReady)(this.collection, object, waiting);
    this.duration = waited.seconds;
    if (state !== 'absent') this.outcome = { ...this.outcome, after: waited.objects[0] ?? object };
    if (!waited.met) throw new ModuleFailure(timeoutMessage(object, waited), this.result());
  }

  result(): PlainObject {
    const { changed, after } = this.outcome;
    const { error } = this;
    return {
      changed,
      method: error ? undefined : this.method,
      result: hideFields(this.deletionAnswer ?? after ?? new Map(), this.intent.hidden),
      duration: this.duration,
      error: error && { ...(error instanceof ModuleFailure && error.result), msg: error.message },
    };
  }

  private async run(resource: Resource, mode: { dryRun: boolean; skipCreation?: boolean }): Promise<Transition> {
    const collection = this.bind(resource);
    const { state, strategy } = this.intent;
    const write = writeFor(collection, this.definition, strategy);
    const step = async (live: Dict | undefined, options: WriteOptions): Promise<Dict | undefined> => {
      if (state === 'absent') return live && this.delete(collection, live, options);
      if (live) return write(live, options);
      if (state === 'patched') return undefined;
      return mode.skipCreation ? this.definition : this.create(() => write(live, options), options);
    };
    try {
      const countOwners = strategy.kind === 'server-apply';
      return await transition(collection, nameOf(this.definition), step, { ...mode, countOwners });
    } catch (error) {
      throw error instanceof ApiError ? this.refusal(error) : error;
    }
  }

  private bind(resource: Resource): Collection {
    const typed = new Map(this.definition).set('apiVersion', resource.apiVersion).set('kind', resource.kind);
    // The server drops a namespace that a kind cannot have, but Ansible's record of an apply keeps it.
    const keepsNamespace = resource.namespaced || this.intent.strategy.kind === 'client-apply';
    this.definition = keepsNamespace ? typed : withoutMetadata(typed, ['namespace']);
    this.collection = new Collection(this.cluster.client, resource, namespaceOf(this.definition));
    requireNamespace(this.collection);
    return this.collection;
  }

  /** In a dry run, the namespace may be one that an earlier step would have made. */
  private async create(write: () => Promise<Dict | undefined>, { dryRun }: WriteOptions): Promise<Dict | undefined> {
    try {
      return await write();
    } catch (error) {
      if (!dryRun || !hasStatus(error, 404) || !error.missingNamespace) throw error;
      this.judged = false;
      return this.definition;
    }
  }

  private async delete(collection: Collection, live: Dict, options: WriteOptions): Promise<undefined> {
    // The server refuses to delete a Namespace that is already on its way out.
    const leaving = this.kind === 'Namespace' && at(live, 'metadata', 'deletionTimestamp');
    this.deletionAnswer = leaving
      ? live
      : await collection.delete(nameOf(live) ?? '', this.intent.deleteOptions, options);
    return undefined;
  }

  private refusal(error: ApiError): ModuleFailure {
    const verb = this.intent.state === 'absent' ? 'delete' : 'write';
    const cause = withoutQuotedSecret(error.message, this.definition);
    return new ModuleFailure(`Failed to ${verb} ${describeObject(this.definition)}: ${cause}`, {
      status: error.status,
      reason: error.statusText,
    });
  }
}
