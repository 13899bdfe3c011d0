import { messageOf } from '../../errors.ts';
import { compileRegex } from '../../regex/regex.ts';
import { type Arguments, defineModule, ModuleFailure, type Parameters } from '../contract.ts';
import type { Edited } from './edit-text.ts';
import { editingParameters, editingReturns, editMessage, MISSING_FILE, planEdit } from './editing.ts';
import { backupOf } from './file-parameters.ts';
import { headers } from './registered-diff.ts';

const parameters = {
  ...editingParameters,
  regexp: { type: 'str', required: true, description: 'What to replace. `^` and `$` match at every line.' },
  replace: { type: 'str', default: '', description: 'What to put there. It may refer to groups, as `\\1`.' },
  after: { type: 'str', description: 'Replace only after the first match of this pattern.' },
  before: {
    type: 'str',
    description: 'Replace only before the last match of this pattern, or the next after `after`.',
  },
} as const satisfies Parameters;

type ReplaceArguments = Arguments<typeof parameters>;

/** Where the part between `after` and `before` starts and ends. */
function sectionOf(text: string, { after, before }: ReplaceArguments): [number, number] | undefined {
  const opening = after ? compileRegex(after, { dotAll: true }).search(text) : { end: 0 };
  if (!opening || !before) return opening && [opening.end, text.length];
  const closings = [...compileRegex(`(?=${before})`, { dotAll: true }).matches(text)];
  const closing = after ? closings.find(({ start }) => start >= opening.end) : closings.at(-1);
  return closing && [opening.end, closing.start];
}

function hasAlternatives(pattern = ''): boolean {
  let depth = 0;
  for (const [token] of pattern.matchAll(/\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|[()|]/gs)) {
    if (token === '|' && depth === 0) return true;
    depth += Number(token === '(') - Number(token === ')');
  }
  return false;
}

function substitute(text: string, { regexp, replace }: ReplaceArguments): { text: string; count: number } {
  const pattern = compileRegex(regexp, { multiline: true });
  try {
    // This only reads the replacement.
    pattern.subn(replace, '', -1);
  } catch (error) {
    throw new ModuleFailure(`Unable to process replace due to error: ${messageOf(error)}`);
  }
  return pattern.subn(replace, text);
}

function edit(text: string | undefined, args: ReplaceArguments): Edited & { msg: string } {
  if (text === undefined) throw new ModuleFailure(`Path ${args.path} does not exist !`, MISSING_FILE);
  const section = sectionOf(text, args);
  if (!section) {
    const { after = '', before = '' } = args;
    const pattern = `${after}(?P<subsection>.*${after && before ? '?' : ''})${before}`;
    return { text, givesUp: true, msg: `Pattern for before/after params did not match the given file: ${pattern}` };
  }
  const part = text.slice(...section);
  const replaced = substitute(part, args);
  if (replaced.text === part) return { text, msg: '' };
  return {
    text: text.slice(0, section[0]) + replaced.text + text.slice(section[1]),
    msg: `${replaced.count} replacements made`,
  };
}

export default defineModule({
  name: 'ansible.builtin.replace',
  summary: 'Replaces every match of a regular expression in a file.',
  parameters,
  returns: { ...editingReturns, backup_file: 'Where the old content is, with `backup`.' },
  plansTogether: true,
  async plan(args, context) {
    const planned = await planEdit(context, args, (text) => edit(text, args));
    if ([args.after, args.before].some(hasAlternatives)) {
      context.warn("'after' or 'before' has alternatives outside brackets, of which Ansible would take only one.");
    }
    const { changes, before, edited, named, textChanged } = planned;
    return {
      changes,
      registeredDiff: () =>
        context.diffMode && textChanged ? { before, after: edited.text, ...headers(named.path) } : undefined,
      result: async (outcomes) => ({
        msg: await editMessage(planned, context, outcomes),
        rc: 0,
        backup_file: backupOf(changes[0], outcomes, planned.named),
      }),
    };
  },
});
