// The differences that we keep. One belongs here only if Ansible's result is its own bug, loses data, or is
// impossible without Python on the host.
import type { Answer, Case, Phase, PhaseAnswer } from '../case.ts';
import { type Difference, differencesOf } from '../differences.ts';
import { fileDifferences } from './files.ts';
import { systemDifferences } from './system.ts';

export interface Finding extends Difference {
  readonly given: Case;
  /** The answers of the difference's phase. */
  readonly theirs: PhaseAnswer;
  readonly mine: PhaseAnswer;
  /** Those of all phases. */
  readonly answers: { readonly ansible: Answer; readonly ours: Answer };
}

export interface Deliberate {
  readonly modules: readonly string[];
  /** Words of its row in docs/compatibility.md, which a test looks for. */
  readonly documented: string;
  /** The hosts differ from here on, so the case's later phases say nothing. */
  readonly parts?: boolean;
  covers(finding: Finding): unknown;
}

export const DELIBERATE: readonly Deliberate[] = [...fileDifferences, ...systemDifferences];

export interface Verdict {
  readonly unlisted: Difference[];
  readonly listed: Set<Deliberate>;
}

export function judge(given: Case, ansible: Answer, ours: Answer): Verdict {
  const verdict: Verdict = { unlisted: [], listed: new Set() };
  const candidates = DELIBERATE.filter(({ modules }) => modules.includes(given.module));
  let partedIn: Phase | undefined;
  for (const difference of differencesOf(given, ansible, ours)) {
    if (partedIn && difference.phase !== partedIn) break;
    const finding = {
      ...difference,
      given,
      theirs: ansible[difference.phase],
      mine: ours[difference.phase],
      answers: { ansible, ours },
    };
    const entry = candidates.find(({ covers }) => covers(finding));
    if (entry) verdict.listed.add(entry);
    else verdict.unlisted.push(difference);
    if (entry?.parts && difference.phase !== 'check') partedIn = difference.phase;
  }
  return verdict;
}
