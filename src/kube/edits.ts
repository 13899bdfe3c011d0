import { UserError } from '../errors.ts';
import { equal } from '../values/compare.ts';
import { dictFromPlain } from '../values/plain.ts';
import type { Dict, Value } from '../values/value.ts';
import { ApiError } from './api-error.ts';
import { define, guarded, type Strategy, type Transition, transition } from './converge.ts';
import { at, describeObject, listAt, nameOf, textAt, versionOf, withField } from './fields.ts';
import type { ObjectWriter } from './writer.ts';

export interface Scaling {
  readonly verb: 'scale';
  readonly replicas: number;
  /** An object with another size or version than these is left be. */
  readonly currentReplicas?: number;
  readonly resourceVersion?: string;
}

interface Tainting {
  readonly verb: 'taint';
  readonly taints: readonly Dict[];
  /** `only` also removes all other taints, if it has one to add. */
  readonly state: 'present' | 'only' | 'absent';
}

/** What is to be done to an object. It holds for any state of the object, so it can be made again after a conflict. */
export type ObjectEdit =
  | { readonly verb: 'write'; readonly definition: Dict; readonly strategy: Strategy; readonly creates: boolean }
  | { readonly verb: 'patch'; readonly patchType: 'merge' | 'json'; readonly patch: Value }
  | { readonly verb: 'delete'; readonly options: Dict }
  | Scaling
  | Tainting;

export interface EditOutcome extends Transition {
  /** What the server answered to a deletion: the object, or a Status. */
  readonly answer?: Dict;
}

/** Makes an edit, or its dry run. `beforeWrite` is told of the live object at each attempt. */
export async function editObject(
  writer: ObjectWriter,
  name: string | undefined,
  edit: ObjectEdit,
  beforeWrite?: (live: Dict | undefined) => Promise<void>,
): Promise<EditOutcome> {
  let answer: Dict | undefined;
  const write = async (live: Dict | undefined): Promise<Dict | undefined> => {
    await beforeWrite?.(live);
    answer = await writeEdit(writer, name ?? '', edit, live);
    return edit.verb === 'delete' ? undefined : answer;
  };
  const countOwners = edit.verb === 'write' && edit.strategy.kind === 'server-apply';
  const outcome = await transition(writer, name, write, countOwners);
  return edit.verb === 'delete' ? { ...outcome, answer } : outcome;
}

async function writeEdit(
  writer: ObjectWriter,
  name: string,
  edit: ObjectEdit,
  live: Dict | undefined,
): Promise<Dict | undefined> {
  if (edit.verb === 'write')
    return live || edit.creates ? define(writer, edit.definition, edit.strategy, live) : undefined;
  if (edit.verb === 'delete') {
    // The server refuses to delete a Namespace that is already on its way out.
    const leaving = textAt(live, 'kind') === 'Namespace' && at(live, 'metadata', 'deletionTimestamp');
    return !live || leaving ? live : writer.delete(name, edit.options);
  }
  if (!live) {
    const { namespace, resource } = writer.collection;
    const place = namespace ? ` in the namespace ${namespace}` : '';
    const message = `Failed to retrieve requested object: there is no ${resource.kind} '${name}'${place}.`;
    throw new ApiError(message, 404, 'Not Found', new Map());
  }
  if (edit.verb === 'patch') return writer.patch(name, edit.patchType, edit.patch);
  return edit.verb === 'scale' ? scale(writer, live, edit) : taint(writer, live, edit);
}

export function isJob(object: Dict): boolean {
  return textAt(object, 'kind') === 'Job';
}

function sizeField(object: Dict): string {
  return isJob(object) ? 'parallelism' : 'replicas';
}

export function sizeOf(object: Dict): Value | undefined {
  return at(object, 'spec', sizeField(object));
}

export function whyNotScaled(live: Dict, { resourceVersion, currentReplicas }: Scaling): string | undefined {
  const size = sizeOf(live);
  if (size === undefined) return `${describeObject(live)} has no spec.${sizeField(live)}, so it cannot be scaled.`;
  if (resourceVersion && resourceVersion !== versionOf(live)) {
    return `The resource version of ${describeObject(live)} is ${versionOf(live)}, not ${resourceVersion}.`;
  }
  if (currentReplicas !== undefined && currentReplicas !== Number(size)) {
    return `${describeObject(live)} has ${size} replicas, not ${currentReplicas}.`;
  }
  return undefined;
}

/** The scale subresource needs fewer rights than the object does. */
async function scale(writer: ObjectWriter, live: Dict, scaling: Scaling): Promise<Dict> {
  const { replicas } = scaling;
  if (whyNotScaled(live, scaling) || Number(sizeOf(live)) === replicas) return live;
  const name = nameOf(live) ?? '';
  const patch = guarded(dictFromPlain({ spec: { [sizeField(live)]: replicas } }), live);
  if (isJob(live)) return writer.patch(name, 'merge', patch);
  await writer.patch(name, 'merge', patch, { subresource: 'scale' });
  const written = writer.isDryRun ? undefined : await writer.collection.get(name);
  return written ?? withField(live, ['spec', 'replicas'], BigInt(replicas));
}

/** A taint is known by its key and effect. One given without an effect stands for all of its key. */
function covers(given: Value, taint: Value): boolean {
  const effect = textAt(given, 'effect');
  return textAt(given, 'key') === textAt(taint, 'key') && (!effect || effect === textAt(taint, 'effect'));
}

function taintsAfter(existing: readonly Value[], { taints: given, state }: Tainting): Value[] {
  const others = existing.filter((taint) => !given.some((one) => covers(one, taint)));
  if (state === 'absent') return others;
  const valueIn = (taint: Value): string => textAt(taint, 'value') ?? '';
  const adds = given.some((one) => !existing.some((taint) => covers(one, taint)));
  const updates = given.some((one) => existing.some((taint) => covers(one, taint) && valueIn(one) !== valueIn(taint)));
  if (!adds && !updates) return [...existing];
  if (!given.every((one) => one.has('effect'))) throw new UserError('A taint that is to be set needs an `effect`.');
  const wanted = given.map(
    (one) => existing.find((taint) => covers(one, taint) && valueIn(one) === valueIn(taint)) ?? one,
  );
  return state === 'only' && adds ? wanted : [...others, ...wanted];
}

async function taint(writer: ObjectWriter, node: Dict, tainting: Tainting): Promise<Dict> {
  const existing = listAt(node, 'spec', 'taints');
  const taints = taintsAfter(existing, tainting);
  if (equal(taints, existing)) return node;
  return writer.patch(nameOf(node) ?? '', 'merge', guarded(dictFromPlain({ spec: { taints } }), node));
}
