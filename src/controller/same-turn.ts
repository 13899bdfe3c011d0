/**
 * Makes calls with the same key share one result, if no event comes between them. A task's hosts ask for the same files
 * at the same moment, and nobody can have heard of a change to them in between.
 */
export function sharedInTurn<Key, Rest extends unknown[], Result>(
  work: (key: Key, ...rest: Rest) => Promise<Result>,
): (key: Key, ...rest: Rest) => Promise<Result> {
  const started = new Map<Key, { readonly rest: Rest; readonly result: Promise<Result> }>();
  return (key, ...rest) => {
    const earlier = started.get(key);
    if (earlier?.rest.every((argument, index) => argument === rest[index])) return earlier.result;
    if (started.size === 0) process.nextTick(() => started.clear());
    const result = work(key, ...rest);
    started.set(key, { rest, result });
    return result;
  };
}
