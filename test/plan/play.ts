import { Project } from '../project.ts';

/** The host is the project's folder. */
export const HOSTS = 'one ansible_connection=local\n';

export const book = (tasks: string, handlers = '') =>
  `- hosts: all\n  gather_facts: false\n  tasks:${tasks}${handlers && `\n  handlers:${handlers}`}\n`;

export function open(site: string, files = {}) {
  const project = new Project({ hosts: HOSTS, 'site.yml': site, ...files });
  const command = (...words) => project.deployctl([...words, '-i', 'hosts']);
  return {
    project,
    command,
    plan: async (...flags) => JSON.parse((await command('plan', 'site.yml', '--json', ...flags)).stdout),
    save: (...flags) => command('plan', 'site.yml', '--save', 'saved', ...flags),
    apply: (...flags) => command('run', '--plan', 'saved', ...flags),
  };
}
