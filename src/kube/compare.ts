import { dumpYaml } from '../formats/yaml-dump.ts';
import type { Diff } from '../host/contract.ts';
import { equal } from '../values/compare.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';
import { at, describeObject, dictAt, listAt, textAt, withField, withoutKeys, withoutMetadata } from './fields.ts';
import { LAST_APPLIED } from './last-applied.ts';

const BOOKKEEPING = ['resourceVersion', 'generation', 'managedFields'];
const SECRET_PATHS = [['data'], ['stringData'], ['metadata', 'annotations', LAST_APPLIED]];
const MASK = '********';

/** An object without what the server changes on every write. */
export function substance(object: Dict): Dict {
  return withoutMetadata(object, BOOKKEEPING);
}

export function differs(before: Dict | undefined, after: Dict | undefined): boolean {
  return before && after ? !equal(substance(before), substance(after)) : before !== after;
}

/** Server-side apply can change who owns a field while every value stays the same. */
export function ownersDiffer(before: Dict, after: Dict): boolean {
  const owners = (object: Dict): Value[] =>
    listAt(object, 'metadata', 'managedFields').map((entry) => withoutKeys(dictAt(entry), ['time']));
  const [old, current] = [owners(before), owners(after)];
  return old.length !== current.length || !old.every((entry) => current.some((other) => equal(entry, other)));
}

/** A Secret's values are masked in a way that still shows which of them change. */
export function objectDiff(before: Dict | undefined, after: Dict | undefined): Diff {
  const show = (object: Dict | undefined, other: Dict | undefined, side: string): string => {
    if (!object) return '';
    return dumpYaml(substance(textAt(object, 'kind') === 'Secret' ? maskSecret(object, other, side) : object));
  };
  return {
    subject: describeObject(after ?? before ?? new Map()),
    before: show(before, after, 'before'),
    after: show(after, before, 'after'),
  };
}

/** Hides every value, and marks with `side` those that differ from their counterpart. */
export function maskValues(value: Value, counterpart: Value | undefined, side: string): Value {
  if (isDict(value))
    return new Map([...value].map(([key, item]) => [key, maskValues(item, at(counterpart, key), side)]));
  return counterpart === undefined || equal(value, counterpart) ? MASK : `${MASK} (${side})`;
}

export function maskSecret(secret: Dict, other: Dict | undefined, side: string): Dict {
  return SECRET_PATHS.reduce((masked, path) => {
    const value = at(secret, ...path);
    return value === undefined ? masked : withField(masked, path, maskValues(value, at(other, ...path), side));
  }, secret);
}

/** The server quotes a whole object or patch that it cannot decode, and with it a Secret's values. */
export function withoutQuotedSecret(message: string, object: Dict): string {
  if (textAt(object, 'kind') !== 'Secret') return message;
  return message.replace(/\{.*\}|map\[.*\]/s, MASK);
}
