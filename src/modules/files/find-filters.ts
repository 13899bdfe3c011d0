import { posix } from 'node:path';
import { globToRegExp } from '../../controller/glob.ts';
import { UserError } from '../../errors.ts';
import type { PathFacts } from '../../host/contract.ts';
import { resolveMode } from '../../host/mode.ts';
import { linesOf } from '../../host/text.ts';
import type { TreeEntry } from '../../host/tree.ts';
import { compileRegex } from '../../regex/regex.ts';
import { hasForeignBytes } from '../../values/bytes.ts';
import { codecNamed, withLineFeeds } from '../../values/codecs.ts';
import type { Arguments, Parameters } from '../contract.ts';
import { modeOf } from './file-parameters.ts';

export const filterParameters = {
  patterns: { type: 'list', elements: 'str', default: [], aliases: ['pattern'], description: 'The names to take.' },
  excludes: { type: 'list', elements: 'str', default: [], aliases: ['exclude'], description: 'The names to leave.' },
  use_regex: { type: 'bool', default: false, description: 'Those are regular expressions, not wildcards.' },
  hidden: { type: 'bool', default: false, description: 'Take names that start with a dot too.' },
  file_type: {
    type: 'str',
    default: 'file',
    choices: ['any', 'directory', 'file', 'link'],
    description: 'The kind to take.',
  },
  age: { type: 'str', description: 'At least this old (`2d`; s, m, h, d, w) or, if negative, at most.' },
  age_stamp: {
    type: 'str',
    default: 'mtime',
    choices: ['atime', 'ctime', 'mtime'],
    description: 'What `age` goes by.',
  },
  size: { type: 'str', description: 'At least this large (`1m`; b, k, m, g, t) or, if negative, at most.' },
  mode: { type: 'raw', description: 'The permissions that it must have.' },
  exact_mode: { type: 'bool', default: true, description: 'With `false`, any one of those permissions will do.' },
  contains: { type: 'str', description: 'A regular expression that the start of a line must match.' },
  read_whole_file: { type: 'bool', default: false, description: 'Look for `contains` anywhere, across lines.' },
  encoding: { type: 'str', default: 'utf-8', description: 'The encoding of the files, for `contains`.' },
} as const satisfies Parameters;

type Filters = Arguments<typeof filterParameters>;

const SECONDS = { '': 1, s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const BYTES = { '': 1, b: 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40 };

function threshold(name: string, text: string | undefined, units: Record<string, number>): (amount: number) => boolean {
  if (text === undefined) return () => true;
  const [, digits, unit = ''] = /^(-?\d+)([a-z]?)$/.exec(text.toLowerCase()) ?? [];
  const limit = Number(digits) * Number(units[unit]);
  if (Number.isNaN(limit)) {
    const hint = `Give a whole number, with one of these units if need be: ${Object.keys(units).join(' ').trim()}.`;
    throw new UserError(`failed to process ${name}: ${text}`, { hint });
  }
  return (amount) => (limit >= 0 ? amount >= limit : amount <= -limit);
}

function nameTest(patterns: readonly string[], useRegex: boolean): (name: string) => boolean {
  const tests = patterns.map((text): ((name: string) => unknown) => {
    const pattern = useRegex ? compileRegex(text) : globToRegExp(text);
    return (name) => (pattern instanceof RegExp ? pattern.test(name) : pattern.match(name));
  });
  return (name) => tests.some((test) => test(name));
}

function modeTest({ mode: written, exact_mode }: Filters): (facts: PathFacts) => boolean {
  const mode = modeOf(written);
  if (mode === undefined) return () => true;
  const bits = resolveMode(mode, 0, false, 0);
  return (facts) => (exact_mode ? facts.mode === bits : (facts.mode & bits) !== 0);
}

/** All the filters but `contains`. `now` is the host's time. */
export function entryTest(filters: Filters): (entry: TreeEntry, now: number) => boolean {
  const [isWanted, isExcluded] = [
    nameTest(filters.patterns, filters.use_regex),
    nameTest(filters.excludes, filters.use_regex),
  ];
  const [hasAge, hasSize] = [threshold('age', filters.age, SECONDS), threshold('size', filters.size, BYTES)];
  const hasMode = modeTest(filters);
  return ({ name: path, facts }, now) => {
    const name = posix.basename(path);
    return (
      (filters.hidden || !name.startsWith('.')) &&
      (filters.file_type === 'any' || filters.file_type === facts.kind) &&
      (filters.patterns.length === 0 || isWanted(name)) &&
      !isExcluded(name) &&
      hasAge(Math.max(now - facts[filters.age_stamp], 0)) &&
      (facts.kind !== 'file' || hasSize(facts.size)) &&
      hasMode(facts)
    );
  };
}

/** A file could not be searched, which is reported in `skipped_paths`. */
export class Unsearchable extends UserError {}

function textOf(content: Buffer, path: string, encoding: string): string {
  const attempt = <T>(work: () => T, problem: string): T => {
    try {
      return work();
    } catch (cause) {
      throw new Unsearchable(problem, { cause });
    }
  };
  const codec = attempt(() => codecNamed(encoding), `unknown encoding: ${encoding}`);
  const problem = `Failed to read the file ${path} due to an encoding error. current encoding: ${encoding}`;
  const text = attempt(() => withLineFeeds(codec).decode(content), problem);
  if (hasForeignBytes(text)) throw new Unsearchable(problem);
  return text;
}

/** As in Ansible, `contains` applies only where `file_type` is `file`. */
export function contentTest(filters: Filters): ((content: Buffer, path: string) => boolean) | undefined {
  if (filters.contains === undefined || filters.file_type !== 'file') return undefined;
  const pattern = compileRegex(filters.contains);
  return (content, path) => {
    const text = textOf(content, path, filters.encoding);
    return filters.read_whole_file
      ? pattern.search(text) !== undefined
      : linesOf(text).some((line) => pattern.match(line));
  };
}
