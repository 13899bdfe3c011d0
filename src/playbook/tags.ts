export interface TagSelection {
  /** Empty means `all`. */
  readonly only: readonly string[];
  readonly skip: readonly string[];
}

export function isSelected(taskTags: readonly string[], { only, skip }: TagSelection): boolean {
  const tags = taskTags.length > 0 ? taskTags : ['untagged'];
  const isTagged = taskTags.length > 0;
  const isNamedIn = (names: readonly string[]): boolean => tags.some((tag) => names.includes(tag));
  const wantsAll = only.length === 0 || only.includes('all') || (isTagged && only.includes('tagged'));
  if (!(tags.includes('always') || isNamedIn(only) || (wantsAll && !tags.includes('never')))) return false;
  if (skip.includes('all')) return tags.includes('always') && !skip.includes('always');
  return !(isNamedIn(skip) || (isTagged && skip.includes('tagged')));
}
