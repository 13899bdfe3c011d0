import { UserError } from '../../errors.ts';
import { splitWords } from '../../formats/words.ts';
import type { Become, SshTarget } from '../../transport/contract.ts';
import { commandLine } from '../../transport/quote.ts';
import { destinationOf } from '../../transport/ssh/config.ts';
import type { Arguments, Parameters } from '../contract.ts';

const FOLLOWS_ARCHIVE = 'By default as `archive`.';

export const rsyncParameters = {
  src: { type: 'path', required: true, description: 'What to copy. With a final `/`, only what it holds.' },
  dest: { type: 'path', required: true, description: 'Where it goes.' },
  mode: { type: 'str', default: 'push', choices: ['pull', 'push'], description: '`pull` copies from the host.' },
  archive: { type: 'bool', default: true, description: "rsync's `--archive`." },
  recursive: { type: 'bool', description: `Copy what directories hold. ${FOLLOWS_ARCHIVE}` },
  links: { type: 'bool', description: `Copy links as links. ${FOLLOWS_ARCHIVE}` },
  perms: { type: 'bool', description: `Keep permissions. ${FOLLOWS_ARCHIVE}` },
  times: { type: 'bool', description: `Keep modification times. ${FOLLOWS_ARCHIVE}` },
  owner: { type: 'bool', description: `Keep owners. ${FOLLOWS_ARCHIVE}` },
  group: { type: 'bool', description: `Keep groups. ${FOLLOWS_ARCHIVE}` },
  checksum: { type: 'bool', default: false, description: 'Compare by content, not by time and size.' },
  compress: { type: 'bool', default: true, description: 'Compress on the way.' },
  copy_links: { type: 'bool', default: false, description: 'Copy what links lead to.' },
  delay_updates: { type: 'bool', default: true, description: 'Put all files in place together, at the end.' },
  delete: { type: 'bool', default: false, description: 'Remove from `dest` what is not in `src`.' },
  dirs: { type: 'bool', default: false, description: 'Copy directories without what they hold.' },
  existing_only: { type: 'bool', default: false, description: 'Make no new files.' },
  partial: { type: 'bool', default: false, description: 'Keep a file that arrived in part.' },
  link_dest: { type: 'list', elements: 'path', default: [], description: 'Directories with files to hard link to.' },
  rsync_opts: {
    type: 'list',
    elements: 'str',
    default: [],
    description: 'More options for rsync, written and quoted as for a shell.',
  },
  rsync_path: { type: 'str', description: 'The command that starts rsync on the far side.' },
  rsync_timeout: { type: 'int', default: 0, description: 'Give up after this many seconds of silence.' },
  dest_port: { type: 'int', description: "The SSH port, if it is not the host's own." },
  private_key: { type: 'path', description: "The SSH key, if it is not the host's own." },
  set_remote_user: { type: 'bool', default: true, description: "Log in as the host's user." },
  use_ssh_args: { type: 'bool', default: false, description: "Pass the host's SSH arguments on from a delegate too." },
  ssh_connection_multiplexing: { type: 'bool', default: false, description: 'Allow ssh to share a connection.' },
  verify_host: { type: 'bool', default: false, description: "Check the host's key from a delegate too." },
} as const satisfies Parameters;

export type RsyncArguments = Arguments<typeof rsyncParameters>;

/** Starts each line in which rsync names a change. */
export const CHANGE_MARK = '<<CHANGED>>';

const ARCHIVE_PARTS = ['recursive', 'links', 'perms', 'times', 'owner', 'group'] as const;
const SWITCHES = [
  ['compress', '--compress'],
  ['checksum', '--checksum'],
  ['delete', '--delete-after'],
  ['existing_only', '--existing'],
  ['copy_links', '--copy-links'],
  ['dirs', '--dirs'],
  ['partial', '--partial'],
] as const;

/**
 * Quotes an item such as `--exclude=My Documents`. Split as Ansible does, its last word would be one more source, and
 * `delete` would remove what was to be excluded.
 */
function keptWhole(item: string): string {
  const [first = '', ...rest] = item.trim().split(/\s+/);
  const takesValue = (word: string): boolean => /^-[^=]+$/.test(word);
  const isOption = (word: string): boolean => /^-./.test(word);
  const hasStray = rest.some((word, index) => !isOption(word) && !takesValue(rest[index - 1] ?? first));
  if (!hasStray || /['"\\]/.test(item)) return item;
  if (!takesValue(first) && !rest.some(isOption)) return `'${item.trim()}'`;
  throw new UserError(`In 'rsync_opts', a word of '${item}' belongs to no option.`, {
    hint: "Quote a value that has spaces, as in --exclude='My Documents'.",
  });
}

export function rsyncOptions(args: RsyncArguments): string[] {
  const parts = args.archive
    ? ['--archive', ...ARCHIVE_PARTS.filter((part) => args[part] === false).map((part) => `--no-${part}`)]
    : ARCHIVE_PARTS.filter((part) => args[part]).map((part) => `--${part}`);
  return [
    ...(args.delay_updates ? ['--delay-updates'] : []),
    '-F',
    ...SWITCHES.filter(([name]) => args[name]).map(([, option]) => option),
    ...(args.rsync_timeout ? [`--timeout=${args.rsync_timeout}`] : []),
    ...parts,
    ...(args.link_dest.length > 0 ? ['-H', ...args.link_dest.map((folder) => `--link-dest=${folder}`)] : []),
    // As in Ansible, the items are pieces of one command line.
    ...splitWords(args.rsync_opts.map(keptWhole).join(' ')),
    `--out-format=${CHANGE_MARK}%i %n%L`,
  ];
}

/** rsync splits `--rsh` itself, and knows a doubled quote but no backslash. */
function rshWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "''")}'`;
}

/** From the controller, a host is reached and verified as for every other task. A delegate has its own SSH set-up. */
export function remoteShellOption(target: SshTarget, args: RsyncArguments, fromController: boolean): string {
  if (target.password && !target.privateKeyFile && !args.private_key) {
    throw new UserError('synchronize cannot log in with a password.', { hint: 'Give the host a key, or use `copy`.' });
  }
  const { program, options } = destinationOf({
    ...target,
    port: args.dest_port ?? target.port,
    user: args.set_remote_user ? target.user : undefined,
    privateKeyFile: args.private_key ?? target.privateKeyFile,
    sshArguments: fromController || args.use_ssh_args ? target.sshArguments : [],
    hostKeyChecking: args.verify_host || (fromController && target.hostKeyChecking),
  });
  const sharing = args.ssh_connection_multiplexing ? [] : ['-S', 'none'];
  const unrecorded = fromController || args.verify_host ? [] : ['-o', 'UserKnownHostsFile=/dev/null'];
  return `--rsh=${[program, '-o', 'BatchMode=yes', ...unrecorded, ...options, ...sharing].map(rshWord).join(' ')}`;
}

export function remoteProgramOption(args: RsyncArguments, become: Become | undefined): string[] {
  if (args.rsync_path) return [`--rsync-path=${args.rsync_path}`];
  if (!become) return [];
  if (become.method === 'su') throw new UserError('synchronize can become another user only with sudo or doas.');
  return [`--rsync-path=${commandLine([become.executable ?? become.method, '-n', '-u', become.user, 'rsync'])}`];
}
