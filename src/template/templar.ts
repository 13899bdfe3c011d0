import { evaluateIfReady, evaluateSuspending, type Supervision } from '../controller/suspension.ts';
import { locate, type Position, UserError } from '../errors.ts';
import { type Data, TemplateText } from '../values/data.ts';
import { originOf, SECRET, type Traced, traced, tracedList, traceItems, untraced } from '../values/origin.ts';
import type { Dict, Value } from '../values/value.ts';
import { OMIT } from '../values/value.ts';
import { decideCondition, evaluateBare } from './conditions.ts';
import type { FileOptions, Templar, TemplateEnvironment, TextOptions, VariableSource } from './contract.ts';
import { Deferred } from './lazy.ts';
import { runLoopLookup } from './lookups/call.ts';
import { Scope } from './scope.ts';
import { SearchPath } from './search-path.ts';
import { hasSecret, maskedPiece, showComposed } from './shown-text.ts';
import { dialectOf } from './syntax/dialect.ts';
import { wholeOrigin } from './tracing.ts';

function locating<T>(scope: Scope, position: Position | undefined, compute: () => T): T {
  try {
    return compute();
  } catch (error) {
    if (error instanceof UserError) scope.exposeVariables();
    throw locate(error, position);
  }
}

const writtenAt = (given: Traced<Data>): Position | undefined => {
  const data = untraced(given);
  return data instanceof TemplateText ? data.position : undefined;
};

/** The edge of the template engine: whatever passes it is a finished value, and no suspension does. */
class ScopeTemplar implements Templar {
  constructor(
    private readonly scope: Scope,
    private readonly supervision: Supervision,
  ) {}

  render(data: Data): Promise<Value> {
    return this.at(writtenAt(data), () => untraced(this.noted(this.finished(data))));
  }

  trace(data: Traced<Data>): Promise<Traced> {
    return this.at(writtenAt(data), () => {
      const value = this.finished(data);
      this.scope.expose(value);
      return value;
    });
  }

  display(data: Traced<Data>): Promise<Value> {
    return this.at(writtenAt(data), () => maskedPiece(this.finished(data), this.scope.environment.secrets));
  }

  renderItems(data: Traced<Data>): Promise<Value> {
    return this.at(writtenAt(data), () => {
      const items = this.noted(this.scope.renderItems(data));
      return Array.isArray(untraced(items)) ? tracedList(traceItems(items as Traced<Value[]>)) : untraced(items);
    });
  }

  evaluate(expression: Traced<Data>, position?: Position): Promise<Value> {
    const { scope } = this;
    const how = { ...scope.rules.results, views: 'defined' } as const;
    return this.at(position, () => scope.handOver(evaluateBare(scope, 'expression', expression, position), how));
  }

  async condition(condition: Traced<Data>, position?: Position): Promise<boolean> {
    return typeof condition === 'boolean'
      ? condition
      : this.at(position, () => decideCondition(this.scope, condition, position));
  }

  variable(name: string): Promise<Value | undefined> {
    return this.within(() => this.scope.variable(name));
  }

  variableIfReady(name: string): { readonly value: Value | undefined } | undefined {
    return evaluateIfReady(() => this.scope.variable(name), this.supervision);
  }

  renderFile(path: string, options: FileOptions = {}): Promise<string> {
    const start = { file: path, line: 1, column: 1 };
    return this.at(start, () => {
      const { rules, environment } = this.scope;
      const result = this.scope.renderFile(path, options, true);
      const text = traced(rules.print(untraced(result) ?? ''), wholeOrigin(result) & SECRET);
      this.scope.expose(
        showComposed(text, [result], ([masked]) => rules.print(masked ?? ''), environment.secrets),
        true,
      );
      return untraced(text);
    });
  }

  traceText(text: string, options: TextOptions): Promise<Traced> {
    const { scope } = this;
    const kind = options.escapesBackslashes ? 'inline' : 'file';
    return this.at(undefined, () => {
      const source = { kind, text, origin: undefined, dialect: dialectOf(options) } as const;
      const result = scope.run(source, options.staysText, new SearchPath(options.includePath));
      const finished = scope.finish(result);
      const value = finished === OMIT ? OMIT : traced(finished, originOf(result));
      scope.expose(value, true);
      return value;
    });
  }

  loopLookup(name: string, terms: Traced<Data>, position?: Position, folder = 'files'): Promise<Value[]> {
    return this.at(position, () => this.noted(runLoopLookup(name, terms, folder, this.scope)));
  }

  findFile(folder: string, name: string): Promise<string | undefined> {
    return this.within(() => this.scope.searchPath.find(folder, name));
  }

  requireFile(folder: string, name: string): Promise<string> {
    return this.within(() => this.scope.searchPath.require(folder, name));
  }

  view(): Dict {
    return this.scope.view();
  }

  reference(name: string): Data | undefined {
    const compute = (): Traced => {
      const value = this.scope.read(name) ?? null;
      return traced(this.scope.finish(value), originOf(value) & SECRET);
    };
    return this.view().has(name) ? new Deferred(compute) : undefined;
  }

  within<T>(compute: () => T): Promise<T> {
    return evaluateSuspending(compute, this.supervision);
  }

  with(supervision: Supervision): Templar {
    return new ScopeTemplar(this.scope, { ...this.supervision, ...supervision });
  }

  private finished(data: Traced<Data>): Traced {
    const value = this.scope.renderNow(data);
    const finished = this.scope.finish(value);
    return finished === OMIT ? OMIT : traced(finished, originOf(value));
  }

  /** For what no module is given, such as a keyword. */
  private noted<T extends Traced>(value: T): T {
    if (hasSecret(value)) this.scope.environment.secrets.note(value);
    return value;
  }

  private at<T>(position: Position | undefined, compute: () => T): Promise<T> {
    return this.within(() => locating(this.scope, position, compute));
  }
}

/** `searchPath` lists the folders that relative paths start from, nearest first and the playbook's last. */
export function createTemplar(
  environment: TemplateEnvironment,
  variables: VariableSource,
  searchPath: readonly string[],
  supervision: Supervision = {},
): Templar {
  return new ScopeTemplar(new Scope({ environment, variables, searchPath: new SearchPath(searchPath) }), supervision);
}
