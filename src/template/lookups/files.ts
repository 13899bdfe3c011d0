import { basename, dirname, join } from 'node:path';
import { globFiles } from '../../controller/files.ts';
import { asDict, asText } from '../../values/callable.ts';
import {
  contentOrigin,
  originOf,
  SECRET,
  STAYS_TEXT,
  type Traced,
  traced,
  tracedMap,
  traceEntries,
  untraced,
  withOrigin,
} from '../../values/origin.ts';
import { str } from '../../values/python.ts';
import { strip } from '../../values/text.ts';
import type { Value } from '../../values/value.ts';
import { type BuiltinLookup, flagOption, type LookupContext, lookup, readLookupFile } from './lookup.ts';

/** Only the last part of the pattern may hold wildcards. The first folder with a match is the only one. */
async function matchFiles(pattern: string, { searchPath, environment }: LookupContext): Promise<string[]> {
  for (const folder of await searchPath.candidates('files', dirname(pattern))) {
    const glob = join(folder.replace(/[*?[]/g, '[$&]'), basename(pattern));
    environment.noteFile?.(glob);
    const paths = await globFiles(glob);
    if (paths.length > 0) return paths;
  }
  return [];
}

const file = lookup({ lstrip: false, rstrip: true }, (terms, options, context) =>
  terms.map((term) => {
    const { bytes } = readLookupFile(term, context);
    const text = bytes.toString();
    const trimmed = flagOption(options.lstrip, 'lstrip') ? strip(text, null, 'left') : text;
    return traced(flagOption(options.rstrip, 'rstrip') ? strip(trimmed, null, 'right') : trimmed, contentOrigin(bytes));
  }),
);

const TEMPLATE_OPTIONS = {
  template_vars: new Map(),
  convert_data: true,
  jinja2_native: false,
  trim_blocks: true,
  variable_start_string: '{{',
  variable_end_string: '}}',
  comment_start_string: '{#',
  comment_end_string: '#}',
};

const template = lookup(TEMPLATE_OPTIONS, (terms, options, context) =>
  terms.map((term): Traced => {
    const path = context.searchPath.require('templates', asText(term, 'the name of a template'));
    const { classic, native } = context.environment;
    const converts = native ? 'jinja2_native' : 'convert_data';
    const asIs = classic && !flagOption(options[converts], converts);
    const switches = {
      variables: tracedMap(
        traceEntries(asDict(options.template_vars, 'template_vars')).map(([name, value]) => [
          str(name),
          traced(untraced(value), originOf(value) & SECRET),
        ]),
      ) as Map<string, Value>,
      trimBlocks: flagOption(options.trim_blocks, 'trim_blocks'),
      variableStart: str(options.variable_start_string),
      variableEnd: str(options.variable_end_string),
      commentStart: str(options.comment_start_string),
      commentEnd: str(options.comment_end_string),
    };
    const result = context.renderFile(path, switches, asIs);
    return withOrigin(result, asIs ? STAYS_TEXT : 0);
  }),
);

export const FILE_LOOKUPS: Readonly<Record<string, BuiltinLookup>> = {
  file,
  template,
  unvault: lookup({}, (terms, _, context) =>
    terms.map((term) => traced(readLookupFile(term, context).bytes.toString(), SECRET)),
  ),
  fileglob: lookup({}, (terms, _, context) =>
    terms.flatMap((term) => context.wait(() => matchFiles(asText(term, 'each pattern'), context), 'read')),
  ),
};
