import { UserError } from '../../errors.ts';
import { didYouMean } from '../../suggest.ts';
import type { FileOptions } from '../contract.ts';

/** The delimiters and whitespace rules that a template is read with. */
export type Dialect = Required<Omit<FileOptions, 'variables'>> & { readonly keepTrailingNewline: boolean };

export const DEFAULT_DIALECT: Dialect = {
  trimBlocks: true,
  lstripBlocks: false,
  keepTrailingNewline: false,
  newlineSequence: '\n',
  variableStart: '{{',
  variableEnd: '}}',
  blockStart: '{%',
  blockEnd: '%}',
  commentStart: '{#',
  commentEnd: '#}',
};

const HEADER = /^#jinja2:([^\r\n]*)(?:\r\n?|\n)/;
const HEADER_SETTINGS = new Map<string, keyof Dialect>([
  ['trim_blocks', 'trimBlocks'],
  ['lstrip_blocks', 'lstripBlocks'],
  ['keep_trailing_newline', 'keepTrailingNewline'],
  ['newline_sequence', 'newlineSequence'],
  ['variable_start_string', 'variableStart'],
  ['variable_end_string', 'variableEnd'],
  ['block_start_string', 'blockStart'],
  ['block_end_string', 'blockEnd'],
  ['comment_start_string', 'commentStart'],
  ['comment_end_string', 'commentEnd'],
]);

export function dialectOf(options: FileOptions): Dialect {
  const chosen = Object.entries(options).filter(([key, value]) => key in DEFAULT_DIALECT && value !== undefined);
  return chosen.length === 0 ? DEFAULT_DIALECT : checked({ ...DEFAULT_DIALECT, ...Object.fromEntries(chosen) });
}

function checked(dialect: Dialect): Dialect {
  if (!['\n', '\r', '\r\n'].includes(dialect.newlineSequence)) {
    throw new UserError('newline_sequence must be one of \\n, \\r and \\r\\n');
  }
  const starts = new Set([dialect.variableStart, dialect.blockStart, dialect.commentStart]);
  if (starts.size < 3 || Object.values(dialect).includes('')) {
    throw new UserError('The variable, block and comment delimiters must differ, and none may be empty');
  }
  return dialect;
}

function readSetting(entry: string): [keyof Dialect, string | boolean] {
  const [, name = '', written = ''] = /^([^:]*):(.*)$/.exec(entry)?.map((part) => part.trim()) ?? [];
  const key = HEADER_SETTINGS.get(name);
  if (!key) {
    throw new UserError(`The #jinja2 header has an unsupported setting: '${entry.trim()}'`, {
      hint: didYouMean(name, HEADER_SETTINGS.keys()) ?? `Supported: ${[...HEADER_SETTINGS.keys()].join(', ')}.`,
    });
  }
  const quoted = /^(['"])(.*)\1$/.exec(written)?.[2];
  if (typeof DEFAULT_DIALECT[key] === 'string') {
    if (quoted !== undefined) return [key, quoted.replaceAll('\\n', '\n').replaceAll('\\r', '\r')];
    throw new UserError(`In the #jinja2 header, the value of ${name} must be in quotes`);
  }
  // Python takes any quoted word as true, "False" included.
  if (quoted !== undefined) return [key, quoted !== ''];
  if (/^(True|False|0|1)$/.test(written)) return [key, written === 'True' || written === '1'];
  throw new UserError(`In the #jinja2 header, ${name} must be True or False, not '${written}'`);
}

/** Takes a `#jinja2:` line off the top of a template and applies its settings. */
export function readHeader(source: string, base: Dialect): { body: string; dialect: Dialect; firstLine: number } {
  if (!source.startsWith('#jinja2:')) return { body: source, dialect: base, firstLine: 0 };
  const header = HEADER.exec(source);
  if (!header) throw new UserError('The #jinja2 header must end with a line break');
  const settings = (header[1] ?? '').split(',').map(readSetting);
  const dialect = checked({ ...base, ...Object.fromEntries(settings) });
  return { body: source.slice(header[0].length), dialect, firstLine: 1 };
}

/** Whether a text has anything that Jinja would act on. */
export function hasTags(text: string, { variableStart, blockStart, commentStart }: Dialect): boolean {
  return text.startsWith('#jinja2:') || [variableStart, blockStart, commentStart].some((start) => text.includes(start));
}
