import { UserError } from '../errors.ts';
import { dumpJson, parseJson } from '../formats/json.ts';
import type { Host } from '../host/contract.ts';
import type { Forecast, Reverser, Verdict } from '../host/undo/contract.ts';
import { UnreachableError } from '../transport/contract.ts';
import { dictFromPlain } from '../values/plain.ts';
import { type Dict, isDict } from '../values/value.ts';
import type { ApiClient } from './client.ts';
import { type Cluster, openForWriting } from './cluster.ts';
import { Collection } from './collection.ts';
import { heldData, whatItHolds, whatRestoringDestroys } from './contents.ts';
import { guarded, transition } from './converge.ts';
import { at, describeObject, dictAt, listAt, textAt, uidOf } from './fields.ts';
import { type ObjectRecord, touchedDigest, wholeDigest } from './undo-record.ts';
import { ObjectWriter } from './writer.ts';

type Step<Name> = Extract<ObjectRecord, { step: Name }>;

const UNCHANGED: Verdict = { outcome: 'unchanged' };
const SILENT = { warn() {}, progress() {} };
/** Making these again would not bring back what was lost, or would repeat their work. */
const NOT_MADE_AGAIN = ['PersistentVolumeClaim', 'Job'];

/** The object's type and name alone. */
export function referenceOf({ apiVersion, kind, namespace, name }: ObjectRecord): Dict {
  return dictFromPlain({ apiVersion, kind, metadata: { namespace, name } });
}

/** The key under which a forecast notes what an object will be, or `undefined` if it will be gone. */
export function identityOf(server: string, object: Dict): string {
  const group = textAt(object, 'apiVersion')?.replace(/[^/]*$/, '');
  return `object ${server} ${group} ${describeObject(object)}`;
}

export async function openRecorded(host: Host, record: ObjectRecord): Promise<Cluster<ApiClient>> {
  if (!record.access) throw new UserError('the task held its own credentials, and those are not stored');
  const cluster = await openForWriting(host, record.access, SILENT);
  const { server } = cluster.client.endpoint;
  if (server !== record.server) throw new UserError(`the kubeconfig now leads to ${server}, not ${record.server}`);
  return cluster;
}

export async function readRecorded({ client, discovery }: Cluster, record: ObjectRecord): Promise<Dict | undefined> {
  const resource = await discovery.find(record.apiVersion, record.kind);
  return resource && new Collection(client, resource, record.namespace).get(record.name);
}

/** Undoes the creation, change or deletion of an object, unless someone has changed it since. */
export const reverseObject: Reverser = async (data, host, forecast) => {
  const record = data as ObjectRecord;
  try {
    return await new Reversal(await openRecorded(host, record), record, forecast).judge();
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
  private readonly reference: Dict;
  private readonly subject: string;

  constructor(
    private readonly cluster: Cluster<ApiClient>,
    private readonly record: ObjectRecord,
    private readonly forecast: Forecast,
  ) {
    this.reference = referenceOf(record);
    this.subject = describeObject(this.reference);
  }

  async judge(): Promise<Verdict> {
    const { record } = this;
    const key = this.noteKey(this.reference);
    const live = this.forecast.notes.has(key)
      ? (this.forecast.notes.get(key) as Dict | undefined)
      : await readRecorded(this.cluster, record);
    if (record.step === 'delete') return this.undoDeletion(record, live);
    const leaving = !live || at(live, 'metadata', 'deletionTimestamp');
    if (record.step === 'create') return leaving ? UNCHANGED : this.undoCreation(record, live);
    return leaving ? skipped(`${this.subject} has been deleted since`) : this.undoUpdate(record, live);
  }

  private noteKey(object: Dict): string {
    return identityOf(this.record.server, object);
  }

  private readonly isLeaving = (object: Dict): boolean =>
    this.forecast.notes.has(this.noteKey(object)) && !this.forecast.notes.get(this.noteKey(object));

  private async writer(): Promise<ObjectWriter> {
    const { apiVersion, kind, namespace } = this.record;
    return ObjectWriter.real(await this.cluster.collection(apiVersion, kind, namespace), this.cluster.client);
  }

  private undo(
    action: string,
    live: Dict | undefined,
    becomes: Dict | undefined,
    write: (objects: ObjectWriter) => Promise<unknown>,
  ): Extract<Verdict, { outcome: 'undo' }> {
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
    const holding = await whatItHolds(this.cluster, live, this.isLeaving);
    if (holding) return skipped(`${this.subject} stays: ${holding}`);
    if (wholeDigest(live) !== record.wrote) return skipped(`${this.subject} has been changed since`);
    const options = dictFromPlain({ propagationPolicy: 'Background', preconditions: { uid: uidOf(live) } });
    return this.undo(`delete ${this.subject}`, live, undefined, (objects) => objects.delete(record.name, options));
  }

  private async undoUpdate(record: Step<'update'>, live: Dict): Promise<Verdict> {
    const reverse = dictAt(parseJson(record.reverse));
    const now = touchedDigest(live, reverse);
    if (reverse.size === 0 || now === record.was) return UNCHANGED;
    if (now !== record.wrote) return skipped(`${this.subject} has been changed since`);
    // A controller may write the status at any moment, so only the fields in question are checked again.
    const write = async (objects: ObjectWriter, current: Dict | undefined): Promise<Dict> => {
      // Another host that made the same change may have been quicker.
      if (current && touchedDigest(current, reverse) === record.was) return current;
      if (!current || touchedDigest(current, reverse) !== record.wrote) {
        throw new UserError(`${this.subject} was changed during the rollback.`);
      }
      return objects.patch(record.name, 'merge', guarded(reverse, current));
    };
    const restored = patched(live, reverse);
    const harm = await whatRestoringDestroys(this.cluster, live, restored, this.isLeaving);
    const step = this.undo(`restore ${this.subject}`, live, restored, (objects) =>
      transition(objects, record.name, (current) => write(objects, current)),
    );
    return { ...step, loss: harm && `to restore ${this.subject} ${harm}` };
  }

  private undoDeletion(record: Step<'delete'>, live: Dict | undefined): Verdict {
    const object = dictAt(parseJson(record.object));
    const isLeaving = at(live, 'metadata', 'deletionTimestamp') !== undefined;
    if (live && !isLeaving) {
      // One that looks the same does not hold the same.
      const isAlike = !heldData(object) && wholeDigest(live) === wholeDigest(object);
      if (uidOf(live) === record.uid || isAlike) return UNCHANGED;
      if (!heldData(object)) return skipped(`${this.subject} has been made anew since`);
      return { outcome: 'irreversible', reason: `the new ${this.subject} is not the one that was deleted` };
    }
    const controlled = listAt(object, 'metadata', 'ownerReferences').some((owner) => at(owner, 'controller'));
    if (controlled || NOT_MADE_AGAIN.includes(record.kind)) {
      return {
        outcome: 'irreversible',
        reason: `a new ${this.subject} would not be the one that was deleted`,
        isHarmless: record.kind !== 'PersistentVolumeClaim',
      };
    }
    if (isLeaving) return { outcome: 'irreversible', reason: `${this.subject} is still being deleted` };
    const loss = heldData(object) ? `what ${this.subject} held was deleted with it, and cannot be restored` : undefined;
    const action = `create ${this.subject}${loss ? ', without what it held' : ''}`;
    return { ...this.undo(action, undefined, object, (objects) => objects.create(object)), loss };
  }
}
