import { UserError } from '../errors.ts';
import { FIRST_CHANGE, newForecast, type Surveyor } from '../host/undo/contract.ts';
import type { StoredRecord } from '../host/undo/store.ts';
import { UnreachableError } from '../transport/contract.ts';
import type { Dict } from '../values/value.ts';
import type { Cluster } from './cluster.ts';
import { at, describeObject, listAt, namespaceOf, textAt, uidOf } from './fields.ts';
import { identityOf, openRecorded, readRecorded, referenceOf, reverseObject } from './reverser.ts';
import type { ObjectRecord } from './undo-record.ts';
import { canUse, listUsers, uses } from './users.ts';

const dataOf = ({ data }: StoredRecord): ObjectRecord => data as ObjectRecord;
const keyOf = (record: StoredRecord): string => identityOf(dataOf(record).server, referenceOf(dataOf(record)));

/** The object as it is now. A server that cannot be asked is for the record's own step to report. */
async function look(record: StoredRecord): Promise<{ cluster: Cluster; live: Dict | undefined } | undefined> {
  try {
    const cluster = await openRecorded(record.host, dataOf(record));
    return { cluster, live: await readRecorded(cluster, dataOf(record)) };
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof UnreachableError) throw error;
    return undefined;
  }
}

/** The records of what the runs made and deleted again, such as a test's namespace and all that was in it. */
async function findScratch(records: readonly StoredRecord[]): Promise<StoredRecord[]> {
  const scratch = new Set<StoredRecord>();
  for (const [index, record] of records.entries()) {
    const deletion = dataOf(record);
    if (deletion.step !== 'delete') continue;
    const earlier = records.slice(0, index + 1);
    const own = earlier.filter((each) => keyOf(each) === keyOf(record));
    const [first] = own;
    if (!first || dataOf(first).step !== 'create') continue;
    const seen = await look(record);
    // A record is stored before its step, which may have failed.
    if (!seen || (uidOf(seen.live) === deletion.uid && !at(seen.live, 'metadata', 'deletionTimestamp'))) continue;
    const isInside = ({ server, namespace }: ObjectRecord): boolean =>
      deletion.kind === 'Namespace' && server === deletion.server && namespace === deletion.name;
    for (const each of [...own, ...earlier.filter((one) => one.sequence > first.sequence && isInside(dataOf(one)))])
      scratch.add(each);
  }
  return [...scratch];
}

function ownersOf(object: Dict): (string | undefined)[] {
  return listAt(object, 'metadata', 'ownerReferences').map((owner) => textAt(owner, 'uid'));
}

/** The uids of the object and of those among `others` that Kubernetes deletes with it. */
function familyOf(object: Dict, others: readonly Dict[]): Set<string | undefined> {
  const family = new Set([uidOf(object)]);
  for (const uid of family) for (const other of others) if (ownersOf(other).includes(uid)) family.add(uidOf(other));
  return family;
}

/** Why the objects cannot be deleted, given the `others` as the rollback would leave them. */
function harmOfDeleting(doomed: readonly Dict[], others: readonly Dict[]): string | undefined {
  const byUid = new Map(others.map((other) => [uidOf(other), other]));
  const going = new Set<string | undefined>();
  for (const object of doomed) {
    const family = familyOf(object, others);
    // A pod's own claim is meant to go with it.
    const isLasting = (claim: Dict): boolean =>
      !listAt(claim, 'metadata', 'ownerReferences').some((owner) => at(owner, 'kind') === 'Pod');
    const claim = others.find(
      (other) => family.has(uidOf(other)) && at(other, 'spec', 'volumeName') && isLasting(other),
    );
    if (claim) return `${describeObject(claim)} may hold data, and would be deleted with ${describeObject(object)}`;
    for (const uid of family) going.add(uid);
  }
  // A workload answers for its pods, which follow its template.
  const staying = others.filter((other) => !going.has(uidOf(other)) && !ownersOf(other).some((uid) => byUid.has(uid)));
  for (const object of doomed) {
    const user = staying.find((each) => uses(each, object));
    if (user) return `${describeObject(user)} stays, and uses ${describeObject(object)}, which the run created`;
  }
  return undefined;
}

/** Foresees the undoing of one server's records, given oldest first, and says what harm it would do. */
async function foreseeHarm(server: string, records: readonly StoredRecord[]): Promise<string | undefined> {
  const forecast = newForecast();
  const undone = new Map<string, StoredRecord>();
  for (const record of records.toReversed()) {
    const verdict = await reverseObject(record.data, record.host, forecast);
    const loss = verdict.outcome === 'undo' ? verdict.loss : undefined;
    const stop = verdict.outcome === 'irreversible' && !verdict.isHarmless ? verdict.reason : loss;
    // What took the place of something that cannot come back is all that there is.
    if (stop && undone.has(keyOf(record))) return stop;
    if (stop) break;
    if (verdict.outcome === 'undo') undone.set(keyOf(record), record);
  }
  const doomed: Dict[] = [];
  const others = new Map<string, Dict>();
  const listed = new Set<string | undefined>();
  for (const [key, record] of undone) {
    const { cluster, live } = (!forecast.notes.get(key) && (await look(record))) || {};
    if (!cluster || !live) continue;
    doomed.push(live);
    if (listed.has(undefined) || listed.has(namespaceOf(live))) continue;
    listed.add(namespaceOf(live));
    for (const user of await listUsers(cluster, namespaceOf(live))) others.set(identityOf(server, user), user);
  }
  for (const key of undone.keys()) {
    const becomes = forecast.notes.get(key) as Dict | undefined;
    if (becomes && canUse(becomes)) others.set(key, becomes);
    else others.delete(key);
  }
  const lasting = [...others.values()].filter((other) => !at(other, 'metadata', 'deletionTimestamp'));
  return harmOfDeleting(doomed, lasting);
}

/** Objects need each other in any order, so half of them is not taken from the other half. */
export const surveyObjects: Surveyor = async (all) => {
  const records = all.filter(({ type }) => type === 'object');
  const scratch = await findScratch(records);
  const lasting = records.filter((record) => !scratch.includes(record));
  const servers = new Set(lasting.map((record) => dataOf(record).server));
  const obstacles = async () => {
    const harms = [...servers].map((server) =>
      foreseeHarm(
        server,
        lasting.filter((record) => dataOf(record).server === server),
      ),
    );
    return (await Promise.all(harms)).flatMap((reason) => (reason ? [{ sequence: FIRST_CHANGE, reason }] : []));
  };
  return { scratch, obstacles };
};
