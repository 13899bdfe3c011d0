import { UserError } from '../errors.ts';
import { dumpJson, parseJson } from '../formats/json.ts';
import type { Forecast, Reverser, Verdict } from '../host/undo/contract.ts';
import { UnreachableError } from '../transport/contract.ts';
import { dictFromPlain } from '../values/plain.ts';
import { type Dict, isDict } from '../values/value.ts';
import type { ApiClient } from './client.ts';
import { type Cluster, openForWriting } from './cluster.ts';
import { Collection } from './collection.ts';
import { whatItHolds } from './contents.ts';
import { guarded, transition } from './converge.ts';
import { at, describeObject, dictAt, listAt, textAt, uidOf } from './fields.ts';
import { type ObjectRecord, touchedDigest, wholeDigest } from './undo-record.ts';
import { ObjectWriter } from './writer.ts';

type Step<Name> = Extract<ObjectRecord, { step: Name }>;

const UNCHANGED: Verdict = { outcome: 'unchanged' };
const SILENT = { warn() {}, progress() {} };
/** Making these again would not bring back what was lost, or would repeat their work. */
const NOT_MADE_AGAIN = ['PersistentVolumeClaim', 'Job'];
const CONTAINERS = ['Namespace', 'CustomResourceDefinition'];

/** Undoes the creation, change or deletion of an object, unless someone has changed it since. */
export const reverseObject: Reverser = async (data, host, forecast) => {
  const record = data as ObjectRecord;
  if (!record.access) {
    return { outcome: 'irreversible', reason: 'the task held its own credentials, and those are not stored' };
  }
  try {
    const cluster = await openForWriting(host, record.access, SILENT);
    const { server } = cluster.client.endpoint;
    if (server !== record.server) throw new UserError(`the kubeconfig now leads to ${server}, not ${record.server}`);
    return await new Reversal(cluster, record, forecast).judge();
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof UnreachableError) throw error;
    return { outcome: 'irreversible', reason: error.message.replace(/\.$/, '') };
  }
};

function skipped(reason: string): Verdict {
  return { outcome: 'skipped', reason };
}

function patched(object: Dict, patch: Dict): Dict {
  const result = new Map(object);
  for (const [key, value] of patch) {
    if (value === null) result.delete(key);
    else result.set(key, isDict(value) ? patched(dictAt(object, key), value) : value);
  }
  return result;
}

class Reversal {
  /** The object's type and name alone. */
  private readonly reference: Dict;
  private readonly subject: string;

  constructor(
    private readonly cluster: Cluster<ApiClient>,
    private readonly record: ObjectRecord,
    private readonly forecast: Forecast,
  ) {
    const { apiVersion, kind, namespace, name } = record;
    this.reference = dictFromPlain({ apiVersion, kind, metadata: { namespace, name } });
    this.subject = describeObject(this.reference);
  }

  async judge(): Promise<Verdict> {
    const { record } = this;
    const key = this.noteKey(this.reference);
    const live = this.forecast.notes.has(key) ? (this.forecast.notes.get(key) as Dict | undefined) : await this.read();
    if (record.step === 'delete') return this.undoDeletion(record, live);
    const leaving = !live || at(live, 'metadata', 'deletionTimestamp');
    if (record.step === 'create') return leaving ? UNCHANGED : this.undoCreation(record, live);
    return leaving ? skipped(`${this.subject} has been deleted since`) : this.undoUpdate(record, live);
  }

  private noteKey(object: Dict): string {
    const group = textAt(object, 'apiVersion')?.replace(/[^/]*$/, '');
    return `object ${this.record.server} ${group} ${describeObject(object)}`;
  }

  private async read(): Promise<Dict | undefined> {
    const { apiVersion, kind, namespace, name } = this.record;
    const resource = await this.cluster.discovery.find(apiVersion, kind);
    return resource && new Collection(this.cluster.client, resource, namespace).get(name);
  }

  private async writer(): Promise<ObjectWriter> {
    const { apiVersion, kind, namespace } = this.record;
    return ObjectWriter.real(await this.cluster.collection(apiVersion, kind, namespace), this.cluster.client);
  }

  private undo(
    action: string,
    live: Dict | undefined,
    becomes: Dict | undefined,
    write: (objects: ObjectWriter) => Promise<unknown>,
  ): Verdict {
    this.forecast.notes.set(this.noteKey(this.reference), becomes);
    const { kind, namespace = '', name } = this.record;
    return {
      outcome: 'undo',
      action,
      displaces: live && { name: `objects/${namespace}/${kind}/${name}`, text: dumpJson(live) },
      apply: async () => {
        await write(await this.writer());
        if (becomes) this.cluster.discovery.noteDefinition(becomes, true);
      },
    };
  }

  private async undoCreation(record: Step<'create'>, live: Dict): Promise<Verdict> {
    const { notes } = this.forecast;
    const isLeaving = (held: Dict): boolean => notes.has(this.noteKey(held)) && !notes.get(this.noteKey(held));
    const holding = await whatItHolds(this.cluster, live, isLeaving);
    if (holding) return skipped(`${this.subject} stays: ${holding}`);
    if (wholeDigest(live) !== record.wrote) return skipped(`${this.subject} has been changed since`);
    const options = dictFromPlain({ propagationPolicy: 'Background', preconditions: { uid: uidOf(live) } });
    return this.undo(`delete ${this.subject}`, live, undefined, (objects) => objects.delete(record.name, options));
  }

  private undoUpdate(record: Step<'update'>, live: Dict): Verdict {
    const reverse = dictAt(parseJson(record.reverse));
    const now = touchedDigest(live, reverse);
    if (reverse.size === 0 || now === record.was) return UNCHANGED;
    if (now !== record.wrote) return skipped(`${this.subject} has been changed since`);
    // A controller may write the status at any moment, so only the fields in question are checked again.
    const write = async (objects: ObjectWriter, current: Dict | undefined): Promise<Dict> => {
      if (!current || touchedDigest(current, reverse) !== record.wrote) {
        throw new UserError(`${this.subject} was changed during the rollback.`);
      }
      return objects.patch(record.name, 'merge', guarded(reverse, current));
    };
    return this.undo(`restore ${this.subject}`, live, patched(live, reverse), (objects) =>
      transition(objects, record.name, (current) => write(objects, current)),
    );
  }

  private undoDeletion(record: Step<'delete'>, live: Dict | undefined): Verdict {
    const object = dictAt(parseJson(record.object));
    if (at(live, 'metadata', 'deletionTimestamp')) return skipped(`${this.subject} is still being deleted`);
    if (live && (uidOf(live) === record.uid || wholeDigest(live) === wholeDigest(object))) return UNCHANGED;
    if (live) return skipped(`${this.subject} has been made anew since`);
    const controlled = listAt(object, 'metadata', 'ownerReferences').some((owner) => at(owner, 'controller'));
    if (controlled || NOT_MADE_AGAIN.includes(record.kind)) {
      return {
        outcome: 'irreversible',
        reason: `a new ${this.subject} would not be the one that was deleted`,
        isHarmless: record.kind !== 'PersistentVolumeClaim',
      };
    }
    const action = `create ${this.subject}${CONTAINERS.includes(record.kind) ? ', without what it held' : ''}`;
    return this.undo(action, undefined, object, (objects) => objects.create(object));
  }
}
