// Questions that the entries ask about a difference.
import { isDeepStrictEqual } from 'node:util';
import type { Answer, Case, Json, PhaseAnswer } from '../case.ts';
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
  [answers.ours.check, answers.ours.first].some(({ result }) => String(result.warnings).includes(words));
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

export function isUntouchedByUs(finding: Finding): boolean {
  const path = pathOf(finding);
  return path !== undefined && isDeepStrictEqual(finding.mine.state[path], finding.answers.ours.check.state[path]);
}

export const isOfPermissions = ({ field }: Finding): boolean =>
  /^(state\..*\.(mode|owner|acl_access|flags)|result\.(mode|[ug]id|owner|group))$/.test(field);
