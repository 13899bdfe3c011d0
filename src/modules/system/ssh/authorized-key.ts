import { posix } from 'node:path';
import type { Observer, PathState } from '../../../host/contract.ts';
import { planAttributes } from '../../../host/files/attributes.ts';
import { makeDirectory } from '../../../host/files/directory.ts';
import type { Change } from '../../changes/executors.ts';
import { type Arguments, defineModule, type ModuleContext, ModuleFailure, type Parameters } from '../../contract.ts';
import { type PlannedEdit, planTextEdit } from '../../files/edit-text.ts';
import { describePath } from '../../files/file-parameters.ts';
import { type Account, findAccount } from '../accounts/database.ts';
import { warnOfByteOrderMark, warnOfOpenLastLine } from '../unusual-files.ts';
import {
  type AuthorizedKey,
  contestedKeys,
  contradictsItself,
  parseKey,
  splitOptions,
  withKeys,
  withoutKeys,
} from './authorized-keys-file.ts';

const parameters = {
  user: { type: 'str', required: true, description: 'The user whose keys these are.' },
  key: {
    type: 'str',
    required: true,
    description: 'Public keys, one a line, or an `https://` or `file://` address that gives them.',
  },
  state: {
    type: 'str',
    default: 'present',
    choices: ['absent', 'present'],
    description: 'Whether the file has the keys.',
  },
  path: { type: 'path', description: 'The file, if not ~USER/.ssh/authorized_keys.' },
  manage_dir: { type: 'bool', default: true, description: 'Make the file’s folder, and keep it private to the user.' },
  key_options: { type: 'str', description: 'Options to put before each key.' },
  comment: { type: 'str', description: 'A comment in place of each key’s own.' },
  exclusive: { type: 'bool', default: false, description: 'Remove all other keys.' },
  validate_certs: {
    type: 'bool',
    default: true,
    description: 'Check the certificate of the server that gives the keys.',
  },
  follow: {
    type: 'bool',
    default: false,
    description: 'Edit the file that a link leads to, rather than replace the link.',
  },
} as const satisfies Parameters;

type KeyArguments = Arguments<typeof parameters>;

async function keyText(host: Observer, { key, validate_certs }: KeyArguments): Promise<string> {
  if (/^https?:\/\//.test(key)) {
    const [{ fetchSmallFile }, { PLAIN_FETCH }] = await Promise.all([
      import('../../network/http/download.ts'),
      import('../../../http/contract.ts'),
    ]);
    return (await fetchSmallFile(host, key, { ...PLAIN_FETCH, validate_certs })).toString();
  }
  if (!key.startsWith('file://')) return key;
  const { facts, path } = await host.observe(key.slice('file://'.length), { follow: true, content: true });
  if (!facts?.content) throw new ModuleFailure(`Path to a key file not found: ${path}`);
  return facts.content.toString();
}

function parseKeys(text: string, args: KeyArguments): AuthorizedKey[] {
  if (/[\r\n]/.test(`${args.comment}${args.key_options}`.trim()))
    throw new ModuleFailure('`comment` and `key_options` must each be one line.');
  const lines = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /^[^#]/.test(line));
  return lines.map((line) => {
    const key = parseKey(line);
    // The line is not shown, in case it is part of a private key.
    if (!key) throw new ModuleFailure('invalid key specified', {}, 'A public key reads `TYPE BASE64 [COMMENT]`.');
    const options = args.key_options === undefined ? key.options : splitOptions(args.key_options).join(',');
    return { ...key, options, comment: args.comment?.trim() ?? key.comment };
  });
}

/** Where the account's file is likely to be, so that it can be read in the same request as the account. */
const keyFileOf = ({ user, path }: KeyArguments, account?: Account): string =>
  path ?? `${account?.home ?? `~${user}`}/.ssh/authorized_keys`;

/** A user may point these at anything, and would be handed its content or its ownership. */
async function refuseForeignLinks(host: Observer, file: string, account: Account): Promise<void> {
  const check = async (path: string): Promise<void> => {
    const [link, target] = await Promise.all([host.observe(path), host.observe(path, { follow: true })]);
    if (link.facts?.kind !== 'link' || link.facts.uid === 0 || target.facts?.uid === account.uid) return;
    throw new ModuleFailure(
      `${link.path} is a link to something that is not ${account.name}'s.`,
      {},
      'Remove the link, or set `follow: true`.',
    );
  };
  await Promise.all([posix.dirname(file), file].map(check));
}

/** Folders above it, such as a missing home, would be made with no owner or mode to go by. */
async function requireParent(host: Observer, folder: PathState): Promise<void> {
  const parent = await host.observe(posix.dirname(folder.absolutePath), { follow: true, literal: true });
  if (!parent.facts)
    throw new ModuleFailure(`Failed to create directory ${folder.path}: ${parent.path} does not exist.`);
}

function warnOfEdit(
  warn: ModuleContext['warn'],
  { state, follow }: KeyArguments,
  keys: readonly AuthorizedKey[],
  edit: PlannedEdit<unknown>,
): void {
  const { path, facts } = edit.named;
  const contested = contestedKeys(edit.before ?? '');
  if (contestedKeys(edit.edited.text ?? '').length > 0)
    warn(`${path} has a key on several lines, with other options. All are kept.`);
  else if (state === 'present' && keys.some(({ key }) => contested.includes(key)))
    warn(`${path} has the key on several lines. Those with other options go, which Ansible may overlook.`);
  const isLinked = (facts?.kind === 'link' && !follow) || (edit.state.facts?.links ?? 1) > 1;
  if (isLinked) warn(`${path} is a link, and is replaced. What it led to is left alone.`);
  warnOfOpenLastLine(warn, edit);
}

async function planKeyFile(
  { host, warn, checkMode }: ModuleContext,
  args: KeyArguments,
  keys: readonly AuthorizedKey[],
  file: string,
): Promise<Change[]> {
  const { user, state, exclusive, manage_dir, follow } = args;
  const edit = (before = ''): { text: string | undefined } => {
    const text = state === 'present' ? withKeys(before, keys, exclusive) : withoutKeys(before, keys);
    return { text: text === before ? undefined : text };
  };
  const [account, folder, trial] = await Promise.all([
    findAccount(host, user),
    host.observe(posix.dirname(file), { follow: true }),
    planTextEdit(host, file, edit),
  ]);
  warnOfByteOrderMark(warn, trial.named.path, trial.before);
  if (!trial.textChanged) {
    if (state === 'present' && contradictsItself(keys))
      warn('`key` has one key twice, in different ways. The last counts, and the file has it already.');
    return [];
  }
  if (account && !follow) await refuseForeignLinks(host, file, account);
  if (account && manage_dir && !folder.facts && !checkMode) await requireParent(host, folder);
  warnOfEdit(warn, args, keys, trial);
  const owners = account && { owner: String(account.uid), group: String(account.gid) };
  const privately = { ...owners, mode: 0o700 };
  const preparation =
    manage_dir && (folder.facts ? await planAttributes(host, folder, privately) : makeDirectory(folder, privately));
  const { changes } = await planTextEdit(host, file, edit, {
    attributes: { ...owners, mode: 0o600 },
    replaceLink: !follow,
  });
  return [...(preparation ? [preparation] : []), ...changes];
}

export default defineModule({
  name: 'ansible.posix.authorized_key',
  summary: 'Adds and removes a user’s authorized SSH keys.',
  parameters,
  returns: { keyfile: 'The file that was edited.' },
  plansTogether: true,
  async plan(args, context) {
    const { host, checkMode } = context;
    const keys = parseKeys(await keyText(host, args), args);
    const guess = keyFileOf(args);
    const [account, expanded, guessed] = await Promise.all([
      findAccount(host, args.user),
      host.observe(guess),
      planKeyFile(context, args, keys, guess),
    ]);
    if (!account && !(checkMode && args.path))
      throw new ModuleFailure(`Failed to lookup user ${args.user}: no such user`);
    // A shell does not expand every name that an account can have.
    const keyfile = expanded.path.startsWith('~') ? keyFileOf(args, account) : expanded.path;
    const changes = keyfile === expanded.path ? guessed : await planKeyFile(context, args, keys, keyfile);
    const write = changes.at(-1);
    const path = args.path === undefined ? null : keyfile;
    return {
      changes,
      async result({ isRegistered }) {
        const look = (follow: boolean) =>
          path && isRegistered ? host.observe(path, { literal: true, follow }) : undefined;
        const [named, target] = await Promise.all([look(false), look(true)]);
        return {
          ...args,
          key_options: args.key_options ?? null,
          comment: args.comment ?? null,
          path,
          keyfile,
          ...describePath(target?.facts && named?.facts),
        };
      },
      registeredDiff(outcomes) {
        const diff = outcomes.diffOf(write);
        return (
          diff && {
            before_header: keyfile,
            after_header: write?.type === 'write' && args.follow ? write.expects.absolutePath : keyfile,
            before: diff.before.replaceAll('\r\n', '\n'),
            after: diff.after,
          }
        );
      },
    };
  },
});
