import { dirname } from 'node:path';
import { locate, type Position, UserError } from '../errors.ts';
import { type Data, decrypted, EncryptedText, TemplateText } from '../values/data.ts';
import { defined, truthy } from '../values/python.ts';
import { type Access, step, Unfinished, type Waiting, wait } from '../values/suspension.ts';
import { type Dict, type Key, OMIT, Undefined, type Value } from '../values/value.ts';
import type { Authorship } from './authorship.ts';
import { ClassicRules } from './classic.ts';
import { type CompiledTemplate, compileSource, countFinal, type Source } from './compile.ts';
import type { FileOptions, NamedArguments, TemplateEnvironment, VariableSource } from './contract.ts';
import { runTemplate } from './evaluate/composition.ts';
import { deeper } from './evaluate/depth.ts';
import { Frame, type LoadedTemplate, Rendering, type Surroundings } from './evaluate/frame.ts';
import { Output } from './evaluate/output.ts';
import { finalize, isOmitted, isPlain } from './finalize.ts';
import { blame, requireFunction } from './functions.ts';
import { Deferred, LazyDict, lazyList, mapItems, VariablesView } from './lazy.ts';
import { callLookup } from './lookups/call.ts';
import type { LookupContext } from './lookups/lookup.ts';
import { BLANK, orUndefined, unblank } from './objects.ts';
import { CURRENT_RULES, type Rules } from './rules.ts';
import { SearchPath } from './search-path.ts';
import { type Dialect, dialectOf } from './syntax/dialect.ts';
import { TemplateSyntaxError } from './syntax/lexer.ts';
import { fileVariables, readTemplateFile } from './template-file.ts';

export interface ScopeSetting {
  readonly environment: TemplateEnvironment;
  readonly variables: VariableSource;
  readonly searchPath: SearchPath;
  /** Only where a result is going to be evaluated. */
  readonly authorship?: Authorship;
}

/** Renders templates against one set of variables. Its results may be lazy or undefined inside; the templar finalizes them. */
export class Scope implements Surroundings, LookupContext {
  readonly environment: TemplateEnvironment;
  readonly searchPath: SearchPath;
  readonly rules: Rules;
  private readonly known = new Map<string, Value>();
  private readonly underway = new Set<TemplateText>();
  private readonly unfinished = new Unfinished<string>();

  constructor(private readonly setting: ScopeSetting) {
    this.environment = setting.environment;
    this.searchPath = setting.searchPath;
    this.rules = setting.environment.classic ? new ClassicRules(setting.environment.native) : CURRENT_RULES;
  }

  with(changes: Partial<ScopeSetting>): Scope {
    return new Scope({ ...this.setting, ...changes });
  }

  names(): Iterable<string> {
    return this.setting.variables.names();
  }

  read(name: string): Value | undefined {
    const known = this.known.get(name);
    if (known !== undefined) return known;
    const data = this.setting.variables.lookup(name);
    if (data === undefined) return undefined;
    const value = this.unfinished.resume(name, () =>
      this.rules.lazy ? this.renderLazily(data) : orUndefined(() => this.renderNow(data)),
    );
    this.known.set(name, value);
    return value;
  }

  variable(name: string): Value | undefined {
    const value = this.read(name);
    return value === undefined ? undefined : this.finish(value);
  }

  finish(value: Value, how = this.rules.results): Value {
    return isOmitted(value) ? OMIT : finalize(value, how);
  }

  renderItems(data: Data): Value {
    return finalize(this.renderNow(data), this.rules.loopItems);
  }

  wait<T>(work: (waiting: Waiting) => Promise<T>, access: Access = 'effect'): T {
    return wait(work, access);
  }

  view(): Dict {
    return new VariablesView(
      () => this.names(),
      (key) => (typeof key === 'string' ? this.read(key) : undefined),
      (key) => typeof key === 'string' && this.setting.variables.lookup(key) !== undefined,
    );
  }

  /** Renders each part when it is read. A part that uses something undefined is itself undefined. */
  renderLazily(data: Data): Value {
    if (data instanceof LazyDict || isPlain(data)) return data as Value;
    if (Array.isArray(data)) return lazyList(data, (item) => this.renderLazily(item));
    if (!(data instanceof Map)) return orUndefined(() => this.renderNow(data));
    const entry = (key: Key): Value | undefined =>
      data.has(key) ? this.renderLazily(data.get(key) ?? null) : undefined;
    return new LazyDict(
      () => data.keys(),
      entry,
      (key) => data.has(key),
    );
  }

  renderNow(data: Data): Value {
    if (data instanceof TemplateText) return step(() => this.renderText(data));
    if (data instanceof Deferred) return step(data.compute);
    if (data instanceof EncryptedText) return decrypted(wait(() => this.environment.decrypt(data)));
    if (data instanceof LazyDict || isPlain(data)) return data as Value;
    if (Array.isArray(data)) return mapItems(data, (item) => this.renderNow(item));
    return data instanceof Map ? new Map([...data].map(([key, item]) => [key, this.renderNow(item)])) : data;
  }

  private renderText(text: TemplateText): Value {
    const shortcut = this.rules.shortcut?.(text.source, (name) => this.setting.variables.lookup(name));
    if (shortcut !== undefined) return shortcut;
    if (this.underway.has(text)) {
      throw new UserError(`Recursive loop detected in the template '${text.source.trim()}'`, {
        position: text.position,
        hint: 'A variable is defined in terms of itself. Give one of the two another name.',
      });
    }
    this.underway.add(text);
    try {
      return this.run({ kind: 'inline', text: text.source, origin: text.position });
    } finally {
      this.underway.delete(text);
    }
  }

  renderQuoted(text: string, origin: Position | undefined): Value {
    const source: Source = { kind: 'inline', text, origin };
    return this.parses(source) ? orUndefined(() => this.run(source)) : text;
  }

  parses(source: Source): boolean {
    try {
      return Boolean(compileSource(source, this.environment));
    } catch (error) {
      if (error instanceof TemplateSyntaxError) return false;
      throw error;
    }
  }

  renderFile(path: string, options: FileOptions, asText: boolean): Value {
    const { environment, searchPath, setting } = this;
    const variables = fileVariables(path, options.variables, setting.variables, environment);
    const scope = step(() =>
      this.with({ variables, environment: asText ? { ...environment, native: false } : environment }),
    );
    const source = step(() => readTemplateFile('file', path, dialectOf(options), environment));
    return scope.run(source, asText, new SearchPath([...searchPath.folders, dirname(path)]));
  }

  /** A bare expression gives its value as it is; a template's is what the rules make of its output. */
  run(source: Source, asText = false, includePath: SearchPath = this.searchPath): Value {
    const isBare = source.kind === 'expression' || source.kind === 'condition';
    const { template, frame, output, values } = step(() => {
      const template = compileSource(source, this.environment);
      const rendering = new Rendering(this, template.mayMutate, asText, (names, optional) =>
        step(() => this.loadIncluded(names, optional, template.dialect, includePath)),
      );
      const values: Value[] | undefined = isBare || this.setting.authorship ? [] : undefined;
      const frame = new Frame(rendering, source.origin, 'variables');
      return { template, frame, values, output: new Output(this.rules, values) };
    });
    try {
      return deeper(() => {
        runTemplate({ template, origin: source.origin }, frame, output);
        if (isBare) return values?.[0] ?? null;
        const result = withFinalBreaks(this.rules.join(output, asText), template);
        this.setting.authorship?.note(result, values ?? []);
        return result instanceof Undefined ? result.at(source.origin) : result;
      });
    } catch (error) {
      throw locate(error, source.origin);
    }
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
    return { template: compileSource(source, this.environment), origin: source.origin };
  }

  applyFilter(name: string, input: Value, positional: Value[], named: NamedArguments): Value {
    const result = this.apply('filter', name, input, positional, named);
    this.rules.noteFiltered?.(name, result);
    if (typeof input === 'string') this.setting.authorship?.note(result, [input, positional, named]);
    return result;
  }

  runTest(name: string, input: Value, positional: Value[], named: NamedArguments): Value {
    return this.apply('test', name, input, positional, named);
  }

  applyTest(name: string, input: Value, positional: Value[], named: NamedArguments): boolean {
    return truthy(this.runTest(name, input, positional, named));
  }

  private apply(
    kind: 'filter' | 'test',
    name: string,
    input: Value,
    positional: Value[],
    named: NamedArguments,
  ): Value {
    const apply = requireFunction(kind, name, this.environment);
    const strict = !apply.acceptsUndefined;
    if (strict && input instanceof Undefined && input !== BLANK) return this.rules.onUndefined(kind, name, input);
    try {
      return this.rules.call([], () => {
        if (strict) for (const argument of [...positional, ...named.values()]) defined(unblank(argument));
        return step(() => apply(strict ? unblank(input) : input, positional, named, this));
      });
    } catch (error) {
      throw blame(error, kind, name);
    }
  }

  callLookup(positional: Value[], named: NamedArguments): Value {
    return callLookup(positional, named, this);
  }
}

function withFinalBreaks(result: Value, { finalBreaks, dialect }: CompiledTemplate): Value {
  if (finalBreaks === 0 || typeof result !== 'string') return result;
  return (
    result + dialect.newlineSequence.repeat(Math.max(0, finalBreaks - countFinal(result, dialect.newlineSequence)))
  );
}
