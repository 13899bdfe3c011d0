/** Edits needed to turn one word into the other; swapping two neighbours counts as one. */
export function distance(a: string, b: string): number {
  let beforeLast: number[] = [];
  let last = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const replace = (last[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swap = i > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? (beforeLast[j - 2] ?? 0) + 1 : replace;
      row.push(Math.min((last[j] ?? 0) + 1, (row[j - 1] ?? 0) + 1, replace, swap));
    }
    [beforeLast, last] = [last, row];
  }
  return last[b.length] ?? 0;
}

/** A hint that names the known word nearest to a mistyped one, if any is near. */
export function didYouMean(typed: string, known: Iterable<string>): string | undefined {
  let best: string | undefined;
  let limit = Math.min(3, Math.max(1, Math.floor(typed.length / 3)));
  for (const word of known) {
    if (word === typed || Math.abs(word.length - typed.length) > limit) continue;
    const edits = distance(typed.toLowerCase(), word.toLowerCase());
    if (edits <= limit) [best, limit] = [word, edits - 1];
  }
  return best === undefined ? undefined : `Did you mean '${best}'?`;
}
