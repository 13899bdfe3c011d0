import { UserError } from '../../errors.ts';
import { RemoteVariables, tagged, toPython } from '../../python/plugins-values.ts';
import { TextTrust } from '../../python/text-trust.ts';
import type { Templar, TextOptions } from '../../template/contract.ts';
import { OMIT_TEXT } from '../../template/finalize.ts';
import { Deferred, LazyDict } from '../../template/lazy.ts';
import { hasSecret } from '../../template/shown-text.ts';
import { asDict, asList } from '../../values/callable.ts';
import { authored, type Data, type DataMap, TemplateText } from '../../values/data.ts';
import {
  getTraced,
  originOf,
  SECRET,
  type Traced,
  traced,
  traceEntries,
  traceItems,
  untraced,
  WRITTEN,
} from '../../values/origin.ts';
import { str, truthy } from '../../values/python.ts';
import { type Dict, type Key, OMIT, type Value } from '../../values/value.ts';
import type { Variables } from '../variables.ts';

const SYNTAX: Readonly<Record<string, keyof TextOptions>> = {
  variable_start_string: 'variableStart',
  variable_end_string: 'variableEnd',
  block_start_string: 'blockStart',
  block_end_string: 'blockEnd',
  comment_start_string: 'commentStart',
  comment_end_string: 'commentEnd',
  trim_blocks: 'trimBlocks',
  lstrip_blocks: 'lstripBlocks',
  newline_sequence: 'newlineSequence',
};
const VARIABLE_PATH = /^[A-Za-z_]\w*(?:\.\w+|\[\d+\])*$/;
const LONE_VARIABLE = /^\{\{\s*\w+\s*\}\}$/;

function holdsTemplate(data: Data): boolean {
  if (data instanceof LazyDict) return false;
  if (data instanceof Map || Array.isArray(data)) return [...data.values()].some(holdsTemplate);
  return data instanceof TemplateText;
}

function syntaxOf(given: Dict): Partial<TextOptions> {
  const entries = [...given].filter(([, value]) => value !== null);
  const [unknown] = entries.find(([name]) => !(String(name) in SYNTAX)) ?? [];
  if (unknown) throw new UserError(`The plugin sets Jinja's '${unknown}', which is not supported.`);
  return Object.fromEntries(entries.map(([name, value]) => [SYNTAX[String(name)], value]));
}

/** An action plugin's `task_vars` and templar. Only what it asks for is rendered and sent. */
export class ActionVariables {
  readonly trust: TextTrust;
  private readonly remote: RemoteVariables;
  private readonly mappingAt = (handle: Value): Dict => this.remote.mappingAt(handle);

  constructor(
    private readonly variables: Variables,
    trustsUnmarkedText: boolean,
  ) {
    this.trust = new TextTrust(trustsUnmarkedText || variables.environment.classic);
    this.remote = new RemoteVariables(variables.templar.view(), (value) => {
      if (hasSecret(value)) variables.environment.secrets.note(value);
      this.note(value);
    });
  }

  /** For all that the plugin is given. It may put a secret into anything that it makes. */
  send(value: Traced): Value {
    this.note(value);
    return untraced(value) === OMIT ? OMIT_TEXT : toPython(untraced(value));
  }

  /** As in Ansible, `task_vars` has templates as they are written, so that to copy it runs no lookup. */
  async read(question: Dict): Promise<Value> {
    const { templar, scope } = this.variables;
    const name = question.get('handle') === 0n && question.get('key');
    const isOwn = typeof name === 'string' && templar.view().has(name);
    if (name === 'vars' && !isOwn) return [tagged('remote', 0n)];
    if (name === 'omit') return [OMIT_TEXT];
    const data = isOwn && !/^ansible_\w*pass/.test(name) ? scope.trace(name) : undefined;
    if (data !== undefined && holdsTemplate(untraced(data))) return [await this.unrendered(data)];
    return templar.within(() => this.remote.answer(question));
  }

  async render(question: Dict): Promise<Value> {
    const templar = this.templarFor(asDict(question.get('variables') ?? null));
    const [how, wire = null] = [question.get('how'), question.get('value')];
    const code = this.trust.code(wire);
    if (how === 'template' && code !== undefined) return this.send(await this.renderText(code, question, templar));
    const data = this.trust.toData(wire, this.mappingAt);
    if (how === 'template') return this.send(await templar.trace(data));
    if (how === 'condition') return templar.condition(data);
    const isPath = how === 'variable' && VARIABLE_PATH.test(str(untraced(data) as Value));
    return this.send(await templar.evaluate(isPath ? traced(untraced(data), WRITTEN) : data));
  }

  argumentsOf(wire: Value): Dict {
    const given = asDict(this.trust.toValue(wire, this.mappingAt));
    return new Map([...given].filter(([, value]) => value !== OMIT_TEXT));
  }

  /** The task's variables, with those that the plugin has set for a module. How the host is reached stays as it is. */
  forModule(given: Dict): Variables {
    const own = this.ownIn(given);
    return own.size > 0 ? this.variables.with(own) : this.variables;
  }

  private note(value: Traced): void {
    this.trust.noteSent(value);
    if (hasSecret(value)) this.variables.environment.noteSecret?.(value, true);
  }

  private async unrendered(given: Traced<Data>): Promise<Value> {
    const data = untraced(given);
    if (data instanceof TemplateText) {
      if (originOf(given) & SECRET) this.note(traced(data.source, SECRET));
      return tagged('template', data.source);
    }
    if (!holdsTemplate(data)) return this.send(await this.variables.templar.trace(given));
    if (Array.isArray(data))
      return Promise.all(traceItems(given as Traced<Data[]>).map((item) => this.unrendered(item)));
    const pairs = traceEntries(given as Traced<DataMap>).map(async ([key, item]) => [key, await this.unrendered(item)]);
    return tagged('dict', await Promise.all(pairs));
  }

  private ownIn(given: Dict): DataMap {
    return untraced(this.trust.toData(given.get('own') ?? null, this.mappingAt)) as DataMap;
  }

  private templarFor(given: Dict): Templar {
    const own = this.ownIn(given);
    const base = this.mappingAt(given.get('handle') ?? 0n);
    const without = new Set(asList(given.get('without') ?? []));
    if (given.get('handle') !== 0n) {
      const references = [...base.keys()].map((name) => [name, deferredEntry(base, name)] as const);
      const all = new Map([...references, ...own]);
      return this.variables.with(all).templarSeeing((name) => all.has(name) && !without.has(name));
    }
    const variables = own.size > 0 ? this.variables.with(own) : this.variables;
    const only = given.has('only') && new Set(asList(given.get('only') ?? []));
    if (only) return variables.templarSeeing((name) => only.has(name));
    return without.size > 0 ? variables.templarSeeing((name) => !without.has(name)) : variables.templar;
  }

  private renderText(code: string, question: Dict, templar: Templar): Promise<Traced> {
    const is = (name: string): boolean => truthy(question.get(name) ?? false);
    const syntax = syntaxOf(asDict(question.get('syntax') ?? null));
    const staysText = this.variables.environment.classic && !is('convertsData');
    const starts = [syntax.variableStart, syntax.blockStart, syntax.commentStart, '#jinja2:'];
    if (!starts.some((start) => start && code.includes(start))) return Promise.resolve(code);
    if (LONE_VARIABLE.test(code) && syntax.variableStart === '{{' && !staysText) return templar.trace(authored(code));
    return templar.traceText(is('keepsFinalBreak') ? code : code.replace(/\r?\n$/, ''), {
      ...syntax,
      includePath: asList(question.get('searchPath') ?? []).map(str),
      escapesBackslashes: is('escapesBackslashes'),
      staysText,
    });
  }
}

function deferredEntry(mapping: Dict, name: Key): Deferred {
  return new Deferred(() => getTraced(mapping, name) ?? null);
}
