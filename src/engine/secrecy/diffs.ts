import type { Diff } from '../../host/contract.ts';
import type { Secrets } from '../secrets.ts';
import { credentialLines, secretManifestLines } from './credentials.ts';
import { type Exposure, startIn, startsOfMasked } from './task-secrets.ts';
import { MASK, settingName, wordsOf } from './words.ts';

/** What is known of the file or object whose diff is masked, and that holds or held a secret. */
export interface Subject {
  readonly exposure: Exposure;
  /** The new text is all the task's own. Otherwise lines of the old one are kept. */
  readonly isReplaced: boolean;
  /** The task itself has no secret. */
  readonly isClear: boolean;
  /** Of the lines that were there: any may be a secret, some are, or none is known to be. */
  readonly past: 'opaque' | 'secret' | 'unknown';
}

const PLAIN_VALUE = /^["']?(?:[A-Za-z][a-z]{0,7}|\d{1,5}[A-Za-z]{0,2}(?:[.:/]\d{1,5})*)["']?[,;]?\s*$/;
const SETTING = /^(\s*(?:- )?["']?[A-Za-z_.-]+["']?\s*[=:]\s*)([^=\s].*)$/s;
const SMALL_NUMBER = /^\d{1,3}\s*$/;

/** A Secret's value in the diff of an object, which comes masked. */
const MASKED_ENTRY = /^ +[\w./-]+: '\*{8}(?: \((?:before|after)\))?'$/;

const hasWords = (line: string): boolean => wordsOf(line).length > 0;

function newLine(line: string, isKept: boolean, { exposure, isReplaced, isClear, past }: Subject): string {
  if (isReplaced && isClear) return exposure.maskQuoted(line);
  const known = exposure.knownLine(line);
  if (known !== undefined || !hasWords(line)) return known ?? line;
  if (isReplaced || !isKept || past === 'secret') return exposure.maskComputed(line);
  return past === 'opaque' ? MASK : keptLine(line, exposure);
}

/** A file that gets one secret may hold others, which no vault knows any more. Only the name of a setting is safe. */
function keptLine(line: string, exposure: Exposure): string {
  const [, name = '', value = line] = SETTING.exec(line) ?? [];
  return name && SMALL_NUMBER.test(value)
    ? exposure.maskQuoted(line)
    : exposure.maskQuoted(name) + exposure.maskComputed(value);
}

/** A line that goes may hold a secret that no vault knows any more. It shows what the new text shows to be none. */
function goneLines(after: ReadonlyMap<string, string>, { exposure, past }: Subject): (line: string) => string {
  const starts = startsOfMasked(after.values());
  const names = new Set([...after].flatMap(([line, shown]) => (line === shown && settingName(line)) || []));
  const isAllSecret = [...after].every(([line, shown]) => shown === MASK || !hasWords(line));
  return (line) => {
    const known = exposure.knownLine(line);
    if (known !== undefined || !hasWords(line)) return known ?? line;
    const start = startIn(starts, line);
    if (start?.trim()) return start + MASK;
    if (past === 'opaque' || isAllSecret) return MASK;
    const name = settingName(line);
    if (!names.has(name)) return exposure.maskComputed(line);
    return PLAIN_VALUE.test(line.slice(name.length)) ? exposure.maskQuoted(line) : name + MASK;
  };
}

export interface MaskedDiff {
  readonly diff: Diff;
  /** How each line that is new is shown. */
  readonly added: readonly [string, string][];
}

/** Masks both sides line by line, so that the same lines differ as before. `subject` is absent if no secret is known of it. */
export function maskDiff(diff: Diff, secrets: Secrets, subject: Subject | undefined): MaskedDiff {
  const [before, after] = [diff.before.split('\n'), diff.after.split('\n')];
  const old = new Set(before);
  const evident = new Map([
    ...credentialLines(diff.before),
    ...secretManifestLines(diff.before),
    ...secretManifestLines(diff.after),
  ]);
  // Where the run knows which part of a line is secret, that is the better answer.
  const finished = (line: string, shown: string): string =>
    MASKED_ENTRY.test(line)
      ? secrets.maskText(line)
      : secrets.maskText((shown === line && evident.get(line.replace(/\r$/, ''))) || shown, !subject);
  const lines = new Map<string, string>();
  for (const line of after) lines.set(line, finished(line, subject ? newLine(line, old.has(line), subject) : line));
  const gone = subject ? goneLines(lines, subject) : (line: string) => line;
  const shownAfter = new Set(lines.values());
  const oldLine = (line: string): string => {
    const shown = finished(line, gone(line));
    return shownAfter.has(shown) ? `${shown} (before)` : shown;
  };
  const note =
    diff.note &&
    (subject?.isClear === false && diff.note.includes('\n') ? subject.exposure.maskComputed(diff.note) : diff.note);
  return {
    added: [...lines].filter(([line]) => !old.has(line)),
    diff: {
      ...diff,
      note,
      before: before.map((line) => lines.get(line) ?? oldLine(line)).join('\n'),
      after: after.map((line) => lines.get(line)).join('\n'),
    },
  };
}
