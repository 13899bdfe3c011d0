import { delimiter } from 'node:path';
import { pathWithTools } from '../lab/tools.ts';
import { Shimmed } from '../shimmed.ts';
import type { Files } from '../write-files.ts';

/** The folder of the tools' programs, with their own Ansible. */
export const toolsBin: string = process.env.DEPLOYCTL_TEST_TOOLS ?? '';

export function withTools(files: Files = {}): Promise<Shimmed> {
  if (!toolsBin) throw new Error('Run these tests with "npm run test:tools".');
  return Shimmed.create(files, toolsBin + delimiter + pathWithTools());
}

/** The commands that deployctl has kept a journal of, which shows that it played them and Ansible did not. */
export async function journalled(project: Shimmed): Promise<string[]> {
  const { runs } = JSON.parse((await project.deployctl(['runs', '--json'])).stdout);
  return runs.map((run) => run.playbooks.join(' '));
}
