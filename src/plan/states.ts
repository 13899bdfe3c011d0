import type { Observer } from '../host/contract.ts';
import { listTree } from '../host/tree.ts';
import { substance } from '../kube/compare.ts';
import { describeObject, withoutKeys } from '../kube/fields.ts';
import type { Change } from '../modules/changes/executors.ts';
import { normalPath } from './pending.ts';

const COMES_WITH_NAMESPACE = /^(ServiceAccount \S+\/default|ConfigMap \S+\/kube-root-ca\.crt)$/;

/** What a change finds before it is made. */
export interface Subject {
  /** For messages, and to tell it from the machine's others. */
  readonly name: string;
  readonly path?: string;
  /** The server could not be asked, and the object is taken to be absent. */
  readonly isAssumed?: boolean;
  /** `isDeep` asks for all that a folder holds. */
  state(isDeep: boolean): Promise<unknown>;
}

/** Times and inodes are left out: a file that was written again with the same content has not moved. */
async function pathState(host: Observer, path: string, isDeep: boolean): Promise<unknown> {
  const { facts } = await host.observe(path, { literal: true, sha1: true });
  if (!facts) return null;
  const tree = isDeep && facts.kind === 'directory' ? await listTree(host, path, { literal: true }) : undefined;
  const inside = tree?.entries.map(({ name, facts }) => [name, facts.kind === 'file' && [facts.size, facts.mtime]]);
  return [facts.kind, facts.mode, facts.uid, facts.gid, facts.target, facts.sha1, inside];
}

export function pathSubject(host: Observer, path: string): Subject {
  const name = normalPath(path);
  return { name, path: name, state: (isDeep) => pathState(host, name, isDeep) };
}

export function subjectOf(change: Change, host: Observer): Subject | undefined {
  if (change.type === 'command' || change.type === 'opaque' || change.type === 'unpack') return undefined;
  if (change.type === 'mount') return { name: `the mount on ${change.path}`, state: async () => change.before };
  if (change.type !== 'object') return pathSubject(host, change.expects.path);
  if (change.kind === 'system') return undefined;
  const { before } = change.forecast;
  const state = async (): Promise<unknown> => (before ? withoutKeys(substance(before), ['status']) : null);
  const [name, isAssumed] = [describeObject(change.reference), change.expects === 'unknown'];
  return isAssumed && COMES_WITH_NAMESPACE.test(name) ? undefined : { name, isAssumed, state };
}
