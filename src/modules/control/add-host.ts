import { tracedMap, traceEntries } from '../../values/origin.ts';
import type { Dict } from '../../values/value.ts';
import { defineModule } from '../contract.ts';

const OWN_PARAMETERS = ['name', 'host', 'hostname', 'groups', 'group', 'groupname'];

export default defineModule({
  name: 'ansible.builtin.add_host',
  summary: 'Add a host to the inventory for the rest of the run',
  notes: ['Every other parameter becomes a variable of the host.'],
  parameters: {
    name: { type: 'str', required: true, aliases: ['host', 'hostname'], description: 'Its name, or `name:port`.' },
    groups: { type: 'list', elements: 'str', aliases: ['group', 'groupname'], description: 'The groups it joins.' },
  },
  returns: { add_host: '`host_name`, `groups` and `host_vars`.' },
  openParameters: true,
  controllerOnly: true,
  oncePerPlay: true,
  plan(args, { givenArguments, inventory }) {
    const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(args.name) ?? [];
    const name = bracketed ?? plain ?? args.name;
    const groups = (args.groups ?? []).map((group) => group.trim()).filter(Boolean);
    const variables: Dict = tracedMap(
      traceEntries(givenArguments).filter(([key]) => !OWN_PARAMETERS.includes(String(key))),
    );
    if (port) variables.set('ansible_ssh_port', BigInt(port));
    const changed =
      !inventory.hasHost(name) ||
      groups.some((group) => !inventory.groupNames(name).includes(group)) ||
      !inventory.hasVariables(name, variables);
    return {
      result: { changed, add_host: { host_name: name, groups, host_vars: variables } },
      effects: [{ kind: 'add-host', name, groups, variables }],
    };
  },
});
