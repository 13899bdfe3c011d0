import { dirname } from 'node:path';
import { type Access, step, Unfinished, type Waiting, wait } from '../controller/suspension.ts';
import { locate, type Position, UserError } from '../errors.ts';
import { VaultError } from '../formats/vault.ts';
import { type Data, type DataMap, EncryptedText, TemplateText } from '../values/data.ts';
import {
  COMPOSED,
  DECRYPTED,
  derived,
  keysOrigin,
  MARKUP,
  type Origin,
  originOf,
  SECRET,
  type Traced,
  traced,
  tracedMap,
  traceEntries,
  traceEntry,
  untraced,
  withOrigin,
} from '../values/origin.ts';
import { defined, truthy } from '../values/python.ts';
import { type Dict, type Key, OMIT, Undecryptable, Undefined, type Value } from '../values/value.ts';
import { ClassicRules } from './classic.ts';
import { type CompiledTemplate, compileSource, countFinal, type Source } from './compile.ts';
import type { CallContext, TemplateFunction } from './contract.ts';
import {
  type FileOptions,
  type NamedArguments,
  type TemplateEnvironment,
  traceVariable,
  type VariableSource,
} from './contract.ts';
import { type Arguments, bareArguments, type TracedArguments } from './evaluate/calls.ts';
import { runTemplate } from './evaluate/composition.ts';
import { deeper } from './evaluate/depth.ts';
import { Frame, type LoadedTemplate, Rendering, type Surroundings } from './evaluate/frame.ts';
import { Output } from './evaluate/output.ts';
import { findFilter } from './filters/index.ts';
import { type Finalizing, finalize, isOmitted, isPlain } from './finalize.ts';
import { blame, requireFunction } from './functions.ts';
import { renderKeyTemplates } from './key-templates.ts';
import { Deferred, LazyDict, lazyList, mapItems, VariablesView } from './lazy.ts';
import { callLookup } from './lookups/call.ts';
import type { LookupContext } from './lookups/lookup.ts';
import { BLANK, orUndefined, unblank } from './objects.ts';
import { runPlugin } from './plugin-call.ts';
import { CURRENT_RULES, type Rules } from './rules.ts';
import { SearchPath } from './search-path.ts';
import { keepingSecrecy, secretThroughout } from './secrecy.ts';
import { hasSecret, holdsPassword, laysOut, recognised, showComposed } from './shown-text.ts';
import { type Dialect, dialectOf, hasTags } from './syntax/dialect.ts';
import { TemplateSyntaxError } from './syntax/lexer.ts';
import { fileVariables, readTemplateFile } from './template-file.ts';
import { traceFiltered } from './tracing.ts';

export interface ScopeSetting {
  readonly environment: TemplateEnvironment;
  readonly variables: VariableSource;
  readonly searchPath: SearchPath;
}

/** Renders templates against one set of variables. Its results may be lazy or undefined inside; the templar finalizes them. */
export class Scope implements Surroundings, LookupContext {
  readonly environment: TemplateEnvironment;
  readonly searchPath: SearchPath;
  readonly rules: Rules;
  private readonly known = new Map<string, Traced>();
  private readonly underway = new Set<TemplateText>();
  private readonly unfinished = new Unfinished<string>();

  constructor(private readonly setting: ScopeSetting) {
    this.environment = setting.environment;
    this.searchPath = setting.searchPath;
    this.rules = setting.environment.classic ? new ClassicRules(setting.environment) : CURRENT_RULES;
  }

  with(changes: Partial<ScopeSetting>): Scope {
    return new Scope({ ...this.setting, ...changes });
  }

  names(): Iterable<string> {
    return this.setting.variables.names();
  }

  read(name: string): Traced | undefined {
    const known = this.known.get(name);
    if (known !== undefined) return known;
    const data = traceVariable(this.setting.variables, name);
    if (data === undefined) return undefined;
    const rendered = this.unfinished.resume(name, () =>
      this.rules.lazy ? this.renderLazily(data) : orUndefined(() => this.renderWhole(data)),
    );
    const value = holdsPassword(name) ? withOrigin(rendered, SECRET) : recognised(rendered, this.environment.secrets);
    this.known.set(name, value);
    return value;
  }

  variable(name: string): Value | undefined {
    const value = this.read(name);
    return value === undefined ? undefined : this.handOver(value);
  }

  /** Finishes a value that leaves the templates without its origin. */
  handOver(value: Traced, how?: Finalizing): Value {
    const finished = traced(this.finish(value, how), originOf(value));
    const bare = keepingSecrecy(finished);
    this.expose(traced(bare, originOf(value)));
    return bare;
  }

  finish(value: Traced, how = this.rules.results): Value {
    return isOmitted(untraced(value)) ? OMIT : finalize(value, how);
  }

  renderItems(data: Traced<Data>): Traced {
    const items = this.renderNow(data);
    return traced(finalize(items, this.rules.loopItems), originOf(items));
  }

  wait<T>(work: (waiting: Waiting) => Promise<T>, access: Access = 'effect'): T {
    return wait(work, access);
  }

  view(): Dict {
    return new VariablesView(
      () => this.names(),
      (key) => (typeof key === 'string' ? this.readInView(key) : undefined),
      (key) => typeof key === 'string' && this.setting.variables.lookup(key) !== undefined,
    );
  }

  private readInView(name: string): Traced | undefined {
    const value = this.read(name);
    if (this.environment.classic && value instanceof Undefined && !(value instanceof Undecryptable))
      this.environment.warn(
        `'${name}' counts as undefined, since a part of it is. Through hostvars or vars, Ansible 2.18 would give its text unrendered.`,
        value.position,
      );
    return value;
  }

  /** Renders each part when it is read. A part that uses something undefined is itself undefined. */
  renderLazily(given: Traced<Data>): Traced {
    const data = untraced(given);
    if (data instanceof LazyDict || isPlain(data)) return given as Traced;
    if (Array.isArray(data)) return lazyList(data, (item, index) => this.renderLazily(traceEntry(given, index, item)));
    if (!(data instanceof Map)) return orUndefined(() => this.renderNow(given));
    const entry = (key: Key): Traced | undefined =>
      data.has(key) ? this.renderLazily(traceEntry(given, key, data.get(key) ?? null)) : undefined;
    return new LazyDict(
      () => data.keys(),
      entry,
      (key) => data.has(key),
      keysOrigin(given as Traced<DataMap>),
    );
  }

  renderNow(given: Traced<Data>): Traced {
    const data = untraced(given);
    if (data instanceof TemplateText) return step(() => this.renderText(data, originOf(given) & SECRET));
    if (data instanceof Deferred) return step(data.compute);
    if (data instanceof EncryptedText) return this.decrypted(data);
    if (data instanceof LazyDict || isPlain(data)) return given as Traced;
    if (Array.isArray(data)) return mapItems(given as Traced<Data[]>, (item) => this.renderNow(item));
    if (!(data instanceof Map)) return data;
    const entries = traceEntries(given as Traced<DataMap>).map(([key, item]) => [key, this.renderNow(item)] as const);
    return tracedMap(entries, keysOrigin(given as Traced<DataMap>));
  }

  private decrypted(data: EncryptedText): Traced {
    try {
      const text = wait(() => this.environment.decrypt(data));
      return traced(text, SECRET | DECRYPTED);
    } catch (error) {
      if (error instanceof VaultError) return new Undecryptable(data.ciphertext, error);
      throw error;
    }
  }

  /** Under classic rules, a stored value such as a loop's item is rendered anew each time that it is read. */
  private renderWhole(given: Traced<Data>): Traced {
    const value = this.renderNow(given);
    return value === given ? this.withKeysRendered(value) : value;
  }

  withKeysRendered(value: Traced): Traced {
    return renderKeyTemplates(value, (template) => orUndefined(() => this.renderNow(template)));
  }

  private renderText(text: TemplateText, secrecy: Origin): Traced {
    const shortcut = this.rules.shortcut?.(text.source, (name) => traceVariable(this.setting.variables, name));
    if (shortcut !== undefined) return shortcut;
    if (this.underway.has(text)) {
      throw new UserError(`Recursive loop detected in the template '${text.source.trim()}'`, {
        position: text.position,
        hint: 'A variable is defined in terms of itself. Give one of the two another name.',
      });
    }
    this.underway.add(text);
    // A password may hold braces by chance. The error then quotes what stands between them.
    const exposeWords = (): void => {
      if (secrecy && !/\s/.test(text.source)) this.expose(traced(text.source.match(/\w+/g) ?? [], SECRET));
    };
    try {
      const result = this.run({ kind: 'inline', text: text.source, origin: text.position, secrecy });
      if (result instanceof Undefined) exposeWords();
      return this.rules.lazy ? this.withKeysRendered(result) : result;
    } catch (error) {
      if (error instanceof UserError) exposeWords();
      throw error;
    } finally {
      this.underway.delete(text);
    }
  }

  renderQuoted(text: string, origin: Position | undefined): Traced {
    const source: Source = { kind: 'inline', text, origin };
    return this.parses(source) ? orUndefined(() => this.run(source)) : traced(text, COMPOSED);
  }

  parses(source: Source): boolean {
    try {
      return Boolean(compileSource(source, this.environment));
    } catch (error) {
      if (error instanceof TemplateSyntaxError) return false;
      throw error;
    }
  }

  renderFile(path: string, options: FileOptions, asText: boolean): Traced {
    const { environment, searchPath, setting } = this;
    const variables = fileVariables(path, options.variables, setting.variables, environment);
    const scope = step(() =>
      this.with({ variables, environment: asText ? { ...environment, native: false } : environment }),
    );
    const dialect = dialectOf(options);
    const source = step(() => readTemplateFile('file', path, dialect, environment));
    // A file without tags keeps its own line endings.
    if (
      !environment.classic &&
      options.newlineSequence === undefined &&
      source.text.includes('\r') &&
      !hasTags(source.text, dialect)
    )
      return source.secrecy ? this.whollySecret(source.text) : traced(source.text, COMPOSED);
    return scope.run(source, asText, new SearchPath([...searchPath.folders, dirname(path)]));
  }

  /** A bare expression gives its value as it is; a template's is what the rules make of its output. */
  run(source: Source, asText = false, includePath: SearchPath = this.searchPath): Traced {
    const isBare = source.kind === 'expression' || source.kind === 'condition';
    const { template, frame, output, values } = step(() => {
      const template = compileSource(source, this.environment);
      const rendering = new Rendering(this, template.mayMutate, asText, (names, optional) =>
        step(() => this.loadIncluded(names, optional, template.dialect, includePath)),
      );
      const values: Traced[] | undefined = isBare ? [] : undefined;
      rendering.secrecy = source.secrecy ?? 0;
      const frame = new Frame(rendering, source.origin, 'variables');
      return { template, frame, values, output: new Output(this.rules, this.environment.secrets, values) };
    });
    try {
      return deeper(() => {
        runTemplate({ template, origin: source.origin }, frame, output);
        if (isBare) return frame.rendering.secrecy ? this.whollySecret(values?.[0] ?? null) : (values?.[0] ?? null);
        const result = withFinalBreaks(output.join(asText), template, this.environment);
        if (result instanceof Undefined) return result.at(source.origin);
        return frame.rendering.secrecy ? this.whollySecret(result) : result;
      });
    } catch (error) {
      throw locate(error, source.origin);
    }
  }

  /** For a result in which a secret may be anywhere. */
  whollySecret(result: Traced): Traced {
    const value = untraced(result);
    if (typeof value === 'string') this.environment.secrets.showNothingOf(value);
    return secretThroughout(result);
  }

  expose(value: Traced, isContent = false): void {
    if (!hasSecret(value)) return;
    this.environment.secrets.note(value);
    this.environment.noteSecret?.(value, isContent);
  }

  /** For an error, which may quote any variable that was read. */
  exposeVariables(): void {
    for (const value of this.known.values()) this.expose(value);
  }

  private loadIncluded(
    names: string[],
    optional: boolean,
    dialect: Dialect,
    path: SearchPath,
  ): LoadedTemplate | undefined {
    const existing = names.find((name) => path.find('templates', name) !== undefined);
    if (existing === undefined && optional) return undefined;
    const source = readTemplateFile(
      'included',
      path.require('templates', existing ?? names[0] ?? ''),
      dialect,
      this.environment,
    );
    return { template: compileSource(source, this.environment), origin: source.origin, secrecy: source.secrecy };
  }

  applyFilter(name: string, input: Value, positional: Value[], named: NamedArguments): Value {
    return this.apply('filter', requireFunction('filter', name, this.environment), name, input, { positional, named });
  }

  runFilter(name: string, value: Traced, args: TracedArguments): Traced {
    const input = recognised(value, this.environment.secrets);
    const filter = requireFunction('filter', name, this.environment);
    if (originOf(input) & MARKUP && typeof untraced(input) === 'string' && filter === findFilter('escape'))
      return input;
    const given = args.named.size === 0 ? args.positional : [...args.positional, ...args.named.values()];
    const applyTo = (value: Value, context: CallContext = this): Value =>
      this.apply('filter', filter, name, value, bareArguments(args), context);
    try {
      if (filter !== findFilter(name))
        return runPlugin(this, [input, ...given], (context) => applyTo(untraced(input), context));
      // Only an argument by position names the filter that `map` applies.
      const options = args.positional.length === 0 && name.endsWith('map') ? [null, ...given] : given;
      const result = traceFiltered(name, applyTo(untraced(input)), input, options);
      // If that is an error in the end, it names the key that was not found.
      if (result instanceof Undefined)
        for (const each of name.endsWith('extract') ? [input, ...given] : given) this.expose(each);
      if (!(originOf(result) & SECRET) || !laysOut(name, given, args.named)) return result;
      return showComposed(result, [input], ([masked = null]) => applyTo(masked), this.environment.secrets);
    } catch (error) {
      // Its message may quote them.
      if (error instanceof UserError) for (const each of [input, ...given]) this.expose(each);
      throw error;
    }
  }

  runTest(name: string, input: Traced, args: Arguments): Value {
    const test = requireFunction('test', name, this.environment);
    try {
      const result = this.apply('test', test, name, untraced(input), args);
      return test.asksFor && result === false ? (originOf(input) & test.asksFor) !== 0 : result;
    } catch (error) {
      if (error instanceof UserError) this.expose(input);
      throw error;
    }
  }

  applyTest(name: string, input: Traced, positional: Value[], named: NamedArguments): boolean {
    return truthy(this.runTest(name, input, { positional, named }));
  }

  private apply(
    kind: 'filter' | 'test',
    apply: TemplateFunction,
    name: string,
    input: Value,
    { positional, named }: Arguments,
    context: CallContext = this,
  ): Value {
    const strict = !apply.acceptsUndefined;
    if (strict && input instanceof Undefined && input !== BLANK) return this.rules.onUndefined(kind, name, input);
    try {
      return this.rules.call([], () => {
        if (strict) for (const argument of [...positional, ...named.values()]) defined(unblank(argument));
        return step(() => apply(strict ? unblank(input) : input, positional, named, context));
      });
    } catch (error) {
      throw blame(error, kind, name);
    }
  }

  callLookup(positional: Traced[], named: Map<string, Traced>): Traced {
    return callLookup(positional, named, this);
  }
}

function withFinalBreaks(
  result: Traced,
  { finalBreaks, dialect }: CompiledTemplate,
  { secrets }: TemplateEnvironment,
): Traced {
  const text = untraced(result);
  if (finalBreaks === 0 || typeof text !== 'string') return result;
  const missing = finalBreaks - countFinal(text);
  if (missing <= 0) return result;
  const breaks = dialect.newlineSequence.repeat(missing);
  return showComposed(
    traced(text + breaks, derived(originOf(result))),
    [result],
    ([masked]) => masked + breaks,
    secrets,
  );
}
