import { type Arguments, defineModule, ModuleFailure, type Parameters } from '../../contract.ts';
import { flags, type ProgramStep, programChange } from '../programs.ts';
import { findGroup, type Group, hasShadowSuite, refuseOnBusyBox } from './database.ts';

const parameters = {
  name: { type: 'str', required: true, description: 'The group.' },
  state: { type: 'str', default: 'present', choices: ['absent', 'present'], description: 'Whether it exists.' },
  gid: { type: 'int', description: 'Its number.' },
  system: { type: 'bool', default: false, description: 'Create it as a system group.' },
  non_unique: { type: 'bool', default: false, description: 'Allow a `gid` that another group has.' },
  force: { type: 'bool', default: false, description: 'Remove it even if it is a user’s primary group.' },
  gid_min: { type: 'int', description: 'The lowest number to choose for a new group.' },
  gid_max: { type: 'int', description: 'The highest number to choose for a new group.' },
} as const satisfies Parameters;

/** The `-K` flags that override login.defs. */
export function loginDefaults(values: Readonly<Record<string, string | number | undefined>>): string[] {
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : ['-K', `${name}=${value}`]));
}

function stepFor(
  args: Arguments<typeof parameters>,
  group: Group | undefined,
  shadow: boolean,
): ProgramStep | undefined {
  const { name, gid, non_unique, gid_min, gid_max, force } = args;
  if (args.state === 'absent') {
    if (!group) return undefined;
    if (!shadow) refuseOnBusyBox({ force });
    return {
      summary: `remove group ${name}`,
      argv: [shadow ? 'groupdel' : 'delgroup', ...flags({ '-f': force }), '--', name],
    };
  }
  const number = flags({ '-g': gid, '-o': non_unique });
  if (group) {
    if (gid === undefined || gid === group.gid) return undefined;
    if (!shadow) refuseOnBusyBox({ gid });
    const states = { subject: `group ${name}`, before: `gid: ${group.gid}`, after: `gid: ${gid}` };
    return { summary: `change group ${name}`, argv: ['groupmod', ...number, '--', name], states };
  }
  if (!shadow) refuseOnBusyBox({ non_unique, gid_min, gid_max });
  const creation = shadow
    ? ['groupadd', ...flags({ '-r': args.system }), ...loginDefaults({ GID_MIN: gid_min, GID_MAX: gid_max })]
    : ['addgroup', ...flags({ '-S': args.system })];
  return { summary: `create group ${name}`, argv: [...creation, ...number, '--', name] };
}

export default defineModule({
  name: 'ansible.builtin.group',
  summary: 'Creates, renumbers and removes groups.',
  parameters,
  unsupported: ['local'],
  requiredIf: [['non_unique', true, ['gid']]],
  returns: { gid: 'The number of the group, if it exists.' },
  plansTogether: true,
  returnsNoDiff: true,
  async plan(args, { host }) {
    const { name, state, system } = args;
    if (name === '') throw new ModuleFailure('The name of a group cannot be empty.');
    const [group, shadow] = await Promise.all([findGroup(host, name), hasShadowSuite(host)]);
    const step = stepFor(args, group, shadow);
    return {
      changes: step ? [programChange(step)] : [],
      async result({ applied }) {
        const now = step && applied ? await findGroup(host, name) : group;
        return { name, state, ...(now && { system, gid: now.gid }) };
      },
    };
  },
});
