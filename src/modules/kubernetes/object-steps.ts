import type { UserError } from '../../errors.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { Collection } from '../../kube/collection.ts';
import type { Strategy } from '../../kube/converge.ts';
import { type Resource, unknownKind } from '../../kube/discovery.ts';
import type { EditOutcome, ObjectEdit } from '../../kube/edits.ts';
import { nameOf, namespaceOf, textAt, withoutMetadata } from '../../kube/fields.ts';
import type { PlainObject } from '../../values/plain.ts';
import type { Dict } from '../../values/value.ts';
import { ModuleFailure, type Outcomes, type Plan } from '../contract.ts';
import { hideFields, returnedDiff } from './hidden-fields.ts';
import {
  collectionOf,
  dryRun,
  isObjectError,
  type ObjectChange,
  objectChange,
  Refusal,
  requireNamespace,
} from './object-change.ts';
import { timeoutMessage, type Waiting, waitUntilGone, waitUntilReady } from './waiting.ts';

/** What a `k8s` task wants for each of its objects. */
export interface Intent {
  readonly state: 'present' | 'absent' | 'patched';
  readonly strategy: Strategy;
  readonly deleteOptions: Dict;
  readonly waiting?: Waiting;
  readonly hidden?: readonly string[];
  readonly continueOnError: boolean;
  readonly returnsDiffs: boolean;
}

/** An object of the task, or why it is passed over. */
export type Selected = Dict | string;

/** As in Ansible, each object is judged, written and waited for before the next. `results` are those of the earlier ones. */
export async function planObjects(
  cluster: Cluster,
  intent: Intent,
  objects: readonly Selected[],
  results: readonly PlainObject[] = [],
): Promise<Plan> {
  const object = objects[results.length];
  const changed = results.some((result) => result.changed);
  if (object === undefined)
    return {
      result: results.length === 1 ? results[0] : { changed, result: { results } },
      registeredDiff: () => undefined,
    };
  const goOn = (result: PlainObject): Promise<Plan> => planObjects(cluster, intent, objects, [...results, result]);
  if (typeof object === 'string') return { next: () => goOn({ changed: false, msg: object, result: {} }) };

  const step = new ObjectStep(cluster, object, intent);
  const fail = (error: unknown, hasWritten: boolean): Promise<Plan> => {
    if (!isObjectError(error)) throw error;
    if (intent.continueOnError) return goOn(step.result(error));
    const result = error instanceof ModuleFailure ? error.result : {};
    throw new ModuleFailure(error.message, { ...result, changed: hasWritten }, error.hint);
  };
  try {
    const change = await step.plan();
    return {
      changes: change ? [change] : [],
      next: (outcomes) =>
        step.finish(change, outcomes).then(goOn, (error) => fail(error, changed || step.outcome.changed)),
    };
  } catch (error) {
    return { next: ({ applied }) => fail(error, applied && changed) };
  }
}

/** One object of a `k8s` task, from its dry run to the end of the wait for it. */
class ObjectStep {
  /** What is expected and, after `finish`, what happened. */
  outcome: EditOutcome = { changed: false };
  private duration: number | undefined;

  constructor(
    private readonly cluster: Cluster,
    private definition: Dict,
    private readonly intent: Intent,
  ) {}

  private get edit(): ObjectEdit {
    const { state, strategy, deleteOptions } = this.intent;
    if (state === 'absent') return { verb: 'delete', options: deleteOptions };
    return { verb: 'write', definition: this.definition, strategy, creates: state === 'present' };
  }

  private get method(): string | undefined {
    const { state, strategy } = this.intent;
    if (state === 'absent') return 'delete';
    if (state === 'patched' && !this.outcome.before) return undefined;
    if (strategy.kind === 'client-apply' || strategy.kind === 'server-apply') return 'apply';
    if (!this.outcome.before) return 'create';
    return strategy.kind === 'replace' ? 'replace' : 'update';
  }

  async plan(): Promise<ObjectChange | undefined> {
    const judged = await this.askServer();
    const assumed = this.intent.state === 'absent' ? { changed: false } : { after: this.definition, changed: true };
    const forecast: EditOutcome = judged ?? assumed;
    this.outcome = forecast;
    if (forecast.after) this.cluster.discovery.noteDefinition(forecast.after, true);
    if (!forecast.changed) return undefined;
    return objectChange(this.cluster, this.method ?? 'update', this.definition, {
      edit: this.edit,
      forecast,
      expects: judged ? undefined : 'unknown',
      hidden: this.intent.hidden,
      returnsError: true,
    });
  }

  async finish(change: ObjectChange | undefined, outcomes: Outcomes): Promise<PlainObject> {
    const made = outcomes.of(change);
    this.outcome = made ?? this.outcome;
    if (made?.error) throw made.error;
    if (!this.method) {
      this.cluster.client.caller.warn(
        `resource 'kind=${textAt(this.definition, 'kind')},name=${nameOf(this.definition)}' was not found but will not be created as 'state' parameter has been set to 'patched'`,
      );
    }
    if (outcomes.applied) await this.wait();
    return this.result();
  }

  result(error?: UserError): PlainObject {
    const { changed, before, after, answer } = this.outcome;
    const hasDiff = this.intent.returnsDiffs && !error && ['update', 'replace', 'apply'].includes(this.method ?? '');
    return {
      changed,
      diff: hasDiff && after ? returnedDiff(before, after, this.intent.hidden) : undefined,
      method: error ? undefined : this.method,
      result: hideFields(after ?? answer ?? new Map(), this.intent.hidden),
      duration: this.duration,
      error: error && { ...(error instanceof ModuleFailure && error.result), msg: error.message },
    };
  }

  /** Gives nothing if the object's kind or namespace is one that an earlier step is to make. */
  private async askServer(): Promise<EditOutcome | undefined> {
    const { discovery } = this.cluster;
    const [apiVersion = '', kind = ''] = [textAt(this.definition, 'apiVersion'), textAt(this.definition, 'kind')];
    const resource = await discovery.find(apiVersion, kind);
    if (!resource && discovery.isPromised(apiVersion, kind)) return undefined;
    if (!resource) throw unknownKind(apiVersion, kind);
    const collection = this.bind(resource);
    return dryRun(collection, this.definition, this.edit).catch((error: unknown) => {
      if (error instanceof Refusal && error.refused.missingNamespace) return undefined;
      throw error;
    });
  }

  private bind(resource: Resource): Collection {
    const typed = new Map(this.definition).set('apiVersion', resource.apiVersion).set('kind', resource.kind);
    // The server drops a namespace that a kind cannot have, but Ansible's record of an apply keeps it.
    const keepsNamespace = resource.namespaced || this.intent.strategy.kind === 'client-apply';
    this.definition = keepsNamespace ? typed : withoutMetadata(typed, ['namespace']);
    const collection = new Collection(this.cluster.client, resource, namespaceOf(this.definition));
    requireNamespace(collection);
    return collection;
  }

  private async wait(): Promise<void> {
    const { waiting, state } = this.intent;
    const object = state === 'absent' ? this.outcome.before : this.outcome.after;
    if (!waiting || !object) return;
    const collection = await collectionOf(this.definition, this.cluster);
    const waited = await (state === 'absent' ? waitUntilGone : waitUntilReady)(collection, object, waiting);
    this.duration = waited.seconds;
    if (state !== 'absent') this.outcome = { ...this.outcome, after: waited.objects[0] ?? object };
    if (!waited.met) throw new ModuleFailure(timeoutMessage(object, waited), this.result());
  }
}
