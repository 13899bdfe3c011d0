import { splitWords } from '../../formats/words.ts';
import type { PathFacts, PathState } from '../../host/contract.ts';
import type { Attributes } from '../../host/files/attributes.ts';
import type { FileChange } from '../../host/files/changes.ts';
import type { WriteOptions } from '../../host/files/write.ts';
import { formatMode, type Mode, parseMode } from '../../host/mode.ts';
import type { PlainObject } from '../../values/plain.ts';
import type { Value } from '../../values/value.ts';
import type { Arguments, Outcomes, Parameters } from '../contract.ts';

/** What Ansible's modules that make files all take. */
export const fileParameters = {
  owner: { type: 'str', description: 'The user that owns it, by name or id.' },
  group: { type: 'str', description: 'The group that owns it, by name or id.' },
  mode: { type: 'raw', description: 'Permissions: octal in quotes ("0644") or symbolic (u=rw,go=r).' },
  attributes: { type: 'str', aliases: ['attr'], description: 'File flags, as chattr takes them (+i).' },
  seuser: { type: 'str', description: 'The user part of the SELinux context.' },
  serole: { type: 'str', description: 'The role part of the SELinux context.' },
  setype: { type: 'str', description: 'The type part of the SELinux context.' },
  selevel: { type: 'str', description: 'The level part of the SELinux context.' },
  unsafe_writes: {
    type: 'bool',
    default: false,
    description: 'Overwrite a file in place where it cannot be replaced in one step, as when it is a mount point.',
  },
} as const satisfies Parameters;

/** The above, with what modules that write content add. */
export const writeParameters = {
  ...fileParameters,
  backup: { type: 'bool', default: false, description: 'Keep the old content in a file with the time in its name.' },
  validate: { type: 'str', description: 'A command that must accept the new content first; %s stands for its path.' },
} as const satisfies Parameters;

export type FileArguments = Partial<Arguments<typeof fileParameters>>;
export type WriteArguments = Partial<Arguments<typeof writeParameters>>;

export function modeOf(value: Value | undefined): Mode | undefined {
  if (value === undefined || value === null) return undefined;
  return parseMode(typeof value === 'bigint' ? Number(value) : String(value));
}

export function attributesOf(args: FileArguments): Attributes {
  const context = [args.seuser, args.serole, args.setype, args.selevel];
  return {
    owner: args.owner || undefined,
    group: args.group || undefined,
    mode: modeOf(args.mode),
    context: context.some((part) => part !== undefined) ? context : undefined,
    flags: args.attributes?.replace(/^(?![-+=])/, '='),
  };
}

export function writeOptionsOf(args: WriteArguments): WriteOptions {
  return {
    attributes: attributesOf(args),
    backup: args.backup,
    unsafeWrites: args.unsafe_writes,
    validation: args.validate ? splitWords(args.validate.replaceAll('%%', '%')) : undefined,
  };
}

/** Where the old content is, once a change with `backup` has been made. */
export function backupOf(change: FileChange | undefined, { applied }: Outcomes, named?: PathState): string | undefined {
  if (!applied || change?.type !== 'write' || change.backupFile === undefined) return undefined;
  // It is relative if the task's path is.
  const { path, absolutePath } = named ?? change.expects;
  const start = absolutePath.slice(0, -path.length);
  return change.backupFile.startsWith(start) ? change.backupFile.slice(start.length) : change.backupFile;
}

/** Ansible's word for what is at a path. */
export function stateOf(facts: PathFacts | undefined): 'absent' | 'link' | 'directory' | 'hard' | 'file' {
  if (!facts) return 'absent';
  if (facts.kind === 'link' || facts.kind === 'directory') return facts.kind;
  return facts.links > 1 ? 'hard' : 'file';
}

/** The return values that Ansible adds for a path that exists. */
export function describePath(facts: PathFacts | undefined): PlainObject {
  if (!facts) return {};
  const { uid, gid, owner, group, size, context } = facts;
  return { uid, gid, owner, group, mode: formatMode(facts.mode), state: stateOf(facts), size, secontext: context };
}

export const pathReturns = {
  state: '`file`, `directory`, `link`, `hard` or `absent`.',
  mode: 'The permissions, in octal.',
  owner: 'The owner; its id is `uid`.',
  group: 'The group; its id is `gid`.',
  size: 'The size in bytes.',
};
