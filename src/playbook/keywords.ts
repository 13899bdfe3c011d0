import { ParseError } from '../errors.ts';
import { didYouMean } from '../suggest.ts';
import { type Data, type DataMap, positionOf } from '../values/data.ts';
import { originOf, type Traced, traced, traceEntry } from '../values/origin.ts';
import type { Written } from './model.ts';

const words = (text: string): string[] => text.trim().split(/\s+/);

const OVERRIDING_EVERYWHERE =
  words(`any_errors_fatal become become_exe become_flags become_method become_user check_mode
  connection diff ignore_errors ignore_unreachable no_log port remote_user run_once throttle timeout`);
const EVERYWHERE = [
  ...OVERRIDING_EVERYWHERE,
  ...words('collections debugger environment module_defaults name tags vars'),
];
const INSIDE_PLAYS = [...EVERYWHERE, 'delegate_facts', 'delegate_to', 'when'];

/** Keywords of which the innermost value wins. */
export const OVERRIDING_KEYWORDS: ReadonlySet<string> = new Set([
  ...OVERRIDING_EVERYWHERE,
  ...words('delegate_facts delegate_to notify'),
]);
/** Keywords that belong to one task and pass to no other. */
export const OWN_KEYWORDS: readonly string[] = words(
  'async changed_when delay failed_when poll register retries until',
);

export const PLAY_KEYWORDS: ReadonlySet<string> = new Set([
  ...EVERYWHERE,
  ...words(`fact_path force_handlers gather_facts gather_subset gather_timeout handlers hosts max_fail_percentage order
    post_tasks pre_tasks roles serial strategy tasks user validate_argspec vars_files vars_prompt`),
]);
export const PLAYBOOK_IMPORT_KEYWORDS: ReadonlySet<string> = new Set([...EVERYWHERE, 'when']);
export const ROLE_KEYWORDS: ReadonlySet<string> = new Set([...INSIDE_PLAYS, 'role']);
export const BLOCK_KEYWORDS: ReadonlySet<string> = new Set([...INSIDE_PLAYS, ...words('always block notify rescue')]);
export const TASK_KEYWORDS: ReadonlySet<string> = new Set([
  ...INSIDE_PLAYS,
  ...OWN_KEYWORDS,
  ...words('action args listen local_action loop loop_control notify'),
]);
export const INCLUDE_KEYWORDS: ReadonlySet<string> = new Set(
  words(`action args collections debugger ignore_errors listen loop loop_control name no_log register run_once tags timeout
    vars when`),
);
export const TASKS_INCLUDE_PARAMETERS: ReadonlySet<string> = new Set(['file', 'apply']);
export const ROLE_INCLUDE_PARAMETERS: ReadonlySet<string> = new Set(
  words('name role apply public allow_duplicates rolespec_validate tasks_from vars_from defaults_from handlers_from'),
);
export const LOOP_CONTROL_KEYWORDS: ReadonlySet<string> = new Set(
  words('break_when extended extended_allitems index_var label loop_var pause'),
);

/** Refuses the first key of `mapping` that is not `known`. `subject` is what the mapping is, such as `a play`. */
export function checkKeywords(mapping: DataMap, known: ReadonlySet<string>, subject: string, hint?: string): void {
  for (const key of mapping.keys()) {
    if (known.has(String(key))) continue;
    throw new ParseError(`'${key}' is not valid for ${subject}.`, {
      position: positionOf(mapping, key),
      hint: didYouMean(String(key), known) ?? hint,
    });
  }
}

/** A keyword's value with its place. One that is null counts as not given. */
export function writtenAt(mapping: DataMap, keyword: string): Written | undefined {
  const data = mapping.get(keyword) ?? null;
  return data === null
    ? undefined
    : { data, position: positionOf(mapping, keyword), origin: originOf(traceEntry(mapping, keyword, data)) };
}

/** A keyword's value as the templar takes a condition, an expression or the items of a loop. */
export function tracedData({ data, origin = 0 }: Written): Traced<Data> {
  return traced(data, origin);
}

/** The entries of a keyword that takes one value or a list. */
export function entriesAt(mapping: DataMap, keyword: string): Written[] {
  const written = writtenAt(mapping, keyword);
  return written ? entriesOf(written) : [];
}

export function entriesOf(written: Written): Written[] {
  const { data } = written;
  if (!Array.isArray(data)) return [written];
  return data.map((entry: Data, index) => ({
    data: entry,
    position: positionOf(data, index) ?? written.position,
    origin: originOf(traceEntry(tracedData(written), index, entry)),
  }));
}

export function mappingOf({ data, position }: Written, subject: string): DataMap {
  if (data instanceof Map) return data;
  throw new ParseError(`${subject} must be a mapping.`, {
    position,
    hint: "Write each entry as 'key: value', with a space after the colon.",
  });
}

export function mappingAt(mapping: DataMap, keyword: string): DataMap {
  const written = writtenAt(mapping, keyword);
  return written ? mappingOf(written, `'${keyword}'`) : new Map();
}

export function listOf(written: Written | undefined, subject: string): Written[] {
  if (!written || written.data === null) return [];
  if (Array.isArray(written.data)) return entriesOf(written);
  throw new ParseError(`${subject} must be a list.`, {
    position: written.position,
    hint: "Start each entry with '- '.",
  });
}
