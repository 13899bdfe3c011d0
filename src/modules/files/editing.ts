import { hasForeignBytes } from '../../values/bytes.ts';
import { codecNamed, withLineFeeds } from '../../values/codecs.ts';
import type { Plain, PlainObject } from '../../values/plain.ts';
import type { Arguments, ModuleContext, Outcomes, Parameters } from '../contract.ts';
import { type Edit, type EditOptions, type PlannedEdit, planTextEdit } from './edit-text.ts';
import { type FileArguments, writeOptionsOf, writeParameters } from './file-parameters.ts';
import { adjustedSides, headers, lackingSides, type Sides } from './registered-diff.ts';

/** What `lineinfile`, `blockinfile` and `replace` share. */
export const editingParameters = {
  path: { type: 'path', required: true, aliases: ['dest', 'destfile', 'name'], description: 'The file to edit.' },
  encoding: { type: 'str', default: 'utf-8', description: "The file's encoding." },
  ...writeParameters,
} as const satisfies Parameters;

export const editingReturns = { msg: 'What was done.' };

/** Ansible's `rc` for a file that is not there. */
export const MISSING_FILE = { rc: 257 };

function editOptionsOf(args: Arguments<typeof editingParameters>, keepLineEnds: boolean): EditOptions {
  const codec = codecNamed(args.encoding);
  return { ...writeOptionsOf(args), codec: keepLineEnds ? codec : withLineFeeds(codec) };
}

type Planned = PlannedEdit<{ readonly msg: string }>;

/** Plans an edit, and warns where it changes a file that Ansible would not have. */
export async function planEdit<R extends { readonly msg: string }>(
  context: ModuleContext,
  args: Arguments<typeof editingParameters>,
  edit: Edit<R>,
  { keepLineEnds = false } = {},
): Promise<PlannedEdit<R>> {
  const planned = await planTextEdit(context.host, args.path, edit, editOptionsOf(args, keepLineEnds));
  warnOfForeignBytes(planned, context);
  warnOfLinkedAttributes(planned, args, context);
  return planned;
}

export function warnOfLinkedAttributes(
  { named, state, changes }: Pick<Planned, 'named' | 'state' | 'changes'>,
  { owner, group, mode }: FileArguments,
  { warn }: ModuleContext,
): void {
  if (named.facts?.kind !== 'link' || state.facts?.kind === 'link' || changes.length === 0) return;
  if (!owner && !group && mode === undefined) return;
  warn(`${named.path} is a link. The owners and mode go to the file that it leads to, which Ansible leaves alone.`);
}

export function warnOfForeignBytes({ before, named, changes }: Planned, { warn }: ModuleContext): void {
  if (changes.length > 0 && hasForeignBytes(before ?? '')) {
    warn(`${named.path} has bytes that are not UTF-8. They stay as they are; Ansible 2.20 refuses such a file.`);
  }
}

/** The attributes that the edit changes besides the text. */
function attributesChanged(
  { state, changes: [change] }: Planned,
  context: ModuleContext,
): Promise<Sides | undefined> | undefined {
  if (change?.type === 'attributes') return adjustedSides(context, change);
  if (!change?.attributes || (context.checkMode && !state.facts)) return undefined;
  return lackingSides(context, state, change.attributes, 'file');
}

/** Ansible's `msg` for an edit. */
export async function editMessage(planned: Planned, context: ModuleContext, outcomes: Outcomes): Promise<string> {
  const note = 'ownership, perms or SE linux context changed';
  const { edited, textChanged, changes } = planned;
  if (!textChanged) return changes.length > 0 ? note : edited.msg;
  const isRead = outcomes.isRegistered || context.verbosity > 0;
  return isRead && (await attributesChanged(planned, context)) ? `${edited.msg} and ${note}` : edited.msg;
}

/** Without `--diff` it has only its headers. */
export function contentDiff({ named, before = '', edited }: Planned, { diffMode }: ModuleContext): PlainObject {
  const texts = diffMode ? { before, after: edited.text ?? before } : { before: '', after: '' };
  return { ...texts, ...headers(`${named.path} (content)`) };
}

/** The `diff` that `lineinfile` and `blockinfile` return. */
export async function editDiff(planned: Planned, context: ModuleContext): Promise<Plain> {
  const { state, named } = planned;
  if (!state.facts && context.checkMode) return contentDiff(planned, context);
  const attributes = { ...(await attributesChanged(planned, context)), ...headers(`${named.path} (file attributes)`) };
  return [contentDiff(planned, context), attributes];
}
