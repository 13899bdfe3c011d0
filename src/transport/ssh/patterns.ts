/** Whether a name fits one OpenSSH pattern, in which `*` and `?` are the only wildcards. */
export function matchesPattern(name: string, pattern: string): boolean {
  if (!/[*?]/.test(pattern)) return name === pattern;
  const source = pattern.replace(/\*+|\W/g, (part) => (part[0] === '*' ? '.*' : part === '?' ? '.' : `\\${part}`));
  return new RegExp(`^${source}$`).test(name);
}

/** Whether a name fits a list of patterns: any of them, and none of those that start with `!`. */
export function matchesList(name: string, patterns: readonly string[]): boolean {
  const excluded = patterns.some((pattern) => pattern.startsWith('!') && matchesPattern(name, pattern.slice(1)));
  return !excluded && patterns.some((pattern) => matchesPattern(name, pattern));
}
