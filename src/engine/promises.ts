/** `flatMap` for asynchronous work that goes one item at a time, as lookups and their side effects must. */
export async function flatMapInOrder<Item, Result>(
  items: Iterable<Item>,
  work: (item: Item) => Promise<readonly Result[]>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) for (const result of await work(item)) results.push(result);
  return results;
}

/** Like `Promise.all`, but one error does not leave the other hosts' work running unwatched. */
export async function allEnded<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

/** Waits for work that may not be needed. Its error is thrown only to whoever asks for its result. */
export function deferred<T>(work: Promise<T>): Promise<() => T> {
  return work.then(
    (value) => () => value,
    (error: unknown) => () => {
      throw error;
    },
  );
}
