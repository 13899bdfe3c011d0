import { structuredPatch } from 'diff';
import type { Diff } from '../host/contract.ts';
import type { Paint } from './paint.ts';

/** Past this many changed lines, finding the smallest diff takes too long to be worth it. */
const MAX_EDITS = 5000;

function range(start: number, lines: number): string {
  return lines === 1 ? `${start}` : `${lines === 0 ? start - 1 : start},${lines}`;
}

/** The lines of a unified diff, or none if the texts are the same. */
export function diffLines({ subject, before, after, note }: Diff, context: number): string[] {
  const heading = [`--- before: ${subject}`, `+++ after: ${subject}`];
  if (note) return [...heading, note];
  const patch = structuredPatch('', '', before, after, '', '', { context, maxEditLength: MAX_EDITS });
  if (!patch) return [...heading, `More than ${MAX_EDITS} lines differ.`];
  const hunks = patch.hunks.flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines,
  ]);
  return hunks.length > 0 ? [...heading, ...hunks] : [];
}

export function paintDiff(lines: readonly string[], paint: Paint): string {
  const colours = { '+': 'green', '-': 'red', '@': 'cyan' } as const;
  return lines.map((line) => paint(line, colours[line.charAt(0) as keyof typeof colours])).join('\n');
}
