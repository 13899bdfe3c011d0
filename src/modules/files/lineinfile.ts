import { linesOf } from '../../host/text.ts';
import { compileRegex, type RegexMatch } from '../../regex/regex.ts';
import { type Arguments, defineModule, ModuleFailure, type Parameters } from '../contract.ts';
import { editDiff, editingParameters, editingReturns, editMessage, MISSING_FILE, planEdit } from './editing.ts';
import { backupOf } from './file-parameters.ts';

const parameters = {
  ...editingParameters,
  line: { type: 'str', aliases: ['value'], description: 'The line.' },
  state: { type: 'str', default: 'present', choices: ['absent', 'present'], description: 'Whether it must be there.' },
  regexp: {
    type: 'str',
    aliases: ['regex'],
    description: 'The last line that matches is replaced; with `absent`, all that match are removed.',
  },
  search_string: { type: 'str', description: 'As `regexp`, but plain text.' },
  backrefs: {
    type: 'bool',
    default: false,
    description: '`line` may refer to the groups of `regexp`, and nothing is added if that does not match.',
  },
  insertafter: { type: 'str', description: 'A new line goes after the last that matches this, or at `EOF`.' },
  insertbefore: { type: 'str', description: 'A new line goes before the last that matches this, or at `BOF`.' },
  firstmatch: { type: 'bool', default: false, description: 'Take the first line that matches, not the last.' },
  create: { type: 'bool', default: false, description: 'Make the file if it is missing.' },
} as const satisfies Parameters;

type LineArguments = Arguments<typeof parameters>;

interface Outcome {
  readonly text: string | undefined;
  readonly msg: string;
  readonly found?: number;
  /** The anchor is the last line, and had no line break. */
  readonly endsAnchor?: boolean;
}

const UNCHANGED: Outcome = { text: undefined, msg: '' };

const ANY_LINE_HINT = "If this is desired, use '^' to match every line in the file and avoid this warning.";

/** In the words that content looks for in `warnings`. */
function emptyWarning(what: string): string {
  const risk =
    'This may have unintended consequences, such as replacing the last line in the file rather than appending.';
  return `The ${what} is an empty string, which will match every line in the file. ${risk}`;
}

function bare(line: string): string {
  return line.replace(/\n$/, '');
}

/** The test that `regexp` or `search_string` stands for. */
function selectorOf({ regexp, search_string }: LineArguments): ((line: string) => RegexMatch | boolean) | undefined {
  if (search_string !== undefined) return (line) => line.includes(search_string);
  if (regexp === undefined) return undefined;
  const pattern = compileRegex(regexp);
  return (line) => pattern.search(line) ?? false;
}

function removeLines(lines: readonly string[], args: LineArguments): Outcome {
  const selects = selectorOf(args) ?? ((line: string) => bare(line) === args.line);
  const kept = lines.filter((line) => !selects(line));
  const found = lines.length - kept.length;
  return found === 0 ? { ...UNCHANGED, found } : { text: kept.join(''), msg: `${found} line(s) removed`, found };
}

function replaceLine(lines: readonly string[], index: number, line: string): Outcome {
  const ended = line.endsWith('\n') ? line : `${line}\n`;
  return lines[index] === ended ? UNCHANGED : { text: lines.with(index, ended).join(''), msg: 'line replaced' };
}

function insertLine(lines: readonly string[], index: number, line: string): Outcome {
  const head = lines.slice(0, index).join('');
  const gap = head === '' || head.endsWith('\n') ? '' : '\n';
  return { text: `${head}${gap}${line}\n${lines.slice(index).join('')}`, msg: 'line added' };
}

function ensureLine(lines: readonly string[], line: string, args: LineArguments): Outcome {
  const { insertafter, insertbefore, firstmatch, backrefs } = args;
  const pick = (test: (each: string) => unknown): number =>
    firstmatch ? lines.findIndex(test) : lines.findLastIndex(test);
  const selects = selectorOf(args);
  const selected = selects ? pick(selects) : -1;
  if (selects && selected >= 0) {
    const match = selects(lines[selected] ?? '');
    return replaceLine(lines, selected, backrefs && typeof match === 'object' ? match.expand(line) : line);
  }

  const atStart = insertbefore === 'BOF' || insertafter === 'BOF';
  const anchorText = atStart || insertafter === 'EOF' ? undefined : (insertafter ?? insertbefore);
  const anchorPattern = anchorText === undefined ? undefined : compileRegex(anchorText);
  const anchor = anchorPattern ? pick((each) => bare(each) !== line && anchorPattern.search(each)) : -1;
  // With `firstmatch`, Ansible looks for the line itself only as far as the anchor.
  const searched = firstmatch && anchor >= 0 ? lines.slice(0, anchor) : lines;
  const same = searched.findLastIndex((each) => bare(each) === line);
  if (same >= 0) return replaceLine(lines, same, line);
  if (backrefs) return UNCHANGED;
  if (anchor < 0) return insertLine(lines, atStart ? 0 : lines.length, line);
  if (insertafter === undefined) return insertLine(lines, anchor, line);
  const next = lines[anchor + 1];
  if (next !== undefined && bare(next) === line) return UNCHANGED;
  return { ...insertLine(lines, anchor + 1, line), endsAnchor: !lines[anchor]?.endsWith('\n') };
}

function edit(text: string | undefined, args: LineArguments): Outcome {
  if (args.state === 'absent') {
    return text === undefined ? { text, msg: 'file not present' } : removeLines(linesOf(text), args);
  }
  if (text === undefined && !args.create)
    throw new ModuleFailure(`Destination ${args.path} does not exist !`, MISSING_FILE);
  return ensureLine(linesOf(text ?? ''), args.line ?? '', args);
}

export default defineModule({
  name: 'ansible.builtin.lineinfile',
  summary: 'Keeps one line in a file, or keeps lines out of it.',
  parameters,
  mutuallyExclusive: [
    ['insertbefore', 'insertafter'],
    ['regexp', 'search_string'],
    ['backrefs', 'search_string'],
  ],
  returns: {
    ...editingReturns,
    backup: 'Where the old content is, with `backup`.',
    found: 'How many lines were removed.',
  },
  plansTogether: true,
  async plan(args, context) {
    const { state, line, regexp, search_string } = args;
    if (state === 'present' && args.backrefs && regexp === undefined)
      throw new ModuleFailure('regexp is required with backrefs=true');
    if (state === 'present' && line === undefined) throw new ModuleFailure('line is required with state=present');
    if ((line ?? regexp ?? search_string) === undefined) {
      throw new ModuleFailure('one of line, search_string, or regexp is required with state=absent');
    }
    if (regexp === '') context.warn(`${emptyWarning('regular expression')} ${ANY_LINE_HINT}`);
    if (search_string === '') context.warn(emptyWarning('search string'));
    const planned = await planEdit(context, args, (text) => edit(text, args));
    const { changes, edited, before } = planned;
    if (edited.endsAnchor)
      context.warn(`The last line of ${args.path} gets a line break. Ansible would join the new line to it.`);
    const hasNoFile = before === undefined && state === 'absent';
    return {
      changes,
      registeredDiff: () => (hasNoFile ? undefined : editDiff(planned, context)),
      result: async (outcomes) => ({
        msg: await editMessage(planned, context, outcomes),
        found: edited.found,
        backup: hasNoFile ? undefined : (backupOf(changes[0], outcomes, planned.named) ?? ''),
      }),
    };
  },
});
