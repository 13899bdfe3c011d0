import type { Arguments, Parameters } from '../contract.ts';
import type { EditOptions } from './edit-text.ts';
import { codecNamed } from './encoding.ts';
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

export function editOptionsOf(args: Arguments<typeof editingParameters>): EditOptions {
  return { ...writeOptionsOf(args), codec: codecNamed(args.encoding) };
}

export function withAttributesNote(
  message: string,
  edit: { textChanged: boolean; changes: readonly unknown[] },
): string {
  return edit.textChanged || edit.changes.length === 0 ? message : 'ownership, perms or SE linux context changed';
}
