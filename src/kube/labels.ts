import { UserError } from '../errors.ts';
import type { Dict } from '../values/value.ts';
import { textAt } from './fields.ts';

const REQUIREMENT = /^(!?)\s*([\w./-]+)\s*(?:(==?|!=)\s*([\w.-]*)|\s(in|notin)\s*\(([^()]*)\))?$/;
const COMMA_OUTSIDE_BRACKETS = /,(?![^()]*\))/;

/** Label selectors, for definitions that have not reached the server. */
export function matchesLabels(object: Dict, selectors: readonly string[]): boolean {
  const requirements = selectors.flatMap((selector) => selector.split(COMMA_OUTSIDE_BRACKETS));
  return requirements.every((requirement) => meets(object, requirement.trim()));
}

function meets(object: Dict, requirement: string): boolean {
  const [, not, key, comparison, value = '', membership, members = ''] = REQUIREMENT.exec(requirement) ?? [];
  if (key === undefined || (not && (comparison || membership))) {
    throw new UserError(`'${requirement}' is not a label selector.`, {
      hint: 'Write key=value, key!=value, key in (a,b), key notin (a,b), key or !key.',
    });
  }
  const label = textAt(object, 'metadata', 'labels', key);
  if (comparison) return (label === value) !== (comparison === '!=');
  if (membership) return members.split(',').some((member) => member.trim() === label) === (membership === 'in');
  return (label === undefined) === Boolean(not);
}
