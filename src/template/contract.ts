import type { Access, Supervision, Waiting } from '../controller/suspension.ts';
import type { Position } from '../errors.ts';
import type { Data, EncryptedText } from '../values/data.ts';
import type { Origin, Traced } from '../values/origin.ts';
import type { Dict, Value } from '../values/value.ts';
import type { TemplateCache } from './cache.ts';

/** The variables that a template sees. */
export interface VariableSource {
  /** The winning definition, not yet rendered. */
  lookup(name: string): Data | undefined;
  /** The same with its origin. Without this, all counts as a host's. */
  trace?(name: string): Traced<Data> | undefined;
  names(): Iterable<string>;
}

export function traceVariable(source: VariableSource, name: string): Traced<Data> | undefined {
  return source.trace ? source.trace(name) : source.lookup(name);
}

export type NamedArguments = Map<string, Value>;

/** What a filter, test or lookup may ask of the template that called it. */
export interface CallContext {
  readonly environment: TemplateEnvironment;
  /** A variable's finished value, or `undefined` if it is not defined. */
  variable(name: string): Value | undefined;
  /** All variables, each rendered when it is read. */
  view(): Dict;
  /**
   * The result of asynchronous work, which runs once; it counts as an `effect` unless `access` says otherwise. The function
   * that waits is called again when the result is there, so up to this call it must be pure and take the same course.
   */
  wait<T>(work: (waiting: Waiting) => Promise<T>, access?: Access): T;
  /** For `map`, `select` and the like. Both throw for an unknown name. */
  applyFilter(name: string, input: Value, positional: Value[], named: NamedArguments): Value;
  applyTest(name: string, input: Traced, positional: Value[], named: NamedArguments): boolean;
}

/** A filter or a test. */
export interface TemplateFunction {
  (input: Value, positional: Value[], named: NamedArguments, context: CallContext): Value;
  /** Without this, an undefined input or argument makes the call's result undefined, and the function is not called. */
  readonly acceptsUndefined?: boolean;
  /** For a test of where its input came from: it holds if the input has this mark. */
  readonly asksFor?: Origin;
}

export type Lookup = (terms: Value[], named: NamedArguments, context: CallContext) => Value[];

export type FunctionKind = 'filter' | 'test' | 'lookup';

/** Functions that are not built in: other layers' lookups, users' own, and Python plugins. Names are as written. */
export interface PluginSource {
  filter?(name: string): TemplateFunction | undefined;
  test?(name: string): TemplateFunction | undefined;
  lookup?(name: string): Lookup | undefined;
  /** Whether its function of this name goes before the built-in one. */
  overrides?(kind: FunctionKind, name: string): boolean;
}

/** The run's knowledge of its secrets, as far as templates add to it. */
export interface SecretKeeper {
  readonly isEmpty: boolean;
  /** Whether a text that has no mark is a secret all the same, as the value of a secret parameter is. */
  isSecret(text: string): boolean;
  /** Hears of a value with secret parts that is put to use, and may come back from a host without its origin. */
  note(value: Traced): void;
  /** A secret text of which some parts may be shown. */
  showAs(text: string, shown: string): void;
  showNothingOf(text: string): void;
  /** What may be shown of a value that is marked as secret. */
  shown(secret: Value): string;
  maskValue(value: Traced, withWords?: boolean): Value;
  /** Whether a shell command names a file that holds a secret. */
  readsSecretFile(command: string): boolean;
}

/** What holds for every template of a run. */
export interface TemplateEnvironment {
  /** The rules of ansible-core 2.18 and before, in place of 2.20's. */
  readonly classic: boolean;
  /** `jinja2_native`, which only classic rules heed. */
  readonly native?: boolean;
  /** `allow_broken_conditionals`: a condition that is not a boolean goes by truthiness, with a warning. */
  readonly allowsBrokenConditions?: boolean;
  /** `jinja2_extensions`, such as `jinja2.ext.do`. */
  readonly extensions: readonly string[];
  readonly cache: TemplateCache;
  /** Asked in order for names that are not built in. */
  readonly plugins: readonly PluginSource[];
  /** The text of `ansible_managed` in template files, unless a variable defines it. */
  readonly managedText: string;
  decrypt(value: EncryptedText): Promise<string>;
  /** Reads one of the user's files, decrypting it if it is a vault file. */
  readFile(path: string, signal?: AbortSignal): Promise<Buffer>;
  /** Says that the task depends on a file of the user's that it reads by other means. */
  noteFile?(path: string): void;
  /** Hears of each variable of the controller's environment that a lookup reads. */
  noteEnvironment?(name: string): void;
  readonly secrets: SecretKeeper;
  /** Says that the task is given a value with secret parts: as a file's content, or else. */
  noteSecret?(value: Traced, isContent: boolean): void;
  /** Tells the output to mask this text wherever it turns up. */
  markSecret(text: string): void;
  warn(message: string, position?: Position): void;
}

/** The `template` module's switches; a `#jinja2:` header overrides them. */
export interface FileOptions {
  readonly trimBlocks?: boolean;
  readonly lstripBlocks?: boolean;
  readonly newlineSequence?: string;
  readonly variableStart?: string;
  readonly variableEnd?: string;
  readonly blockStart?: string;
  readonly blockEnd?: string;
  readonly commentStart?: string;
  readonly commentEnd?: string;
  /** Laid over the templar's variables. */
  readonly variables?: ReadonlyMap<string, Value>;
}

export interface TextOptions extends Omit<FileOptions, 'variables'> {
  /** Where the templates are that it includes. */
  readonly includePath: readonly string[];
  /** A backslash within `{{ }}` stands for itself, as it does in a playbook. */
  readonly escapesBackslashes: boolean;
  readonly staysText: boolean;
}

/** Evaluates against one set of variables. It remembers their values, so make a new one when they change. */
export interface Templar {
  /**
   * Renders every template inside `data`. The result holds no lazy mapping, no undefined value (that throws an
   * `UndefinedError`) and no entry that is `omit`; it is `OMIT` only if the whole of `data` is.
   */
  render(data: Data): Promise<Value>;
  /** As `render`, with the origin of the result, for a value that is stored or must be kept from output. */
  trace(data: Traced<Data>): Promise<Traced>;
  /** As `render`, with what is secret masked, for a value that is only shown. */
  display(data: Traced<Data>): Promise<Value>;
  /** As `render`, for the list of a `loop`: under classic rules `omit` stays in the items, to take effect where used. The list knows their origins. */
  renderItems(data: Traced<Data>): Promise<Value>;
  /** Evaluates a bare expression that the user wrote, as `debug: var=` takes. The result is as for `render`. */
  evaluate(expression: Traced<Data>, position?: Position): Promise<Value>;
  /** One entry of `when`, `until`, `that` and the like. Text is evaluated only if its origin says that the user wrote it. */
  condition(condition: Traced<Data>, position?: Position): Promise<boolean>;
  /** A variable's rendered value, or `undefined` if it is not defined. */
  variable(name: string): Promise<Value | undefined>;
  /** As `variable`, for a caller that cannot wait: nothing if it would have to. */
  variableIfReady(name: string): { readonly value: Value | undefined } | undefined;
  renderFile(path: string, options?: FileOptions): Promise<string>;
  /** As `trace`, for a template of the user's that a plugin has read or composed. */
  traceText(text: string, options: TextOptions): Promise<Traced>;
  /** Runs a lookup on terms that are not yet rendered, as `with_<name>` does. `first_found` looks in `folder` first. */
  loopLookup(name: string, terms: Traced<Data>, position?: Position, folder?: string): Promise<Value[]>;
  /** Where a relative path leads from the task's search path, looking in `folder` (`files`, `templates`, `vars`) first. */
  findFile(folder: string, name: string): Promise<string | undefined>;
  /** As `findFile`, but throws an error that lists the places searched. */
  requireFile(folder: string, name: string): Promise<string>;
  /** All variables as a mapping that renders each on demand, as `vars` and `hostvars[name]` are. Read it in a template or `within`. */
  view(): Dict;
  /** Stands for one of these variables among those of another templar. It is rendered here, when it is read there. */
  reference(name: string): Data | undefined;
  /** Runs code that reads lazy values. It is run again after each wait, so it must be pure. */
  within<T>(compute: () => T): Promise<T>;
  /** The same templar, with the same remembered values, under another signal or watcher. */
  with(supervision: Supervision): Templar;
}
