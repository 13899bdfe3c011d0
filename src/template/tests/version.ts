import { UserError } from '../../errors.ts';
import { asChoice, REQUIRED } from '../../values/callable.ts';
import { str, truthy } from '../../values/python.ts';
import { compareVersions, VERSION_SCHEMES } from '../../values/versions.ts';
import { aliases, define, type FunctionTable } from '../filters/define.ts';

/** The signs of the comparison for which each operator holds. */
const OPERATORS = {
  '==': [0],
  '=': [0],
  eq: [0],
  '<': [-1],
  lt: [-1],
  '<=': [-1, 0],
  le: [-1, 0],
  '>': [1],
  gt: [1],
  '>=': [0, 1],
  ge: [0, 1],
  '!=': [-1, 1],
  '<>': [-1, 1],
  ne: [-1, 1],
};

const version = define({ version: REQUIRED, operator: 'eq', strict: null, version_type: null }, (input, args) => {
  if (args.strict !== null && args.version_type !== null) throw new UserError('takes strict or version_type, not both');
  if (!truthy(input)) throw new UserError('the version value cannot be empty');
  if (!truthy(args.version)) throw new UserError('the version to compare against cannot be empty');
  const scheme = asChoice(
    truthy(args.strict) ? 'strict' : args.version_type || 'loose',
    VERSION_SCHEMES,
    'version_type',
  );
  const operator = asChoice(args.operator, Object.keys(OPERATORS) as (keyof typeof OPERATORS)[], 'the operator');
  return OPERATORS[operator].includes(Math.sign(compareVersions(str(input), str(args.version), scheme)));
});

export const versionTests: FunctionTable = aliases(['version', 'version_compare'], version);
