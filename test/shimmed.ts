// A project whose PATH begins with the shims.
import { delimiter, join } from 'node:path';
import { pathWithTools } from './lab/tools.ts';
import { Project, type Running, type RunOptions, type RunResult } from './project.ts';
import type { Files } from './write-files.ts';

export class Shimmed extends Project {
  /** Its name has what a shell would take apart. */
  readonly shims: string = join(this.home, `the "shims" of o'$HOME`);

  private constructor(
    files: Files,
    /** The PATH behind the shims. */
    readonly behind: string,
  ) {
    super(files);
  }

  static async create(files: Files = {}, behind = pathWithTools()): Promise<Shimmed> {
    const project = new Shimmed(files, behind);
    const { exitCode, output } = await project.deployctl(['shims', project.shims]);
    if (exitCode !== 0) throw new Error(output);
    return project;
  }

  begin([program = '', ...args]: string[], { env, input }: RunOptions = {}): Running {
    return this.start(program, args, { input, env: { PATH: this.shims + delimiter + this.behind, ...env } });
  }

  /** A command line as text is split at its spaces. */
  call(command: string | string[], options?: RunOptions): Promise<RunResult> {
    return this.begin(typeof command === 'string' ? command.split(' ') : command, options).result;
  }
}
