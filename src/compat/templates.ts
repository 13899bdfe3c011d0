import { dirname } from 'node:path';
import { evaluateSuspending } from '../controller/suspension.ts';
import { flatMapInOrder } from '../engine/promises.ts';
import type { Run } from '../engine/run.ts';
import { templatesIn, type WrittenTemplate } from '../engine/template-mentions.ts';
import type { FileOptions, FunctionKind } from '../template/contract.ts';
import { findFunction, unknownFunction } from '../template/functions.ts';
import { type InspectOptions, inspectTemplate, type Mention } from '../template/inspect.ts';
import { SearchPath } from '../template/search-path.ts';
import { dialectOf } from '../template/syntax/dialect.ts';
import { readTemplateFile } from '../template/template-file.ts';
import type { Data } from '../values/data.ts';
import type { Definitions } from './definitions.ts';
import { changeableMention, renderedOnce, templateDifferences } from './differences.ts';
import { type Reason, reasonFor } from './reasons.ts';

/** What a template needs by itself, and the variables and template files that it leads on to. */
export interface Needs {
  readonly text: string;
  readonly reasons: readonly Reason[];
  readonly variables: readonly string[];
  readonly templates: readonly string[];
  /** What may give another result each time. */
  readonly changeable?: Mention | undefined;
}

/** Finds the filters, tests and lookups that are not built in. Nothing is rendered. */
export class TemplateSurvey {
  private readonly known = new Map<unknown, Promise<Needs[]>>();

  constructor(private readonly run: Run) {}

  async ofText({ text, bare, position }: WrittenTemplate): Promise<Needs[]> {
    const key = [bare, position?.file, position?.line, text].join(' ');
    return this.remembered(key, async () => [await this.inspect(() => text, { bare, position })]);
  }

  async ofData(data: Data): Promise<Needs[]> {
    if (typeof data !== 'object') return [];
    return this.remembered(data, () => flatMapInOrder(templatesIn(data), (template) => this.ofText(template)));
  }

  async ofFile(path: string, file: FileOptions): Promise<Needs[]> {
    const read = (): Promise<string> =>
      evaluateSuspending(() => readTemplateFile('file', path, dialectOf(file), this.run.templates).text);
    const position = { file: path, line: 1, column: 1 };
    return this.remembered(`${path} ${JSON.stringify(file)}`, async () => [
      await this.inspect(read, { file, position }),
    ]);
  }

  async ofMentions(mentions: readonly Mention[], text = ''): Promise<Needs> {
    const named = (wanted: Mention['kind']): string[] => [
      ...new Set(mentions.filter(({ kind }) => kind === wanted).map(({ name }) => name)),
    ];
    const reasons = await flatMapInOrder(mentions, async ({ kind, ...mention }) =>
      kind === 'variable' || kind === 'template' ? [] : evaluateSuspending(() => this.judge(kind, mention)),
    );
    return {
      text,
      reasons: [...reasons, ...templateDifferences(mentions, text)],
      variables: named('variable'),
      templates: named('template'),
      changeable: changeableMention(mentions, text),
    };
  }

  /** These templates, and every variable and template file that they lead to. */
  async reach(start: readonly Needs[], definitions: Definitions, searchPath: SearchPath): Promise<Needs[]> {
    const reached = new Set(start);
    const visited = new Set<string>();
    for (const { variables, templates } of reached) {
      const fresh = variables.filter((name) => !visited.has(name) && visited.add(name));
      const files = await flatMapInOrder(templates, async (name) =>
        [(await evaluateSuspending(() => searchPath.find('templates', name))) ?? []].flat(),
      );
      const further = [
        ...(await flatMapInOrder(fresh, (name) => this.ofVariable(name, definitions))),
        ...(await flatMapInOrder(files, (path) => this.ofFile(path, {}))),
      ];
      for (const needs of further) reached.add(needs);
    }
    return [...reached];
  }

  private async ofVariable(name: string, definitions: Definitions): Promise<Needs[]> {
    const all = await flatMapInOrder(definitions(name), (data) => this.ofData(data));
    return all.map((needs) =>
      needs.changeable ? { ...needs, reasons: [...needs.reasons, renderedOnce(name, needs.changeable)] } : needs,
    );
  }

  private remembered(key: unknown, find: () => Promise<Needs[]>): Promise<Needs[]> {
    const needs = this.known.get(key) ?? find();
    this.known.set(key, needs);
    return needs;
  }

  private async inspect(
    read: () => string | Promise<string>,
    options: Omit<InspectOptions, 'environment'>,
  ): Promise<Needs> {
    try {
      const text = await read();
      return await this.ofMentions(inspectTemplate(text, { ...options, environment: this.run.templates }), text);
    } catch (error) {
      return { text: '', reasons: [reasonFor(error, 'template', options.position)], variables: [], templates: [] };
    }
  }

  private judge(kind: FunctionKind, { name, position }: Pick<Mention, 'name' | 'position'>): Reason[] {
    const { templates } = this.run;
    const pythonPlugins = this.run.plugins.python;
    const plugins = templates.plugins.filter((source) => source !== pythonPlugins);
    try {
      if (findFunction(kind, name, { plugins }) && !pythonPlugins.overrides(kind, name)) return [];
      if (!pythonPlugins.exists(kind, name)) return [reasonFor(unknownFunction(kind, name), kind, position)];
      const message = `The ${kind} '${name}' runs in Python, on the controller.`;
      return [{ consequence: 'python', subject: kind, message, position }];
    } catch (error) {
      return [reasonFor(error, kind, position)];
    }
  }
}

/** A template includes others from its own folder too. */
export function besideTemplates(searchPath: SearchPath, paths: readonly string[]): SearchPath {
  return new SearchPath([...new Set([...paths.map(dirname), ...searchPath.folders])]);
}
