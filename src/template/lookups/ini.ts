import { UserError } from '../../errors.ts';
import { asChoice, asText } from '../../values/callable.ts';
import { str } from '../../values/python.ts';
import { compileRegex } from '../../values/regex.ts';
import { type BuiltinLookup, flagOption, lookup, readLookupText, splitTerm } from './lookup.ts';

type Section = Map<string, string | null>;

interface Reading {
  readonly fold: (key: string) => string;
  readonly allowsNoValue: boolean;
}

const MAX_INTERPOLATION_DEPTH = 10;
const PROPERTIES_SECTION = 'java_properties';

/** The format of Python's configparser: a line indented beyond its key's continues the value. */
function parseSections(text: string, { fold, allowsNoValue }: Reading): Map<string, Section> {
  const sections = new Map<string, Section>();
  let section: Section | undefined;
  let last: { key: string; indent: number } | undefined;
  for (const written of text.split(/\r\n?|\n/)) {
    const line = written.trim();
    const indent = written.search(/\S|$/);
    const header = /^\[(.+)\]/.exec(line)?.[1];
    if (/^[#;]/.test(line)) continue;
    if (last && (line === '' || indent > last.indent)) section?.set(last.key, `${section.get(last.key)}\n${line}`);
    else if (header !== undefined) {
      if (sections.has(header)) throw new UserError(`the section '${header}' is there twice`);
      [section, last] = [new Map(), undefined];
      sections.set(header, section);
    } else if (line !== '') {
      const [, name = '', value] = /^([^=:]*)(?:[=:]\s*(.*))?$/.exec(line) ?? [];
      const key = fold(name.trimEnd());
      if (!section) throw new UserError(`the key '${key}' comes before any [section]`);
      if (value === undefined && !allowsNoValue) throw new UserError(`a line of the file has no '='`);
      if (section.has(key)) throw new UserError(`the key '${key}' is there twice`);
      section.set(key, value ?? null);
      last = value === undefined ? undefined : { key, indent };
    }
  }
  return sections;
}

function interpolate(value: string, section: Section, reading: Reading, depth = 0): string {
  return value.replace(/%(?:%|\(([^)]+)\)s)?/g, (whole, name?: string) => {
    if (whole === '%%') return '%';
    const other = name === undefined ? undefined : section.get(reading.fold(name));
    if (typeof other === 'string' && depth < MAX_INTERPOLATION_DEPTH)
      return interpolate(other.trimEnd(), section, reading, depth + 1);
    throw new UserError(`'${whole}' cannot be filled in`, {
      hint: 'Write %% for a percent sign, or pass interpolation=false.',
    });
  });
}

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
  terms.flatMap((term) => {
    const { subject: key, options } = splitTerm(asText(term, 'each key'), given);
    const flag = (name: keyof typeof OPTIONS): boolean => flagOption(options[name], name);
    const fold = flag('case_sensitive') ? String : (text: string) => text.toLowerCase();
    const reading = { fold, allowsNoValue: flag('allow_no_value') || flag('allow_none') };
    const isProperties = asChoice(options.type, ['ini', 'properties'], 'type') === 'properties';
    const text = readLookupText(options.file, options.encoding, context);
    const sections = parseSections(isProperties ? `[${PROPERTIES_SECTION}]\n${text}` : text, reading);
    const own = sections.get(isProperties ? PROPERTIES_SECTION : str(options.section));
    if (!own) throw new UserError(`there is no section '${options.section}' in '${options.file}'`);
    const section = new Map([...(sections.get('DEFAULT') ?? []), ...own]);
    if (!flag('re') && !section.has(fold(key))) return options.default === null ? [] : [options.default];
    return (flag('re') ? [...section.keys()].filter((name) => compileRegex(key).match(name)) : [fold(key)])
      .flatMap((name) => section.get(name)?.trimEnd() ?? [])
      .map((value) => (flag('interpolation') ? interpolate(value, section, reading) : value));
  }),
);
