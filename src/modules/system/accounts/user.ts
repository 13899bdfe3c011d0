import { posix } from 'node:path';
import type { Observer } from '../../../host/contract.ts';
import { sh } from '../../../transport/script.ts';
import type { PlainObject } from '../../../values/plain.ts';
import type { Change } from '../../changes/executors.ts';
import { defineModule, type ModuleContext, ModuleFailure, type Plan } from '../../contract.ts';
import { ask } from '../programs.ts';
import {
  type Account,
  accountsLibrary,
  fieldsOf,
  findAccount,
  findEntry,
  findGroup,
  type Group,
  hasShadowSuite,
  parseGroup,
} from './database.ts';
import { creation, homeCreation, modification, removal, type Surroundings } from './user-commands.ts';
import { findUserKey, keyGeneration, unmadeKey } from './user-key.ts';
import { type UserArguments, userParameters } from './user-parameters.ts';
import { passwordChanges } from './user-password.ts';

async function inspectSurroundings(args: UserArguments, { host, checkMode }: ModuleContext): Promise<Surroundings> {
  const required = async (name: string): Promise<Group> => {
    const group = await findGroup(host, name);
    // In check mode an earlier task may only have pretended to create it.
    if (!group && !checkMode) throw new ModuleFailure(`Group ${name} does not exist`);
    return group ?? { name, gid: Number.NaN, members: [] };
  };
  const names = args.groups
    ?.flatMap((item) => item.split(','))
    .map((name) => name.trim())
    .filter(Boolean);
  const [shadowSuite, primary, supplementary, namesake, { stdout: listed }] = await Promise.all([
    hasShadowSuite(host),
    args.group === undefined ? undefined : required(args.group),
    names && Promise.all(names.map(required)),
    findGroup(host, args.name),
    ask(host, sh`{ getent group || cat /etc/group; } | grep -F -- ${args.name}`),
  ]);
  const groups = listed.split('\n').flatMap((line) => parseGroup(line) ?? []);
  const memberships = new Set(groups.filter(({ members }) => members.includes(args.name)).map(({ name }) => name));
  return { shadowSuite, primary, supplementary, namesake, memberships: [...memberships] };
}

async function inspectAccount(
  host: Observer,
  { name, home }: UserArguments,
): Promise<{ account?: Account; shadow: string[]; readsShadow: boolean; hasHome: boolean }> {
  const [account, shadow, reading, { status }] = await Promise.all([
    findAccount(host, name),
    findEntry(host, 'shadow', name),
    host.query(sh`[ -r /etc/shadow ]`),
    host.query(accountsLibrary.call('dc_account_has_home', name, home ?? [])),
  ]);
  return {
    account,
    shadow: fieldsOf(shadow).filter((field, at) => at > 0 || field),
    readsShadow: reading.status === 0,
    hasHome: status === 0,
  };
}

function describe(args: UserArguments, account: Account | undefined, created: boolean): PlainObject {
  const { name, state, system, create_home, append, move_home } = args;
  return {
    name,
    state,
    ...(created ? { system, create_home } : { append, move_home }),
    password: args.password === undefined ? undefined : 'NOT_LOGGING_PASSWORD',
    groups: args.groups?.join(','),
    ...(account && {
      uid: account.uid,
      group: account.gid,
      comment: account.comment,
      home: account.home,
      shell: account.shell,
    }),
  };
}

/** `~` is the home of the user whom the task runs as, not of the account. */
async function withExpandedPaths(host: Observer, args: UserArguments): Promise<UserArguments> {
  const expand = async (path: string | undefined): Promise<string | undefined> =>
    path !== undefined && /^~|\$/.test(path) ? (await host.observe(path)).path : path;
  const paths = [args.home, args.shell, args.skeleton, args.ssh_key_file];
  const [home, shell, skeleton, ssh_key_file] = await Promise.all(paths.map(expand));
  return { ...args, home, shell, skeleton, ssh_key_file };
}

async function lacksParent(host: Observer, home: string | undefined): Promise<boolean> {
  return home !== undefined && (await host.query(sh`[ -d ${posix.dirname(home)} ]`)).status !== 0;
}

/** Ansible makes a home folder in a way of its own if the account exists, or the folder above does not. */
async function warnOfHome(args: UserArguments, { host, warn, givenArguments }: ModuleContext): Promise<void> {
  const { umask, skeleton = '/etc/skel' } = args;
  const { stdout: links } = await ask(host, ['find', '-H', skeleton, '-type', 'l']);
  const ways = [
    umask && "under 'umask'",
    links && "with links that are the user's",
    skeleton !== String(givenArguments.get('skeleton') ?? skeleton) && `from ${skeleton}`,
  ].filter(Boolean);
  if (ways.length > 0) warn(`The home folder is made ${ways.join(' and ')}, which Ansible would not do here.`);
}

async function planPresent(args: UserArguments, context: ModuleContext): Promise<Plan> {
  const { host } = context;
  if (args.append && args.groups === undefined)
    throw new ModuleFailure("'append' is set, but no 'groups' are specified.");
  const [{ account, shadow, readsShadow, hasHome }, around, key] = await Promise.all([
    inspectAccount(host, args),
    inspectSurroundings(args, context),
    args.generate_ssh_key ? findUserKey(host, args) : undefined,
  ]);
  const changes: Change[] = [
    ...(account ? modification(args, account, around) : creation(args, around)),
    ...passwordChanges(
      args,
      account && shadow,
      { isReadable: readsShadow, shadowSuite: around.shadowSuite },
      context.warn,
    ),
  ];
  if (account && args.create_home && !hasHome) changes.push(homeCreation(args, args.home ?? account.home));
  if (args.create_home && !hasHome && (account || (await lacksParent(host, args.home))))
    await warnOfHome(args, context);
  if (args.generate_ssh_key && (!key || args.force)) changes.push(keyGeneration(args));
  else if (key) context.warn(`${key.ssh_key_file} exists, so no key is made. 'force' replaces it.`);
  return {
    changes,
    async result({ applied }) {
      const [accountNow, keyNow] = await Promise.all(
        applied && changes.length > 0
          ? [findAccount(host, args.name), args.generate_ssh_key ? findUserKey(host, args) : undefined]
          : [account, key],
      );
      const unmade = args.generate_ssh_key && accountNow ? unmadeKey(args, accountNow.home) : undefined;
      return { ...describe(args, accountNow, !account), ...(keyNow ?? unmade) };
    },
  };
}

export default defineModule({
  name: 'ansible.builtin.user',
  summary: 'Creates, changes and removes user accounts.',
  notes: ['The password hash reaches the host on standard input, never on a command line.'],
  parameters: userParameters,
  unsupported: ['local', 'ssh_key_passphrase', 'hidden', 'login_class', 'authorization', 'profile', 'role'],
  returns: {
    uid: 'The user’s number.',
    group: 'The number of the primary group.',
    home: 'The home folder.',
    shell: 'The login shell.',
    ssh_public_key: 'With `generate_ssh_key`, the public key; also `ssh_key_file` and `ssh_fingerprint`.',
  },
  plansTogether: true,
  returnsNoDiff: true,
  async plan(args, context) {
    const { name, state, force, remove } = args;
    if (!/^[^:\n]+$/.test(name))
      throw new ModuleFailure('A user name cannot be empty or hold a colon or a line break.');
    if (state === 'present') return planPresent(await withExpandedPaths(context.host, args), context);
    const [account, shadowSuite] = await Promise.all([findAccount(context.host, name), hasShadowSuite(context.host)]);
    return account
      ? { changes: [removal(args, shadowSuite)], result: { name, state, force, remove } }
      : { result: { name, state } };
  },
});
