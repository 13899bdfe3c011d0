// Runs the built command, or real Ansible, on a temporary folder of files.
import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageRoot } from '../src/package-root.ts';
import { pathWithTools, requireProgram } from './lab/tools.ts';
import { type Files, writeFiles } from './write-files.ts';

export const cliFile: string = join(packageRoot, 'dist', 'cli.js');

export type RecapCounts = Record<
  'ok' | 'changed' | 'unreachable' | 'failed' | 'skipped' | 'rescued' | 'ignored',
  number
>;

export interface RunResult {
  /** Null if a signal ended the program. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
  /** Both streams, in the order they arrived. */
  output: string;
  /** The PLAY RECAP, by host. */
  recap: Record<string, RecapCounts>;
}

export interface RunOptions {
  env?: NodeJS.ProcessEnv;
  input?: string;
}

export interface Running {
  child: ChildProcess;
  /** What it has printed so far. */
  output(): string;
  result: Promise<RunResult>;
}

export function parseRecap(stdout: string): Record<string, RecapCounts> {
  const lines = [...stdout.matchAll(/^(\S+)\s+: (ok=\d+.*)$/gm)];
  const counts = (text: string) => [...text.matchAll(/(\w+)=(\d+)/g)].map(([, name, count]) => [name, Number(count)]);
  return Object.fromEntries(lines.map(([, host, text = '']) => [host, Object.fromEntries(counts(text))]));
}

/** A working folder and a home of its own, so that no setting or journal of the user's is read or written. */
export class Project {
  readonly folder: string;
  readonly home: string;

  constructor(files: Files = {}, scratch = process.env.DEPLOYCTL_TEST_SCRATCH ?? tmpdir()) {
    const root = mkdtempSync(join(scratch, 'project-'));
    this.folder = join(root, 'work');
    this.home = join(root, 'home');
    for (const folder of [this.folder, this.home]) mkdirSync(folder);
    this.write(files);
  }

  path(file: string): string {
    return join(this.folder, file);
  }

  write(files: Files): void {
    writeFiles(this.folder, files);
  }

  read(file: string): string {
    return readFileSync(this.path(file), 'utf8');
  }

  /** `deployctl ARGS`, to its end. */
  deployctl(args: string[], options?: RunOptions): Promise<RunResult> {
    return this.startDeployctl(args, options).result;
  }

  startDeployctl(args: string[], options?: RunOptions): Running {
    if (!existsSync(cliFile)) throw new Error('There is no dist/cli.js. Run "npm run build" to see why.');
    return this.start(process.execPath, [cliFile, ...args], options);
  }

  /** Real `ansible-playbook ARGS`. */
  ansiblePlaybook(
    args: string[],
    { env, input }: RunOptions = {},
    program = requireProgram('ansible-playbook'),
  ): Promise<RunResult> {
    const settings = { ANSIBLE_PIPELINING: 'true', ANSIBLE_PYTHON_INTERPRETER: '/usr/bin/python3', ...env };
    return this.start(program, args, { env: settings, input }).result;
  }

  start(program: string, args: string[], { env, input }: RunOptions = {}): Running {
    // Node would parse the extra certificates at every start, which doubles the time of a short run.
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(ANSIBLE_|XDG_|K8S_AUTH_|KUBECONFIG$|SSH_AUTH_SOCK$|FORCE_COLOR$|NODE_EXTRA_CA_CERTS$)/.test(name),
    );
    const child = spawn(program, args, {
      cwd: this.folder,
      env: { ...Object.fromEntries(inherited), HOME: this.home, PATH: pathWithTools(), ...env },
    });
    const printed = { stdout: '', stderr: '', output: '' };
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text: string) => {
        printed[stream] += text;
        printed.output += text;
      });
    }
    // A program may end without reading its input.
    child.stdin.on('error', () => {}).end(input);
    const result = new Promise<RunResult>((resolve, reject) => {
      child.on('error', reject);
      child.on('close', (exitCode) => resolve({ exitCode, ...printed, recap: parseRecap(printed.stdout) }));
    });
    return { child, output: () => printed.output, result };
  }
}

/** Writes `files` to a new project and runs `deployctl ARGS` there. */
export async function runCli(
  files: Files,
  args: string[],
  options?: RunOptions,
): Promise<RunResult & { project: Project }> {
  const project = new Project(files);
  return { ...(await project.deployctl(args, options)), project };
}
