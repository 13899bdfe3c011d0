import { COMMAND_LOOKUPS } from './commands.ts';
import { csvfile } from './csvfile.ts';
import { FILE_LOOKUPS } from './files.ts';
import { firstFound } from './first-found.ts';
import { ini } from './ini.ts';
import { flattenedLookup, LIST_LOOKUPS } from './lists.ts';
import type { BuiltinLookup } from './lookup.ts';
import { mergeVariables } from './merge-variables.ts';
import { password } from './password.ts';
import { sequence } from './sequence.ts';
import { url } from './url.ts';
import { VARIABLE_LOOKUPS } from './variables.ts';

const ANSIBLE_BUILTIN = new Map<string, BuiltinLookup>(
  Object.entries({
    ...LIST_LOOKUPS,
    ...VARIABLE_LOOKUPS,
    ...FILE_LOOKUPS,
    ...COMMAND_LOOKUPS,
    first_found: firstFound,
    csvfile,
    ini,
    password,
    sequence,
    url,
  }),
);
const COMMUNITY_GENERAL = new Map<string, BuiltinLookup>([
  ['flattened', flattenedLookup],
  ['merge_variables', mergeVariables],
]);

/** By its short or fully qualified name. */
export function findLookup(name: string): BuiltinLookup | undefined {
  return (
    ANSIBLE_BUILTIN.get(name.replace(/^ansible\.(?:builtin|legacy)\./, '')) ??
    COMMUNITY_GENERAL.get(name.replace(/^(?:community\.general|ansible\.(?:builtin|legacy))\./, ''))
  );
}

export function lookupNames(): string[] {
  return [...ANSIBLE_BUILTIN.keys(), ...COMMUNITY_GENERAL.keys()];
}
