// All that the package exports. It stands alone, so that users' compilers need nothing else.

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

interface ParameterTypes {
  str: string;
  path: string;
  bool: boolean;
  int: number;
  float: number;
  dict: { [key: string]: Json };
  list: Json[];
  raw: Json;
}

export interface Parameter {
  readonly type: keyof ParameterTypes;
  readonly description?: string;
  readonly required?: boolean;
  readonly default?: string | number | boolean | readonly (string | number)[];
  readonly choices?: readonly (string | number)[];
  readonly aliases?: readonly string[];
  /** The value is masked in all output. */
  readonly secret?: boolean;
}

export type Parameters = Readonly<Record<string, Parameter>>;

export type Arguments<Declared extends Parameters> = {
  readonly [Name in keyof Declared]:
    | ParameterTypes[Declared[Name]['type']]
    | (Declared[Name] extends { required: true } | { default: unknown } ? never : undefined);
};

export interface CommandOutput {
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** A step of a plan. deployctl shows it under `--diff`, leaves it out under `--check`, and undoes it if it can. */
export interface Change {
  readonly summary: string;
}

export interface FileOptions {
  readonly mode?: string;
  readonly owner?: string;
  readonly group?: string;
}

/** The host that a task runs on, as the task's become user. Nothing here changes it. */
export interface Host {
  /** The inventory name of the host that the task is for. */
  readonly name: string;
  variable(name: string): Json | undefined;
  /** `undefined` if there is no such file. */
  readFile(path: string): Promise<string | undefined>;
  /** Runs a program that only reads. It also runs in check mode. */
  query(argv: readonly string[]): Promise<CommandOutput>;
  /** The change that gives a file this content, or `undefined` if it has it. */
  planFile(path: string, content: string, options?: FileOptions): Promise<Change | undefined>;
  planRemoval(path: string): Promise<Change | undefined>;
  /** The change that runs a program. A status other than 0 fails the task. */
  planCommand(argv: readonly string[], options?: { readonly stdin?: string }): Change;
}

export interface Plan {
  /** Made in order. The task is `changed` if there are any. */
  readonly changes?: readonly (Change | undefined)[];
  /** The task's return values. */
  readonly result?: { readonly [key: string]: Json | undefined };
}

export interface Module<Declared extends Parameters = Parameters> {
  readonly parameters: Declared;
  /** Looks at the host and says what to change. An error that it throws fails the task. */
  plan(args: Arguments<Declared>, host: Host): Plan | Promise<Plan>;
}

/** The default export of `library/NAME.ts`. */
export function defineModule<const Declared extends Parameters>(module: Module<Declared>): Module<Declared>;

/** Takes the input, then the positional arguments, then one object with the named arguments if there are any. */
export type Filter = (input: never, ...rest: never[]) => Json;

/** The default export of a file in `filter_plugins/`. */
export function defineFilters<Filters extends Readonly<Record<string, Filter>>>(filters: Filters): Filters;

export interface RunOptions {
  /** Paths start in the process's working folder, where ansible.cfg is looked for too. */
  readonly playbooks: readonly string[];
  readonly inventory?: readonly string[];
  readonly limit?: string;
  /** Data, never templates. */
  readonly extraVars?: { readonly [name: string]: Json };
  readonly tags?: readonly string[];
  readonly skipTags?: readonly string[];
  readonly check?: boolean;
  readonly diff?: boolean;
  readonly connection?: string;
  readonly user?: string;
  readonly privateKey?: string;
  readonly become?: boolean;
  readonly forks?: number;
  readonly vaultPasswordFile?: readonly string[];
  readonly ansibleVersion?: string;
  /** Ends the run, and the task that is running. */
  readonly signal?: AbortSignal;
}

/** One line of `deployctl run --output jsonl`. */
export interface RunEvent {
  readonly type: string;
  readonly [field: string]: Json;
}

/**
 * Plays playbooks and yields what happens, ending with a `run-end` event. What keeps a run from starting is thrown.
 * Leaving the loop early lets the running task finish, and starts no other.
 */
export function run(options: RunOptions): AsyncGenerator<RunEvent, void>;
