import { asChoice } from '../../values/callable.ts';
import { contains } from '../../values/compare.ts';
import { DECRYPTED, MARKUP, type Origin } from '../../values/origin.ts';
import { str, truthy } from '../../values/python.ts';
import type { Value } from '../../values/value.ts';
import { Undecryptable, Undefined } from '../../values/value.ts';
import type { TemplateFunction } from '../contract.ts';
import { acceptingUndefined, define, type FunctionTable, simple } from '../filters/define.ts';
import { regexOf } from '../filters/regex.ts';
import { splitUrl } from '../filters/urls.ts';

const REGEX_SIGNATURE = { pattern: '', ignorecase: false, multiline: false };

function isUri(input: Value, schemes: Value): boolean {
  return typeof input === 'string' && (!truthy(schemes) || contains(schemes, splitUrl(input).scheme));
}

function isUrl(input: Value, schemes: Value): boolean {
  if (!isUri(input, schemes)) return false;
  const { scheme, netloc } = splitUrl(str(input));
  return netloc !== '' || scheme === 'file';
}

const hasMark = (asksFor: Origin, otherwise = simple(() => false)): TemplateFunction =>
  Object.assign(otherwise, { asksFor });

const isUndecryptable = acceptingUndefined(
  simple((input) => input instanceof Undecryptable || (input instanceof Undefined && input.raise())),
);

export const textTests: FunctionTable = {
  escaped: hasMark(MARKUP),
  lower: simple((input) => /\p{Lowercase}/u.test(str(input)) && !/[\p{Uppercase}\p{Lt}]/u.test(str(input))),
  match: define(
    REGEX_SIGNATURE,
    (input, args, context) => regexOf(args.pattern, args, context).match(str(input)) !== undefined,
  ),
  regex: define({ ...REGEX_SIGNATURE, match_type: 'search' }, (input, args, context) => {
    const type = asChoice(args.match_type, ['search', 'match', 'fullmatch'], 'match_type');
    return regexOf(args.pattern, args, context)[type === 'fullmatch' ? 'fullMatch' : type](str(input)) !== undefined;
  }),
  search: define(
    REGEX_SIGNATURE,
    (input, args, context) => regexOf(args.pattern, args, context).search(str(input)) !== undefined,
  ),
  upper: simple((input) => /\p{Uppercase}/u.test(str(input)) && !/[\p{Lowercase}\p{Lt}]/u.test(str(input))),
  uri: define({ schemes: null }, (input, { schemes }) => isUri(input, schemes)),
  url: define({ schemes: null }, (input, { schemes }) => isUrl(input, schemes)),
  urn: simple((input) => isUri(input, ['urn'])),
  vault_encrypted: hasMark(DECRYPTED, isUndecryptable),
};
