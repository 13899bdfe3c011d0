import { stringify } from 'yaml';
import { Project } from '../project.ts';

export const RUN = ['run', 'site.yml', '-i', 'inventory.yml'];

/** A project with one play of these tasks, as root, on the hosts that `inventory` selects from the lab. */
export function projectFor(lab, tasks, inventory = {}, files = {}) {
  const play = { hosts: 'all', gather_facts: false, become: true, tasks };
  // A busy machine must not pass for a silent host.
  const vars = { ansible_timeout: 60, ...inventory.vars };
  return new Project({
    'site.yml': stringify([play]),
    'inventory.yml': lab.inventory({ ...inventory, vars }),
    ...files,
  });
}
