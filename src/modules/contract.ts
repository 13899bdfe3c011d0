import { UserError } from '../errors.ts';
import type { ChangeOf, Diff, Host, Observer } from '../host/contract.ts';
import type { Inventory } from '../inventory/contract.ts';
import type { ActionPlugin } from '../python/action-plugin.ts';
import type { Templar, TemplateEnvironment } from '../template/contract.ts';
import type { Become, Target } from '../transport/contract.ts';
import type { DataMap } from '../values/data.ts';
import type { Plain, PlainObject } from '../values/plain.ts';
import type { Dict, Value } from '../values/value.ts';
import type { UserFiles } from '../vars/files.ts';
import type { Change } from './changes/executors.ts';

/** What each of Ansible's parameter types is converted to. A `path` is text; the host expands `~` in it. */
interface ParameterTypes {
  str: string;
  path: string;
  bool: boolean;
  int: number;
  float: number;
  dict: Dict;
  list: Value[];
  raw: Value;
}
export type ParameterType = keyof ParameterTypes;

export interface Parameter {
  readonly type: ParameterType;
  readonly description: string;
  /** The type of a list's items. */
  readonly elements?: Exclude<ParameterType, 'list'>;
  readonly required?: boolean;
  readonly default?: string | number | boolean | readonly (string | number)[];
  readonly choices?: readonly (string | number)[];
  readonly aliases?: readonly string[];
  /** The value is masked in all output. */
  readonly secret?: boolean;
}
export type Parameters = Readonly<Record<string, Parameter>>;

type Converted<P extends Parameter> = P extends { type: 'list'; elements: infer E extends ParameterType }
  ? ParameterTypes[E][]
  : P extends { type: 'str'; choices: readonly (infer Choice)[] }
    ? Choice
    : ParameterTypes[P['type']];

/** A task's arguments under their main names, checked and converted. One that is null counts as not given. */
export type Arguments<S extends Parameters> = {
  readonly [Name in keyof S]: S[Name] extends { required: true } | { default: unknown }
    ? Converted<S[Name]>
    : Converted<S[Name]> | undefined;
};

/** What a module asks the engine to do besides changing the host. */
export type Effect =
  | { readonly kind: 'set-facts'; readonly values: Dict; readonly cacheable: boolean }
  | { readonly kind: 'set-stats'; readonly variables: Dict; readonly perHost: boolean; readonly aggregates: boolean }
  | { readonly kind: 'include-variables'; readonly values: DataMap }
  | { readonly kind: 'add-host'; readonly name: string; readonly groups: readonly string[]; readonly variables: Dict }
  | { readonly kind: 'group-by'; readonly group: string; readonly parents: readonly string[] };

/**
 * Ansible's return values. `changed` defaults to whether the plan has changes; `failed`, `skipped`, `msg` and
 * `ansible_facts` mean what they do in Ansible. The engine adds `stdout_lines` and `stderr_lines`.
 */
export type ModuleResult = PlainObject | Dict;

/** What became of a plan's changes. */
export interface Outcomes {
  /** False in check mode. */
  readonly applied: boolean;
  /** Later tasks or a plugin can read the result, so a return value is worth a request of its own. */
  readonly isRegistered: boolean;
  /** What the change's executor returned, if the change was made. */
  of<Outcome>(change: ChangeOf<string, Outcome> | undefined): Outcome | undefined;
  /** What `--diff` shows of the change. */
  diffOf(change: Change | undefined): Diff | undefined;
}

/** The functions of a plan are called after its changes, in check mode too. Like `plan`, they can only observe. */
export interface Plan {
  /** Applied in order, except in check mode. A change that throws fails the task and stops the rest. */
  readonly changes?: readonly Change[];
  /** For what can be decided only after these changes. All but the changes is then taken from the last plan. */
  next?(outcomes: Outcomes): Plan | Promise<Plan>;
  readonly result?: ModuleResult | ((outcomes: Outcomes) => ModuleResult | Promise<ModuleResult>);
  /** What is returned even if a change fails. */
  readonly resultSoFar?: PlainObject;
  /** Ansible's `diff` return value, asked for only if the result is registered. By default, what `--diff` shows. */
  registeredDiff?(outcomes: Outcomes): Plain | undefined | Promise<Plain | undefined>;
  readonly effects?: readonly Effect[];
  /** For a module that tells what it changed only once it has run. */
  reportedDiffs?(outcomes: Outcomes): readonly Diff[];
  /** The result is what the task is for, so it is shown without `-v`. */
  readonly shown?: boolean;
}

/** How a task reaches a host. */
export interface ConnectionDetails {
  readonly target: Target;
  readonly become: Become | undefined;
}

/** A native module's work that the run does in the background. It has a result once it has ended. */
export interface CarriedJob {
  readonly result: Dict | undefined;
  readonly diffs: readonly Diff[];
}

export interface ModuleContext {
  /** The inventory name of the host that the task is for, also when it is delegated. */
  readonly hostName: string;
  /** The host that the task runs on. Nothing connects until it is used. */
  readonly host: Observer;
  /** Only for a delegated task: how to reach the host that it is for. */
  delegator?(): Promise<ConnectionDetails>;
  /** The task's variables, and its search path for the user's files. */
  readonly templar: Templar;
  readonly templates: TemplateEnvironment;
  readonly files: UserFiles;
  readonly inventory: Pick<Inventory, 'hasHost' | 'groupNames' | 'hasVariables'>;
  /** The task's rendered `module_defaults` for another module, which this one stands in for. */
  defaultsFor(module: string): Promise<Dict>;
  /** The arguments as written, before rendering. */
  readonly writtenArguments: DataMap;
  /** The rendered arguments before checking and conversion, with those that `parameters` does not declare. */
  readonly givenArguments: Dict;
  /** For return values, and to bear with what an earlier task would have made. It is no licence to change anything. */
  readonly checkMode: boolean;
  readonly diffMode: boolean;
  /** The journal wants the diffs of changes, whether or not they are shown. */
  readonly keepsDiffs?: boolean;
  readonly noLog: boolean;
  /** Whether it is under `no_log`, has been given a secret so far, or names a file that holds one. */
  handlesSecret(): boolean;
  readonly verbosity: number;
  /** The playbook's folder, where relative paths on the controller start. */
  readonly playbookFolder: string;
  /** The task's `async` and `poll`, in seconds, for modules that declare `supportsAsync`. */
  readonly async?: { readonly limit: number; readonly poll: number };
  readonly jobs?: { collect(id: string): CarriedJob | undefined; forget(id: string): void };
  /** The `executable` setting, for hosts without an `ansible_shell_executable`. */
  readonly defaultShell?: string;
  /** The `interpreter_python` setting, for hosts without an `ansible_python_interpreter`. */
  readonly defaultPython?: string;
  /** A variable of the host that the task runs on, which is the delegate if there is one. */
  reachedVariable(name: string): Promise<Value | undefined>;
  /** Fires when the task's `timeout` passes or the run is aborted. */
  readonly signal?: AbortSignal;
  warn(message: string): void;
  /** Says what a long step is waiting for. */
  progress(message: string): void;
  /** Asks the operator. Without a terminal the answer is `undefined`. */
  prompt(question: string, options: { readonly echo: boolean }): Promise<string | undefined>;
}

/** What an executor knows of the task, besides the change and the host. */
export interface ExecutorContext extends ModuleContext {
  readonly module: Module;
}

export interface ModuleDefinition<S extends Parameters = Parameters> {
  /** Fully qualified. */
  readonly name: string;
  readonly summary: string;
  readonly notes?: readonly string[];
  /** Set for a module that is not native, and runs as a program on the host. */
  readonly program?: {
    readonly path: string;
    readonly needsPython: boolean;
    /** Throws for arguments that only the module's action plugin could serve. */
    checkUse(given: Dict): void;
    run(host: Host, context: ModuleContext): Promise<Dict>;
  };
  /** Set for a Python action plugin, which the engine runs in place of `plan`. */
  readonly action?: ActionPlugin;
  readonly parameters: S;
  /** Parameters of Ansible's module that this one lacks. A task that gives one goes to the Python original. */
  readonly unsupported?: readonly string[];
  readonly returns?: Readonly<Record<string, string>>;
  /** The parameter that takes free-form text, as in `command: ls`. */
  readonly freeForm?: keyof S & string;
  /** Takes any parameter name, as `set_fact` does; see `givenArguments`. */
  readonly openParameters?: boolean;
  /** Parameters that are not rendered; the module reads them from `writtenArguments`. */
  readonly unrendered?: readonly (keyof S & string)[];
  readonly requiredOneOf?: readonly (readonly (keyof S & string)[])[];
  readonly requiredTogether?: readonly (readonly (keyof S & string)[])[];
  readonly mutuallyExclusive?: readonly (readonly (keyof S & string)[])[];
  /** `[parameter, value, needed]`: when the parameter has that value, all of `needed` must be given. */
  readonly requiredIf?: readonly (readonly [keyof S & string, string | boolean, readonly (keyof S & string)[]])[];
  /** Never reaches the host. */
  readonly controllerOnly?: boolean;
  /** Runs for the first host alone, as `pause` and `add_host` do. */
  readonly oncePerPlay?: boolean;
  /** It makes a job on the host of its own. The `async` of any other module is the engine's business. */
  readonly supportsAsync?: boolean;
  /** In Ansible it is the controller's work, so it takes no `async`. Nor does a module that is `controllerOnly`. */
  readonly refusesAsync?: boolean;
  /** Ansible's module returns no `diff`, so what `--diff` shows of this one is not registered. */
  readonly returnsNoDiff?: boolean;
  /** It cannot tell what it would do, so in check mode it is skipped, with this as the rest of its result. */
  readonly withoutDryRun?: { readonly msg?: string };
  /**
   * `plan` is quick and its outcome depends on the host's state alone. A loop then plans all its items at once, so
   * that they share one request, and plans again those that follow a change.
   */
  readonly plansTogether?: boolean;
  /** Observes and decides. It changes nothing: every change is in the plan it returns. */
  plan(args: Arguments<S>, context: ModuleContext): Plan | Promise<Plan>;
}

/** A module with its parameters' types erased, as the engine holds it. */
export type Module = ModuleDefinition<Parameters>;

export function defineModule<const S extends Parameters>(definition: ModuleDefinition<S>): Module {
  return definition as unknown as Module;
}

/** Fully qualified names, aliases included, each with the import that loads its module. */
export type ModuleIndex = Readonly<Record<string, () => Promise<{ readonly default: Module }>>>;

/** Fails the task with return values besides the message, such as a command's `rc` and `stderr`. */
export class ModuleFailure extends UserError {
  constructor(
    message: string,
    readonly result: PlainObject = {},
    hint?: string,
  ) {
    super(message, { hint });
  }
}
