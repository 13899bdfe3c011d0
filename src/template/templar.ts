import { locate, type Position } from '../errors.ts';
import { type Data, TemplateText } from '../values/data.ts';
import { type Dict, OMIT, type Value } from '../values/value.ts';
import { decideCondition, evaluateBare } from './conditions.ts';
import type { FileOptions, Templar, TemplateEnvironment, VariableSource } from './contract.ts';
import { runLoopLookup } from './lookups/call.ts';
import { Scope } from './scope.ts';
import { SearchPath } from './search-path.ts';
import { isOmitted, settle } from './settle.ts';

function locating<T>(position: Position | undefined, compute: () => T): T {
  try {
    return compute();
  } catch (error) {
    throw locate(error, position);
  }
}

const writtenAt = (data: Data): Position | undefined => (data instanceof TemplateText ? data.position : undefined);

/** The edge of the template engine: whatever passes it is a finished value. */
class ScopeTemplar implements Templar {
  constructor(private readonly scope: Scope) {}

  render(data: Data): Value {
    return locating(writtenAt(data), () => this.finish(this.scope.renderNow(data)));
  }

  renderItems(data: Data): Value {
    return locating(writtenAt(data), () => settle(this.scope.renderNow(data), this.scope.rules.loopItems));
  }

  evaluate(expression: Data, position?: Position): Value {
    const how = { ...this.scope.rules.results, views: 'defined' } as const;
    return locating(position, () => this.finish(evaluateBare(this.scope, 'expression', expression, position), how));
  }

  condition(condition: Data, position?: Position): boolean {
    return typeof condition === 'boolean'
      ? condition
      : locating(position, () => decideCondition(this.scope, condition, position));
  }

  variable(name: string): Value | undefined {
    const value = this.scope.read(name);
    return value === undefined ? undefined : this.finish(value);
  }

  renderFile(path: string, options: FileOptions = {}): string {
    const start = { file: path, line: 1, column: 1 };
    return locating(start, () => this.scope.rules.print(this.scope.renderFile(path, options, true) ?? ''));
  }

  loopLookup(name: string, terms: Data, position?: Position, folder = 'files'): Value[] {
    return locating(position, () => runLoopLookup(name, terms, folder, this.scope));
  }

  findFile(folder: string, name: string): string | undefined {
    return this.scope.searchPath.find(folder, name);
  }

  requireFile(folder: string, name: string): string {
    return this.scope.searchPath.require(folder, name);
  }

  view(): Dict {
    return this.scope.view();
  }

  private finish(value: Value, how = this.scope.rules.results): Value {
    return isOmitted(value) ? OMIT : settle(value, how);
  }
}

const templarOf = (scope: Scope): Templar => new ScopeTemplar(scope);

/** `searchPath` lists the folders that relative paths start from, nearest first and the playbook's last. */
export function createTemplar(
  environment: TemplateEnvironment,
  variables: VariableSource,
  searchPath: readonly string[],
): Templar {
  return new Scope({ environment, variables, searchPath: new SearchPath(searchPath) }, templarOf).templar;
}
