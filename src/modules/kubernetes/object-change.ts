import { UserError } from '../../errors.ts';
import type { ChangeOf, Diff, Host } from '../../host/contract.ts';
import { recordUndo } from '../../host/undo/store.ts';
import { ApiError, NoAnswerError } from '../../kube/api-error.ts';
import type { Caller } from '../../kube/client.ts';
import { type Cluster, openForWriting } from '../../kube/cluster.ts';
import type { Collection } from '../../kube/collection.ts';
import { objectDiff, withoutQuotedSecret } from '../../kube/compare.ts';
import type { Transition } from '../../kube/converge.ts';
import { type EditOutcome, editObject, type ObjectEdit } from '../../kube/edits.ts';
import { type Eviction, evict } from '../../kube/eviction.ts';
import { describeObject, nameOf, namespaceOf, textAt, uidOf, versionOf } from '../../kube/fields.ts';
import type { ClusterOptions } from '../../kube/options.ts';
import { undoData } from '../../kube/undo-record.ts';
import { ObjectWriter } from '../../kube/writer.ts';
import { UnreachableError } from '../../transport/contract.ts';
import { dictFromPlain } from '../../values/plain.ts';
import type { Dict } from '../../values/value.ts';
import type { Executor } from '../changes/executors.ts';
import { ModuleFailure } from '../contract.ts';
import { hideFields } from './hidden-fields.ts';

export interface ObjectOutcome extends EditOutcome {
  /** Only for a change with `returnsError`. */
  readonly error?: UserError;
}

/** The one type of change that the API modules plan. */
export interface ObjectChange extends ChangeOf<'object', ObjectOutcome> {
  /** It may hold credentials. */
  readonly access: ClusterOptions;
  /** The object's `apiVersion`, `kind`, namespace and name. */
  readonly reference: Dict;
  readonly edit: ObjectEdit | Eviction;
  /** `unknown` if the server could not be asked, for want of the object's kind or namespace. */
  readonly expects: { readonly uid?: string; readonly resourceVersion?: string } | 'absent' | 'unknown';
  /** What the edit does to an object that is as expected. */
  readonly forecast: Transition;
  /** The fields that the diff leaves out. */
  readonly hidden?: readonly string[];
  /** A fault of this one object is the outcome, and the module judges it. */
  readonly returnsError?: boolean;
}

type Details = Pick<ObjectChange, 'edit' | 'forecast'> &
  Partial<Pick<ObjectChange, 'expects' | 'hidden' | 'returnsError'>>;

/** `object` is a definition or a live object, and `verb` starts the summary. */
export function objectChange(cluster: Cluster, verb: string, object: Dict, details: Details): ObjectChange {
  const { before } = details.forecast;
  const generateName = textAt(object, 'metadata', 'generateName');
  const metadata = { namespace: namespaceOf(object), name: nameOf(object), generateName };
  return {
    type: 'object',
    kind: details.edit.verb === 'evict' ? 'system' : 'object',
    summary: `${verb} ${describeObject(object)}`,
    access: cluster.options,
    reference: dictFromPlain({ apiVersion: textAt(object, 'apiVersion'), kind: textAt(object, 'kind'), metadata }),
    ...details,
    expects: details.expects ?? (before ? { uid: uidOf(before), resourceVersion: versionOf(before) } : 'absent'),
  };
}

/** Asks the server what an edit would do. `object` names what is edited. */
export function dryRun(collection: Collection, object: Dict, edit: ObjectEdit): Promise<EditOutcome> {
  return editObject(ObjectWriter.dryRun(collection), nameOf(object), edit).catch(refusalOf(object, edit));
}

export interface PlannedEdit {
  /** Absent if the object is as it should be. */
  readonly change: ObjectChange | undefined;
  /** The object as it is going to be. */
  readonly forecast: Dict;
}

/** Plans a change to an object that must exist. */
export async function planEdit(
  cluster: Cluster,
  collection: Collection,
  { verb, name, ...details }: { verb: string; name: string; edit: ObjectEdit; hidden?: readonly string[] },
): Promise<PlannedEdit> {
  requireNamespace(collection);
  const { resource, namespace } = collection;
  const object = dictFromPlain({ apiVersion: resource.apiVersion, kind: resource.kind, metadata: { namespace, name } });
  const forecast = await dryRun(collection, object, details.edit);
  const change = forecast.changed ? objectChange(cluster, verb, object, { ...details, forecast }) : undefined;
  return { change, forecast: forecast.after ?? object };
}

export function requireNamespace({ resource, namespace }: Collection): void {
  if (resource.namespaced && !namespace) {
    throw new UserError(`Namespace is required for ${resource.apiVersion}.${resource.kind}`, {
      hint: 'Give `namespace`, in the definition or beside it.',
    });
  }
}

export async function collectionOf(definition: Dict, cluster: Cluster): Promise<Collection> {
  const [apiVersion = '', kind = ''] = [textAt(definition, 'apiVersion'), textAt(definition, 'kind')];
  const collection = await cluster.collection(apiVersion, kind, namespaceOf(definition));
  requireNamespace(collection);
  return collection;
}

/** A fault of one object, as opposed to the loss of the host or of the server. */
export function isObjectError(error: unknown): error is UserError {
  return error instanceof UserError && !(error instanceof UnreachableError || error instanceof NoAnswerError);
}

/** The server refused to write an object. */
export class Refusal extends ModuleFailure {
  constructor(
    message: string,
    readonly refused: ApiError,
  ) {
    super(message, { status: refused.status, reason: refused.statusText });
  }
}

function refusalOf(object: Dict, { verb }: ObjectEdit): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof ApiError)) throw error;
    const cause = withoutQuotedSecret(error.message, object);
    throw new Refusal(`Failed to ${verb} ${describeObject(object)}: ${cause}`, error);
  };
}

function isAsExpected({ expects }: ObjectChange, live: Dict | undefined): boolean {
  if (typeof expects === 'string') return expects === 'absent' && !live;
  return expects.uid === uidOf(live) && expects.resourceVersion === versionOf(live);
}

async function applyObjectChange(change: ObjectChange, host: Host, caller: Caller): Promise<ObjectOutcome> {
  const { reference, edit, summary, forecast } = change;
  const cluster = await openForWriting(host, change.access, caller);
  const collection = await collectionOf(reference, cluster);
  const writer = ObjectWriter.real(collection, cluster.client);
  if (edit.verb === 'evict') {
    await evict(writer, { name: nameOf(reference) ?? '', uid: uidOf(forecast.before) }, edit, cluster.openedAt);
    return forecast;
  }
  let recorded: string | undefined;
  const record = async (step: Transition): Promise<void> => {
    if (!host.access.undo || !step.changed) return;
    const data = undoData(cluster, step);
    if (JSON.stringify(data) !== recorded) await recordUndo(host, { type: 'object', summary, data });
    recorded = JSON.stringify(data);
  };
  // The record comes before the write. For an object that has moved since the plan, it takes a new dry run.
  const beforeWrite = async (live: Dict | undefined): Promise<void> => {
    if (!host.access.undo || recorded) return;
    await record(isAsExpected(change, live) ? forecast : await dryRun(collection, reference, edit));
  };
  const outcome = await editObject(writer, nameOf(reference), edit, beforeWrite).catch(refusalOf(reference, edit));
  // A dry run cannot foresee a generated name or an allocated address.
  await record(outcome);
  cluster.discovery.noteDefinition(outcome.after ?? outcome.before ?? new Map(), outcome.after !== undefined);
  return outcome;
}

export const objectExecutor: Executor<ObjectChange> = {
  diff({ reference, edit, forecast, hidden }): Diff | undefined {
    if (edit.verb === 'evict') return undefined;
    const [before, after] = [forecast.before, forecast.after].map((object) => object && hideFields(object, hidden));
    return { ...objectDiff(before, after), subject: describeObject(reference) };
  },
  apply: (change, host, context) =>
    applyObjectChange(change, host, context).catch((error: unknown) => {
      if (change.returnsError && isObjectError(error)) return { changed: false, error };
      throw error;
    }),
};
