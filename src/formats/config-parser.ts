import { ParseError, type Position } from '../errors.ts';

export interface ConfigEntry {
  /** `null` for a key that stands alone. */
  readonly text: string | null;
  readonly position: Position;
}

export type ConfigSection = Map<string, ConfigEntry>;

export interface ConfigDialect {
  /** Without this, keys are turned to lower case. */
  readonly keepsCase?: boolean;
  readonly allowsNoValue?: boolean;
  /** Whether a `;` after white space starts a comment. */
  readonly inlineComments?: boolean;
  /** Whether a second `[name]` goes on with the first, and is no error. */
  readonly reopensSections?: boolean;
  /** The section of the keys before any header. Without it, they are refused. */
  readonly firstSection?: string;
}

const SHARED_SECTION = 'DEFAULT';

function parseEntry(line: string, position: Position, dialect: ConfigDialect): [string, ConfigEntry] {
  const separator = line.search(/[=:]/);
  if (separator === 0 || (separator < 0 && !dialect.allowsNoValue)) {
    throw new ParseError('This line is not a setting.', { position, hint: "Write 'name = value' or '[section]'." });
  }
  const key = separator < 0 ? line : line.slice(0, separator).trimEnd();
  const text = separator < 0 ? null : line.slice(separator + 1).trimStart();
  return [dialect.keepsCase ? key : key.toLowerCase(), { text, position }];
}

function parseSections(text: string, file: string, dialect: ConfigDialect): Map<string, ConfigSection> {
  let name = dialect.firstSection;
  const sections = new Map<string, ConfigSection>(name === undefined ? [] : [[name, new Map()]]);
  let last: [key: string, entry: ConfigEntry] | undefined;
  for (const [index, written] of text
    .replace(/^\uFEFF/, '')
    .split(/\r\n?|\n/)
    .entries()) {
    if (/^\s*[#;]/.test(written)) continue;
    const line = (dialect.inlineComments ? written.replace(/\s;.*/, '') : written).trim();
    const position = { file, line: index + 1, column: written.search(/\S/) + 1 };
    const header = /^\[(.+)\]/.exec(line)?.[1];
    const section = name === undefined ? undefined : sections.get(name);
    if (last && last[1].text !== null && (line === '' || position.column > last[1].position.column)) {
      last = [last[0], { ...last[1], text: `${last[1].text}\n${line}` }];
    } else if (header !== undefined) {
      if (sections.has(header) && header !== SHARED_SECTION && !dialect.reopensSections)
        throw new ParseError(`The section [${header}] is there twice.`, { position, hint: 'Join the two.' });
      sections.set(header, sections.get(header) ?? new Map());
      [name, last] = [header, undefined];
    } else if (line !== '') {
      if (!section)
        throw new ParseError('This line comes before any section.', { position, hint: 'Put a [section] above it.' });
      last = parseEntry(line, position, dialect);
      if (section.has(last[0]))
        throw new ParseError(`'${last[0]}' is set twice in [${name}].`, { position, hint: 'Remove one of the two.' });
    }
    if (last) section?.set(last[0], { ...last[1], text: last[1].text?.trimEnd() ?? null });
  }
  return sections;
}

/**
 * The INI format of Python's configparser, by section and key: `=` or `:`, and a line indented beyond its key goes on with
 * the value. Each section also has the keys of `[DEFAULT]`. `%(name)s` is left as it is.
 */
export function parseConfig(text: string, file: string, dialect: ConfigDialect = {}): Map<string, ConfigSection> {
  const sections = parseSections(text, file, dialect);
  const shared = sections.get(SHARED_SECTION) ?? [];
  return new Map([...sections].map(([name, own]) => [name, new Map([...shared, ...own])]));
}

const MAX_INTERPOLATION_DEPTH = 10;

/** A value with its `%(name)s` and `%%` filled in from its section. */
export function interpolate(text: string, section: ConfigSection, dialect: ConfigDialect = {}, depth = 0): string {
  return text.replace(/%(?:%|\(([^)]+)\)s)?/g, (whole, name?: string) => {
    if (whole === '%%') return '%';
    const other = name === undefined ? undefined : section.get(dialect.keepsCase ? name : name.toLowerCase())?.text;
    if (typeof other === 'string' && depth < MAX_INTERPOLATION_DEPTH)
      return interpolate(other, section, dialect, depth + 1);
    throw new ParseError(`'${whole}' cannot be filled in`, { hint: 'Write %% for a percent sign.' });
  });
}
