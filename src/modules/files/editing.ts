import { codecNamed, withLineFeeds } from '../../values/codecs.ts';
import type { Arguments, Outcomes, Parameters } from '../contract.ts';
import type { EditOptions, PlannedEdit } from './edit-text.ts';
import { writeOptionsOf, writeParameters } from './file-parameters.ts';

/** What `lineinfile`, `blockinfile` and `replace` share. */
export const editingParameters = {
  path: { type: 'path', required: true, aliases: ['dest', 'destfile', 'name'], description: 'The file to edit.' },
  encoding: { type: 'str', default: 'utf-8', description: "The file's encoding." },
  ...writeParameters,
} as const satisfies Parameters;

export const editingReturns = { msg: 'What was done.' };

/** Ansible's `rc` for a file that is not there. */
export const MISSING_FILE = { rc: 257 };

export function editOptionsOf(args: Arguments<typeof editingParameters>, keepLineEnds = false): EditOptions {
  const codec = codecNamed(args.encoding);
  return { ...writeOptionsOf(args), codec: keepLineEnds ? codec : withLineFeeds(codec) };
}

/** Ansible's `msg` for an edit. */
export function editMessage(
  { edited, state, textChanged, changes: [change] }: PlannedEdit<{ msg: string }>,
  outcomes: Outcomes,
): string {
  const note = 'ownership, perms or SE linux context changed';
  if (!textChanged) return change ? note : edited.msg;
  const after = outcomes.of(change);
  const before = state.facts ?? { ...after, mode: 0o666 & ~state.umask };
  const same = !after || (before.mode === after.mode && before.uid === after.uid && before.gid === after.gid);
  return same ? edited.msg : `${edited.msg} and ${note}`;
}
