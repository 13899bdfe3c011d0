/** `flatMap` for asynchronous work that goes one item at a time, as lookups and their side effects must. */
export async function flatMapInOrder<Item, Result>(
  items: Iterable<Item>,
  work: (item: Item) => Promise<readonly Result[]>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) for (const result of await work(item)) results.push(result);
  return results;
}
