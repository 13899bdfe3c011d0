import { secretManifestLines } from '../engine/secrecy/credentials.ts';
import { MASK } from '../engine/secrets.ts';
import type { Diff } from '../host/contract.ts';
import type { ChangeRecord } from '../modules/carry-out.ts';
import { diffLines } from './diffs.ts';

/** Masks the values in the diff of a file that holds a Secret. It still shows which keys change. */
function maskSecretManifests(lines: readonly string[], { before, after }: Diff): string[] {
  const shown = new Map([...secretManifestLines(before), ...secretManifestLines(after)]);
  return lines.map((line) => {
    const masked = line.includes(MASK) ? undefined : shown.get(line.slice(1).replace(/\r$/, ''));
    return masked === undefined ? line : line.charAt(0) + masked;
  });
}

/** Where a line now holds a masked value, the line that it replaces holds the earlier one, which no vault knows. */
function maskPredecessors(lines: readonly string[]): string[] {
  const added = lines.filter((line) => line.startsWith('+') && line.includes(MASK));
  const starts = [...new Set(added.map((line) => `-${line.slice(1, line.indexOf(MASK))}`))];
  return lines.map((line) => {
    const start =
      line.includes(MASK) || line.startsWith('--- before') ? undefined : starts.find((each) => line.startsWith(each));
    return start === undefined ? line : start + MASK;
  });
}

/** A change's unified diff, for output that is passed around. Objects come with their Secrets masked already. */
export function maskedDiffLines({ kind, diff }: ChangeRecord, context: number): string[] {
  if (!diff) return [];
  const lines = diffLines(diff, context);
  return maskPredecessors(kind === 'file' ? maskSecretManifests(lines, diff) : lines);
}
