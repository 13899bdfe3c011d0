import { UserError } from '../errors.ts';

export interface ProgramOptions {
  /** Names the program in messages: `The inventory script`. */
  readonly role: string;
  /** A name without a value is unset. */
  readonly environment?: Readonly<NodeJS.ProcessEnv>;
  readonly cwd?: string;
  readonly input?: string;
  /** Leaves it the terminal's input and error output, so that it can ask for a passphrase. */
  readonly interactive?: boolean;
  /** Exit codes besides 0 that the caller will judge. */
  readonly expected?: readonly number[];
}

export interface ProgramOutput {
  readonly status: number;
  readonly stdout: Buffer;
  readonly stderr: string;
}

/** Runs a program on the controller. Its failure is reported with its stderr only, since stdout may hold secrets. */
export async function runProgram(argv: readonly string[], options: ProgramOptions): Promise<ProgramOutput> {
  const { $ } = await import('zx/core');
  const terminal = options.interactive ? 'inherit' : undefined;
  const shell = $({
    shell: '/bin/sh',
    prefix: 'exec ',
    quote: (word) => `'${word.replaceAll("'", `'\\''`)}'`,
    stdio: [terminal ?? (options.input === undefined ? 'ignore' : 'pipe'), 'pipe', terminal ?? 'pipe'],
    env: { ...process.env, ...options.environment },
    cwd: options.cwd,
    input: options.input,
    nothrow: true,
    quiet: true,
  });
  const { exitCode, signal, stdout, stderr } = await shell`${argv}`;
  if (exitCode === 0 || (exitCode !== null && options.expected?.includes(exitCode))) {
    return { status: exitCode, stdout: Buffer.from(stdout), stderr };
  }
  const ending = signal ? `was ended by ${signal}` : `failed with exit code ${exitCode}`;
  throw new UserError(`${options.role} ${argv[0]} ${ending}${stderr.trim() ? `: ${stderr.trim()}` : '.'}`);
}
