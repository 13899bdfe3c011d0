import { canBeSecret, emptyLike, isContainer, withSecretValues } from '../../template/secrecy.ts';
import {
  COMPOSED,
  keysOrigin,
  originOf,
  SECRET,
  setTraced,
  type Traced,
  tracedList,
  tracedMap,
  traceEntries,
  traceItems,
  untraced,
  withOrigin,
} from '../../values/origin.ts';
import type { Dict, Key, Value } from '../../values/value.ts';
import type { Secrets } from '../secrets.ts';

/** These say how a task went, and nothing of what it handled. */
const STATUS_KEYS = new Set<Key>(
  'changed failed skipped unreachable rc attempts start end delta failed_when_result false_condition skip_reason'.split(
    ' ',
  ),
);

/** A key like this is taken for one that the module has chosen. */
const FIELD_NAME = /^[a-z_-]*(?:[A-Z][a-z]+)*\d{0,3}$/;

/** How a text of a result is shown. `keys` lead to it. */
export type Masker = (text: string, keys: readonly Key[]) => string;

function markedLeaf(leaf: Traced, keys: readonly Key[], mask: Masker, secrets: Secrets): Traced {
  const value = untraced(leaf);
  const isText = typeof value === 'string';
  if (originOf(leaf) & (SECRET | COMPOSED) || !canBeSecret(value)) return leaf;
  const text = isText ? value : String(value);
  const shown = mask(text, isText ? keys : []);
  if (shown === text) return leaf;
  if (isText) secrets.showAs(text, shown);
  return withOrigin(leaf, SECRET);
}

/** The same data with marks on the texts that `mask` changes. What gets one is copied, as variables may share it. */
function marked(given: Traced, keys: readonly Key[], mask: Masker, secrets: Secrets): Traced {
  const value = untraced(given);
  if (!isContainer(value)) return markedLeaf(given, keys, mask, secrets);
  if (Array.isArray(value)) {
    const items = traceItems(given as Traced<Value[]>);
    const after = items.map((item) => marked(item, keys, mask, secrets));
    return after.every((item, at) => item === items[at]) ? given : tracedList(after, emptyLike(value));
  }
  const entries = traceEntries(given as Traced<Dict>);
  const after = entries.map(([key, item]) => {
    const isStatus = keys.length === 0 && STATUS_KEYS.has(key);
    return [key, isStatus ? item : marked(item, [...keys, key], mask, secrets)] as const;
  });
  const isKeySecret = ([key]: readonly [Key, Traced]): boolean =>
    keys.length > 0 &&
    typeof key === 'string' &&
    (FIELD_NAME.test(key) || keysOrigin(given as Traced<Dict>) & SECRET
      ? secrets.maskText(key, false)
      : mask(key, keys)) !== key;
  const secrecy = entries.some(isKeySecret) ? SECRET : 0;
  const isSame = !secrecy && after.every(([, item], at) => item === entries[at]?.[1]);
  return isSame ? given : tracedMap(after, keysOrigin(given as Traced<Dict>) | secrecy);
}

export function markedResult(result: Dict, mask: Masker, secrets: Secrets): Dict {
  return untraced(marked(result, [], mask, secrets)) as Dict;
}

/** A result under `no_log`: all of it is secret but how the task went. */
export function secretResult(result: Dict): Dict {
  const secret = withSecretValues(result);
  for (const [key, value] of result) if (STATUS_KEYS.has(key)) setTraced(secret, key, value);
  return secret;
}
