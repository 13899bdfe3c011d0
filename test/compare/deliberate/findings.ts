// Questions that the entries ask about a difference.
import { isDeepStrictEqual } from 'node:util';
import { type Answer, type Case, type Json, PHASES, type PhaseAnswer } from '../case.ts';
import type { Difference } from '../differences.ts';

export interface Finding extends Difference {
  readonly given: Case;
  /** The answers of the difference's phase. */
  readonly theirs: PhaseAnswer;
  readonly mine: PhaseAnswer;
  /** Those of all phases. */
  readonly answers: { readonly ansible: Answer; readonly ours: Answer };
}

export const said = ({ result }: PhaseAnswer, pattern: RegExp): boolean => pattern.test(String(result.msg));
export const weWarned = ({ answers }: Finding, words: string): boolean =>
  PHASES.some((phase) => String(answers.ours[phase].result.warnings).includes(words));
export const outcomeOf = ({ result }: PhaseAnswer): string =>
  result.failed ? 'failed' : result.changed ? 'changed' : 'ok';
export const argument = ({ given }: Finding, ...names: string[]): Json | undefined =>
  names.map((name) => given.args[name]).find((value) => value !== undefined);

/** The path that a difference of state is about. */
export function pathOf({ field, theirs, mine }: Finding): string | undefined {
  if (!field.startsWith('state.')) return undefined;
  const whole = field.slice('state.'.length);
  return whole in theirs.state || whole in mine.state ? whole : whole.replace(/\.\w+$/, '');
}

function isUntouchedBy(side: 'ansible' | 'ours', finding: Finding): boolean {
  const [path, answer] = [pathOf(finding), finding.answers[side]];
  const earlier = finding.phase === 'second' ? [answer.check, answer.first] : [answer.check];
  // To compare a file is to read it.
  const at = ({ state }: PhaseAnswer, known: string) => state[known] && { ...state[known], atime: undefined };
  return (
    path !== undefined && earlier.some((then) => isDeepStrictEqual(at(answer[finding.phase], path), at(then, path)))
  );
}

export const isUntouchedByUs = (finding: Finding): boolean => isUntouchedBy('ours', finding);
export const isUntouchedByAnsible = (finding: Finding): boolean => isUntouchedBy('ansible', finding);

/** `f`, `d` or `l`: what deployctl left at the path of a difference. */
export const ourKindOf = (finding: Finding): Json | undefined => finding.mine.state[pathOf(finding) ?? '']?.kind;

/** A return value that follows from what was done. Whether the task fails does not. */
export const isOfReport = ({ field }: Finding): boolean => /^result\.(?!failed$)/.test(field);

export const isOfPermissions = ({ field }: Finding): boolean =>
  /^(state\..*\.(mode|owner|acl_access|flags)|result\.(mode|[ug]id|owner|group))$/.test(field);
