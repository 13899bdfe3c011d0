import type { Dict } from '../values/value.ts';
import { at, listAt, textAt } from './fields.ts';

export interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
}

function count(object: Dict, ...path: string[]): number {
  return Number(at(object, ...path) ?? 0);
}

/** The controller has seen the current spec, so the status is about that spec. */
export function isObserved(object: Dict): boolean {
  return at(object, 'status', 'observedGeneration') === at(object, 'metadata', 'generation');
}

function countsAre(object: Dict, wanted: number, fields: readonly string[]): boolean {
  return isObserved(object) && fields.every((field) => count(object, 'status', field) === wanted);
}

function deploymentIsReady(object: Dict): boolean {
  const complete = countsAre(object, count(object, 'spec', 'replicas'), ['replicas', 'availableReplicas']);
  return complete && count(object, 'status', 'unavailableReplicas') === 0;
}

function daemonSetIsReady(object: Dict): boolean {
  const wanted = count(object, 'status', 'desiredNumberScheduled');
  return countsAre(object, wanted, ['updatedNumberScheduled', 'numberReady']);
}

function statefulSetIsReady(object: Dict): boolean {
  const wanted = count(object, 'spec', 'replicas');
  if (!countsAre(object, wanted, ['replicas', 'readyReplicas'])) return false;
  if (textAt(object, 'spec', 'updateStrategy', 'type') === 'OnDelete') return true;
  const heldBack = count(object, 'spec', 'updateStrategy', 'rollingUpdate', 'partition');
  return count(object, 'status', 'updatedReplicas') >= wanted - heldBack;
}

function podIsReady(object: Dict): boolean {
  const containers = listAt(object, 'status', 'containerStatuses');
  return containers.length > 0 && containers.every((container) => at(container, 'ready') === true);
}

function operatorIsReady(object: Dict): boolean {
  const wanted = Object.entries({ Available: 'True', Degraded: 'False', Progressing: 'False' });
  return wanted.every(([type, status]) => meetsCondition(object, { type, status }));
}

const READY_WHEN = new Map([
  ['Deployment', deploymentIsReady],
  ['DaemonSet', daemonSetIsReady],
  ['StatefulSet', statefulSetIsReady],
  ['Pod', podIsReady],
  ['ClusterOperator', operatorIsReady],
]);

export function meetsCondition(object: Dict, { type, status, reason }: Condition): boolean {
  return listAt(object, 'status', 'conditions').some(
    (condition) =>
      textAt(condition, 'type') === type &&
      textAt(condition, 'status') === status &&
      (!reason || textAt(condition, 'reason') === reason),
  );
}

/** A kind with no rule of its own is ready once it exists. */
export function isReady(object: Dict, condition?: Condition): boolean {
  if (condition) return meetsCondition(object, condition);
  return READY_WHEN.get(textAt(object, 'kind') ?? '')?.(object) ?? true;
}
