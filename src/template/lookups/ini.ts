import { UserError } from '../../errors.ts';
import { interpolate, parseConfig } from '../../formats/config-parser.ts';
import { compileRegex } from '../../regex/regex.ts';
import { asChoice, asText } from '../../values/callable.ts';
import { type Traced, traced } from '../../values/origin.ts';
import { str } from '../../values/python.ts';
import { type BuiltinLookup, flagOption, lookup, readLookupText, splitTerm } from './lookup.ts';

const PROPERTIES_SECTION = 'java_properties';

const OPTIONS = {
  file: 'ansible.ini',
  type: 'ini',
  section: 'global',
  encoding: 'utf-8',
  default: '',
  re: false,
  case_sensitive: false,
  allow_no_value: false,
  allow_none: false,
  interpolation: true,
};

export const ini: BuiltinLookup = lookup(OPTIONS, (terms, given, context) =>
  terms.flatMap((term): Traced[] => {
    const { subject: key, options } = splitTerm(asText(term, 'each key'), given);
    if (key === '') throw new UserError('No key to look up was provided', { hint: 'Give it before the options.' });
    const flag = (name: keyof typeof OPTIONS): boolean => flagOption(options[name], name);
    const isProperties = asChoice(options.type, ['ini', 'properties'], 'type') === 'properties';
    const dialect = {
      keepsCase: flag('case_sensitive'),
      allowsNoValue: flag('allow_no_value') || flag('allow_none'),
      firstSection: isProperties ? PROPERTIES_SECTION : undefined,
    };
    const { path, text, origin } = readLookupText(options.file, options.encoding, context);
    const section = parseConfig(text, path, dialect).get(dialect.firstSection ?? str(options.section));
    if (!section) throw new UserError(`there is no section '${options.section}' in '${options.file}'`);
    const folded = dialect.keepsCase ? key : key.toLowerCase();
    if (!flag('re') && !section.has(folded)) return [options.default];
    const pattern = flag('re') && compileRegex(key);
    return (pattern ? [...section.keys()].filter((name) => pattern.match(name)) : [folded])
      .flatMap((name) => section.get(name)?.text ?? [])
      .map((value) => traced(flag('interpolation') ? interpolate(value, section, dialect) : value, origin));
  }),
);
