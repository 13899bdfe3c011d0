// The differences that we keep. One belongs here only if Ansible's result is its own bug, loses data, or is
// impossible without Python on the host.
import { type Answer, type Case, PHASES } from '../case.ts';
import { type Difference, differencesOf } from '../differences.ts';
import { commandDifferences } from './commands.ts';
import { fileDifferences } from './files.ts';
import { type Finding, said, weWarned } from './findings.ts';
import { kubernetesDifferences } from './kubernetes.ts';
import { systemDifferences } from './system.ts';
import { transferDifferences } from './transfers.ts';

export type { Finding };

export interface Deliberate {
  readonly modules: readonly string[];
  /** Words of its row in docs/compatibility.md, which a test looks for. */
  readonly documented: string;
  /** If it leaves the hosts different, the case's later phases say nothing. */
  readonly parts?: boolean;
  /** Words of the warning, or of one of several, without which it excuses nothing. */
  readonly warning?: string | readonly string[];
  covers(finding: Finding): unknown;
}

export const DELIBERATE: readonly Deliberate[] = [
  ...fileDifferences,
  ...transferDifferences,
  ...commandDifferences,
  ...systemDifferences,
  ...kubernetesDifferences,
];

export interface Verdict {
  readonly unlisted: Difference[];
  readonly listed: Set<Deliberate>;
}

/** How Ansible reports an exception that its module or action did not catch, or a task that it cannot play at all. */
const NO_RESULT =
  /^(Task failed: |MODULE FAILURE|Unexpected failure|Module result deserialization failed|This action .* does not support async)/;

const isOfState = ({ field }: Difference): boolean => field.startsWith('state.');

function excuses({ warning, covers }: Deliberate, finding: Finding): boolean {
  return (!warning || [warning].flat().some((words) => weWarned(finding, words))) && Boolean(covers(finding));
}

/** A host may end up otherwise than under Ansible only if the run says why, or Ansible has no result to follow. */
function isSilent({ warning }: Deliberate, finding: Finding): boolean {
  if (warning || !isOfState(finding) || finding.phase === 'check') return false;
  const { ansible, ours } = finding.answers;
  const runs = PHASES.slice(1, PHASES.indexOf(finding.phase) + 1);
  return !runs.some((run) => ours[run].result.failed || said(ansible[run], NO_RESULT));
}

export function judge(given: Case, ansible: Answer, ours: Answer): Verdict {
  const verdict: Verdict = { unlisted: [], listed: new Set() };
  const candidates = DELIBERATE.filter(({ modules }) => modules.includes(given.module));
  const all = differencesOf(given, ansible, ours);
  for (const phase of PHASES) {
    const differences = all.filter((difference) => difference.phase === phase);
    let parts = false;
    for (const difference of differences) {
      const finding = { ...difference, given, theirs: ansible[phase], mine: ours[phase], answers: { ansible, ours } };
      const fitting = candidates.filter((each) => excuses(each, finding));
      const entry = fitting.find((each) => !isSilent(each, finding)) ?? fitting[0];
      if (!entry) verdict.unlisted.push(difference);
      else if (isSilent(entry, finding)) verdict.unlisted.push({ ...difference, unwarned: entry.documented });
      else verdict.listed.add(entry);
      parts ||= entry?.parts === true;
    }
    if (parts && phase !== 'check' && differences.some(isOfState)) break;
  }
  return verdict;
}
