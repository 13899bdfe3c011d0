// Projects made of the folders beside this file, played with the Ansible that is under test.
import { cpSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { packageRoot } from '../../src/package-root.ts';
import { pathWithTools } from '../lab/tools.ts';
import { Project, type RunResult } from '../project.ts';
import type { Files } from '../write-files.ts';

const PATH = [process.env.DEPLOYCTL_TEST_ANSIBLE ?? [], pathWithTools()].flat().join(delimiter);

export class Content extends Project {
  constructor(name: 'actions' | 'kept' | 'sources', files: Files = {}) {
    super();
    cpSync(join(packageRoot, 'test/python', name), this.folder, { recursive: true });
    this.write(files);
  }

  play(command: string, env: NodeJS.ProcessEnv = {}): Promise<RunResult> {
    return this.deployctl(command.split(' '), { env: { PATH, ...env } });
  }
}

export const playbook = (...tasks: object[]): string =>
  JSON.stringify([{ hosts: 'all', gather_facts: false, connection: 'local', tasks }]);
