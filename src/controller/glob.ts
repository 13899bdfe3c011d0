const PIECE = /\*+|\[(!?)(\][^\]]*|[^\]]+)\]|./gsu;

/** Python's `fnmatch`: `*`, `?`, `[a-c]` and `[!a-c]`, matching the whole text. No character is special in the text. */
export function globToRegExp(glob: string): RegExp {
  const stretches = [''];
  for (const [piece, negated, members] of glob.matchAll(PIECE)) {
    if (piece.startsWith('*')) stretches.push('');
    else if (members !== undefined) stretches.push(`${stretches.pop()}[${negated ? '^' : ''}${classOf(members)}]`);
    else stretches.push(stretches.pop() + (piece === '?' ? '.' : literal(piece)));
  }
  const [first, ...rest] = stretches;
  const last = rest.pop();
  // Each stretch between two stars takes its first match for good, so that many stars cannot cause backtracking.
  const middle = rest.map((stretch, index) => `(?=(.*?${stretch}))\\${index + 1}`).join('');
  return new RegExp(`^${first}${middle}${last === undefined ? '' : `.*${last}`}$`, 'su');
}

function classOf(members: string): string {
  return members.replace(/(.)-(.)|./gsu, (single, low?: string, high?: string) => {
    if (low === undefined || high === undefined) return literal(single);
    return codeOf(low) <= codeOf(high) ? `${literal(low)}-${literal(high)}` : '';
  });
}

function codeOf(character: string): number {
  return character.codePointAt(0) ?? 0;
}

function literal(character: string): string {
  return `\\u{${codeOf(character).toString(16)}}`;
}
