import { dirname } from 'node:path/posix';
import type { Change } from '../../changes/executors.ts';
import { flags, programChange } from '../programs.ts';
import { type Account, accountsLibrary, type Group, refuseOnBusyBox } from './database.ts';
import { loginDefaults } from './group.ts';
import type { UserArguments } from './user-parameters.ts';

/** What the host says about the groups that a task names, and about its own programs. */
export interface Surroundings {
  readonly shadowSuite: boolean;
  readonly primary: Group | undefined;
  readonly supplementary: readonly Group[] | undefined;
  /** The group that has the user's name. */
  readonly namesake: Group | undefined;
  /** The names of the groups that list the user as a member. */
  readonly memberships: readonly string[];
}

function busyBoxMemberships(name: string, program: 'addgroup' | 'delgroup', groups: readonly string[]): Change[] {
  return groups.map((group) => programChange({ summary: `change group ${group}`, argv: [program, '--', name, group] }));
}

export function creation(args: UserArguments, around: Surroundings): Change[] {
  const { name, uid, non_unique, uid_min, uid_max, umask, seuser } = args;
  const summary = `create user ${name}`;
  const groups = around.supplementary?.map((group) => group.name) ?? [];
  const common = flags({ '-u': uid, '-s': args.shell, '-k': args.create_home && args.skeleton });
  const parents = args.create_home && args.home ? [dirname(args.home)] : [];
  const preparation = parents.map((parent) =>
    programChange({ summary: `make ${parent}`, argv: ['mkdir', '-p', '--', parent] }),
  );
  if (!around.shadowSuite) {
    refuseOnBusyBox({ non_unique, uid_min, uid_max, umask, seuser });
    const options = flags({
      '-G': around.primary?.name,
      '-g': args.comment,
      '-h': args.home,
      '-H': !args.create_home,
      '-S': args.system,
    });
    const adding = programChange({ summary, argv: ['adduser', '-D', ...common, ...options, '--', name] });
    return [...preparation, adding, ...busyBoxMemberships(name, 'addgroup', groups)];
  }
  const options = flags({
    '-o': non_unique && uid !== undefined,
    '-g': args.group,
    '-N': args.group === undefined && around.namesake !== undefined,
    '-G': groups.join(',') || undefined,
    '-c': args.comment,
    '-d': args.home,
    [args.create_home ? '-m' : '-M']: true,
    '-r': args.system,
    '-Z': seuser,
  });
  const defaults = loginDefaults({ UID_MIN: uid_min, UID_MAX: uid_max, UMASK: umask });
  return [
    ...preparation,
    programChange({ summary, argv: ['useradd', ...common, ...options, ...defaults, '--', name] }),
  ];
}

export function modification(args: UserArguments, account: Account, around: Surroundings): Change[] {
  const { name } = args;
  const named = around.supplementary?.map((group) => group.name);
  const groups = [...new Set([...(named && !args.append ? [] : around.memberships), ...(named ?? [])])].sort();
  const current = { ...account, groups: around.memberships.toSorted().join(',') };
  const wanted = {
    uid: args.uid,
    gid: around.primary?.gid,
    comment: args.comment,
    home: args.home,
    shell: args.shell,
    groups: groups.join(','),
  };
  const fields = (Object.keys(wanted) as (keyof typeof wanted)[]).filter(
    (field) => (wanted[field] ?? current[field]) !== current[field],
  );
  if (fields.length === 0) return [];

  const changed: Partial<typeof wanted> = Object.fromEntries(fields.map((field) => [field, wanted[field]]));
  if (!around.shadowSuite) {
    refuseOnBusyBox({ ...changed, groups: undefined });
    return [
      ...busyBoxMemberships(
        name,
        'addgroup',
        groups.filter((group) => !around.memberships.includes(group)),
      ),
      ...busyBoxMemberships(
        name,
        'delgroup',
        around.memberships.filter((group) => !groups.includes(group)),
      ),
    ];
  }
  const options = flags({
    '-u': changed.uid,
    '-o': args.non_unique && changed.uid !== undefined,
    '-g': changed.gid,
    '-G': changed.groups,
    '-c': changed.comment,
    '-d': changed.home,
    '-m': args.move_home && changed.home !== undefined,
    '-s': changed.shell,
  });
  const describe = (values: typeof changed): string => fields.map((field) => `${field}: ${values[field]}`).join('\n');
  const states = { subject: `user ${name}`, before: describe(current), after: describe(changed) };
  return [programChange({ summary: `change user ${name}`, argv: ['usermod', ...options, '--', name], states })];
}

export function removal({ name, force, remove }: UserArguments, shadowSuite: boolean): Change {
  const program = shadowSuite
    ? ['userdel', ...flags({ '-f': force, '-r': remove })]
    : ['deluser', ...flags({ '--remove-home': remove })];
  return programChange({ summary: `remove user ${name}`, argv: [...program, '--', name] });
}

/** Makes the home folder of an existing account, as useradd would have. */
export function homeCreation({ name, skeleton = '/etc/skel', umask = '' }: UserArguments, home: string): Change {
  return programChange({
    summary: `make ${home}`,
    argv: accountsLibrary.call('dc_account_make_home', name, home, skeleton, umask),
  });
}
