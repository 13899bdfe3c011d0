import { resolve } from 'node:path';
import { OptionError, UserError } from '../errors.ts';
import { loadYaml } from '../formats/yaml-load.ts';
import { authored, type DataMap } from '../values/data.ts';
import { markEntries, WRITTEN } from '../values/origin.ts';
import type { UserFiles } from './files.ts';
import { parseKeyValues } from './key-value.ts';
import type { VariableLayer } from './layer.ts';

const FORMS = `Give key=value pairs, a JSON or YAML mapping in braces, or @FILE. Quote a value that has spaces: -e "a='b c'".`;

async function parseExtraVariables(text: string, files: UserFiles): Promise<DataMap> {
  if (text.startsWith('@')) return files.loadVariables(resolve(text.slice(1)));
  if (/^[[{]/.test(text)) {
    const data = loadYaml(text, '--extra-vars');
    if (data instanceof Map) return data;
    throw new OptionError('--extra-vars was given a list.', { hint: FORMS });
  }
  const { pairs, rest } = parseKeyValues(text);
  if (rest && /^[./]/.test(text))
    throw new OptionError('--extra-vars was given a path.', { hint: 'Put @ before the name of a file.' });
  // The stray words are not repeated, as they may be the rest of a password.
  if (rest) throw new UserError('--extra-vars has words that are not key=value.', { hint: FORMS });
  return markEntries(new Map([...pairs].map(([name, value]) => [name, authored(value)])), WRITTEN);
}

/** One layer for each `-e`, weakest first. */
export async function loadExtraVariables(flags: readonly string[], files: UserFiles): Promise<VariableLayer[]> {
  const layers: VariableLayer[] = [];
  for (const text of flags) layers.push({ label: 'extra vars', values: await parseExtraVariables(text, files) });
  return layers;
}
