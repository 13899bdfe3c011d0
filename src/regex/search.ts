/** All that is needed to run a pattern, as data that can be sent to another thread. */
export interface Search {
  readonly regex: RegExp;
  /** Tried where `regex` has matched nothing, as Python does. */
  readonly nonEmpty?: RegExp | undefined;
  readonly text: string;
  /** How many matches are wanted. */
  readonly most: number;
}

export interface Found {
  readonly index: number;
  readonly text: string;
  readonly groups: Readonly<Record<string, string | undefined>> | undefined;
}

function findFrom(regex: RegExp, text: string, from: number): Found | undefined {
  regex.lastIndex = from;
  const found = regex.exec(text);
  if (!found) return undefined;
  // V8 can report an empty match between the two halves of one character.
  if ((text.codePointAt(found.index - 1) ?? 0) > 0xffff) return findFrom(regex, text, found.index + 1);
  return { index: found.index, text: found[0], groups: found.groups };
}

export function runSearch({ regex, nonEmpty, text, most }: Search): Found[] {
  const matches: Found[] = [];
  for (let match = findFrom(regex, text, 0); match && matches.push(match) < most; ) {
    const end: number = match.index + match.text.length;
    if (match.text !== '') match = findFrom(regex, text, end);
    else {
      const next = end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
      match = (nonEmpty && findFrom(nonEmpty, text, end)) ?? findFrom(regex, text, next);
    }
  }
  return matches;
}
