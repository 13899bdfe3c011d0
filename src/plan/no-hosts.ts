import { hostPatterns } from '../engine/play-options.ts';
import type { Run } from '../engine/run.ts';
import { splitPattern } from '../inventory/patterns.ts';
import { packageRoot } from '../package-root.ts';
import type { Play } from '../playbook/model.ts';

/**
 * The pattern of a play without hosts, if that is a mistake. It is none where `--limit` left them out, where the
 * inventory has the group and leaves it empty, or in our own playbooks, all of whose groups are optional.
 */
export async function unmatchedPattern(run: Run, play: Play): Promise<string | undefined> {
  const { inventory, settings } = run;
  const patterns = await hostPatterns(run, play);
  const isOptional = settings.hostPatternMismatch === 'ignore' || play.folder === packageRoot;
  if (isOptional || inventory.matchQuietly(patterns).length > 0) return undefined;
  const names = splitPattern(patterns)
    .filter((term) => !term.startsWith('!'))
    .map((term) => term.replace(/^&|\[[-\d:]*\]$/g, ''));
  const isKnown = (name: string): boolean => inventory.groups().has(name) || inventory.matchQuietly([name]).length > 0;
  return names.every(isKnown) ? undefined : patterns.join(',');
}
