import { defineModule } from '../contract.ts';

export default defineModule({
  name: 'ansible.builtin.group_by',
  summary: 'Put the host in a group for the rest of the run',
  parameters: {
    key: { type: 'str', required: true, description: "The group's name. Spaces become dashes." },
    parents: { type: 'list', elements: 'str', default: ['all'], description: 'The groups that hold this group.' },
  },
  returns: { add_group: "The group's name.", parent_groups: 'Its parents.' },
  controllerOnly: true,
  plan(args, { inventory, hostName }) {
    const [group = '', ...parents] = [args.key, ...args.parents].map((name) => name.replaceAll(' ', '-'));
    const current = ['all', ...inventory.groupNames(hostName)];
    const changed = [group, ...parents].some((name) => !current.includes(name));
    return {
      result: { changed, add_group: group, parent_groups: parents },
      effects: [{ kind: 'group-by', group, parents }],
    };
  },
});
