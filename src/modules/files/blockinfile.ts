import { linesOf } from '../../host/text.ts';
import { compileRegex } from '../../regex/regex.ts';
import { type Arguments, defineModule, ModuleFailure, type Parameters } from '../contract.ts';
import { editDiff, editingParameters, editingReturns, editMessage, MISSING_FILE, planEdit } from './editing.ts';
import { backupOf } from './file-parameters.ts';

const parameters = {
  ...editingParameters,
  block: {
    type: 'str',
    default: '',
    aliases: ['content'],
    description: 'The text. Without any, the block is removed.',
  },
  state: { type: 'str', default: 'present', choices: ['absent', 'present'], description: 'Whether it must be there.' },
  marker: { type: 'str', default: '# {mark} ANSIBLE MANAGED BLOCK', description: 'The lines around the block.' },
  marker_begin: { type: 'str', default: 'BEGIN', description: '`{mark}` in the first of them.' },
  marker_end: { type: 'str', default: 'END', description: '`{mark}` in the second.' },
  insertafter: { type: 'str', description: 'A new block goes after the last line that matches this, or at `EOF`.' },
  insertbefore: { type: 'str', description: 'A new block goes before the last line that matches this, or at `BOF`.' },
  append_newline: { type: 'bool', default: false, description: 'Keep a blank line after the block.' },
  prepend_newline: { type: 'bool', default: false, description: 'Keep a blank line before the block.' },
  create: { type: 'bool', default: false, description: 'Make the file if it is missing.' },
} as const satisfies Parameters;

type BlockArguments = Arguments<typeof parameters>;

function ended(text: string): string {
  return text === '' || text.endsWith('\n') ? text : `${text}\n`;
}

/** The index of the line before which a new block goes. */
function placeOf(lines: readonly string[], { insertafter, insertbefore }: BlockArguments): number {
  if (insertbefore === 'BOF') return 0;
  const anchor = insertafter === 'EOF' ? undefined : (insertafter ?? insertbefore);
  if (anchor === undefined) return lines.length;
  const pattern = compileRegex(anchor);
  const after = insertafter === undefined ? 0 : 1;
  if (!/^\(\?[a-z]*m[a-z]*\)/.test(anchor)) {
    const index = lines.findLastIndex((line) => pattern.search(line));
    return index < 0 ? lines.length : index + after;
  }
  const text = lines.join('');
  const match = pattern.search(text);
  return match ? text.slice(0, after ? match.end : match.start).split('\n').length - 1 + after : lines.length;
}

function markersOf({ marker, marker_begin, marker_end }: BlockArguments): [string, string] {
  const line = (mark: string): string => `${marker.replaceAll('{mark}', () => mark)}\n`;
  return [line(marker_begin), line(marker_end)];
}

/** A file that was saved with CRLF, or without its last line break, still has its markers. */
function markerAt(lines: readonly string[], marker: string): number {
  return lines.findLastIndex((line) => ended(line).replace(/\r\n$/, '\n') === marker);
}

function withBlock(text: string, args: BlockArguments): string {
  const lines = linesOf(text);
  const [opening, closing] = markersOf(args);
  const marks = [opening, closing].map((marker) => markerAt(lines, marker));
  const exists = !marks.includes(-1);
  const start = exists ? Math.min(...marks) : placeOf(lines, args);
  const head = ended(lines.slice(0, start).join(''));
  const tail = lines.slice(exists ? Math.max(...marks) + 1 : start).join('');
  if (args.state === 'absent') return head + tail;
  const above = args.prepend_newline && !/(^|^\n|\n\n)$/.test(head) ? '\n' : '';
  const below = args.append_newline && !/^(\n|$)/.test(tail) ? '\n' : '';
  return head + above + (args.block && opening + ended(args.block) + closing) + below + tail;
}

function edit(before: string | undefined, args: BlockArguments): { text: string | undefined; msg: string } {
  if (before === undefined && !args.create) throw new ModuleFailure(`Path ${args.path} does not exist !`, MISSING_FILE);
  if (before === undefined && args.state === 'absent') return { text: undefined, msg: `File ${args.path} not present` };
  const text = withBlock(before ?? '', args);
  if (text === before) return { text, msg: '' };
  if (before === undefined) return { text, msg: 'File created' };
  return { text, msg: args.state === 'absent' || args.block === '' ? 'Block removed' : 'Block inserted' };
}

export default defineModule({
  name: 'ansible.builtin.blockinfile',
  summary: 'Keeps a block of lines, between two markers, in a file.',
  parameters,
  mutuallyExclusive: [['insertbefore', 'insertafter']],
  returns: { ...editingReturns, backup_file: 'Where the old content is, with `backup`.' },
  plansTogether: true,
  async plan(args, context) {
    const planned = await planEdit(context, args, (text) => edit(text, args), { keepLineEnds: true });
    const { changes, before = '', textChanged } = planned;
    const lines = linesOf(before);
    if (textChanged && markersOf(args).some((marker) => !lines.includes(marker) && markerAt(lines, marker) >= 0)) {
      context.warn(`A marker in ${args.path} ends in CRLF or lacks its line break. Ansible would not have found it.`);
    }
    return {
      changes,
      registeredDiff: () => (planned.state.facts || textChanged ? editDiff(planned, context) : undefined),
      result: async (outcomes) => ({
        msg: await editMessage(planned, context, outcomes),
        backup_file: backupOf(changes[0], outcomes, planned.named),
      }),
    };
  },
});
