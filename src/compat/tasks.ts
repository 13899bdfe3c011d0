import { statPathSync } from '../controller/blocking.ts';
import { metaActionOf } from '../engine/meta.ts';
import { checkKeywordValues } from '../engine/preflight.ts';
import { flatMapInOrder } from '../engine/promises.ts';
import { hasComputedAction } from '../engine/task.ts';
import { actionOf } from '../engine/task-arguments.ts';
import { loopMentions, templatesAt, templatesIn, type WrittenTemplate } from '../engine/template-mentions.ts';
import { parameterNames, unknownParameter } from '../modules/arguments.ts';
import type { Module } from '../modules/contract.ts';
import type { Task } from '../playbook/model.ts';
import type { FileOptions } from '../template/contract.ts';
import { type Data, type DataMap, dig, positionOf, TemplateText } from '../values/data.ts';
import type { Dict } from '../values/value.ts';
import { type Reason, reasonFor, refusals, unknowable } from './reasons.ts';
import { filesAt, type Site, searchPathAt } from './site.ts';
import { besideTemplates, type Needs, type TemplateSurvey } from './templates.ts';

const DELIMITERS = ['variable', 'block', 'comment'].flatMap((tag) => [
  [`${tag}_start_string`, `${tag}Start`],
  [`${tag}_end_string`, `${tag}End`],
]);

/** A task's module and its arguments as written. */
export interface WrittenCall {
  readonly module: Module;
  readonly named: DataMap;
}

function mayBeOmitted(data: Data): boolean {
  return data instanceof TemplateText && /\bomit\b/.test(data.source);
}

async function programReasons({ name, program }: Module, named: DataMap, { position }: Task): Promise<Reason[]> {
  const plain = [...named].filter(([, data]) => typeof data !== 'object');
  // What a template gives cannot be judged, and leaving it out would stand for its default.
  const isJudged = !(named.get('remote_src') instanceof TemplateText);
  const refused = isJudged ? await refusals('module', position, () => program?.checkUse(new Map(plain) as Dict)) : [];
  if (refused.length > 0 || !program?.needsPython) return refused;
  return [
    { consequence: 'python', subject: 'module', message: `The module ${name} runs in Python, on the host.`, position },
  ];
}

async function parameterReasons({ run, task }: Site, { module, named }: WrittenCall): Promise<Reason[]> {
  const reasons: Reason[] = [];
  for (const [key, data] of named) {
    const name = String(key);
    if (module.openParameters || parameterNames(module).has(name) || data === null) continue;
    const position = positionOf(named, key) ?? task.position;
    const lack = unknownParameter(module, name);
    if (mayBeOmitted(data)) reasons.push(unknowable('parameter', `Unless it is omitted: ${lack.message}`, position));
    else if (!module.unsupported?.includes(name)) reasons.push(reasonFor(lack, 'parameter', position));
    else {
      const original = await run.plugins.modules.forArguments(module, new Map([[key, data]]));
      const message = `With '${name}', ${module.name} runs in Python, on the host.`;
      reasons.push({ consequence: 'python', subject: 'parameter', message, position });
      reasons.push(
        ...(await programReasons(original, named, task)).filter(({ consequence }) => consequence === 'blocked'),
      );
    }
  }
  return reasons;
}

/** What a task's module and keywords need. */
export async function surveyCall(site: Site): Promise<{ call?: WrittenCall; reasons: Reason[] }> {
  const { task } = site;
  const reasons = await refusals('playbook', task.position, () => {
    checkKeywordValues(task.inherited);
    if (task.control === 'meta') metaActionOf(task);
  });
  if (task.control) return { reasons };
  if (hasComputedAction(task)) {
    return {
      reasons: [...reasons, unknowable('module', `The module's name is computed: ${task.action}`, task.position)],
    };
  }
  try {
    const module = await site.run.plugins.findModule(task.action, site.play, task);
    const call = { module, named: actionOf(task, module).written.named };
    if (module.action) {
      const message = `The action plugin ${module.name} runs in Python, on the controller.`;
      return {
        call,
        reasons: [...reasons, { consequence: 'python', subject: 'module', message, position: task.position }],
      };
    }
    const own = module.program ? await programReasons(module, call.named, task) : await parameterReasons(site, call);
    return { call, reasons: [...reasons, ...own] };
  } catch (error) {
    return { reasons: [...reasons, reasonFor(error, 'module', task.position)] };
  }
}

/** A name that cannot be rendered does no harm, and variables count only where they are used. */
function writtenTemplates(task: Task): WrittenTemplate[] {
  const { when, environment, moduleDefaults, keywords } = task.inherited;
  const keys = [...task.written.keys()].filter((key) => !['name', 'vars', 'when'].includes(String(key)));
  return [
    ...keys.flatMap((key) => templatesAt(task, key)),
    ...when.flatMap(({ data, position }) => templatesIn(data, position, true)),
    ...[...environment, ...moduleDefaults, ...keywords.values()].flatMap(({ data, position }) =>
      templatesIn(data, position),
    ),
  ];
}

/** The arguments that name template files, each with the mapping that holds its delimiters. */
function templateArguments({ module, named }: WrittenCall): [source: Data | undefined, options: Data][] {
  if (module.name === 'ansible.builtin.template') return [[named.get('src'), named]];
  const entries = module.name === 'kubernetes.core.k8s' ? [named.get('template') ?? []].flat() : [];
  return entries.map((entry) => [dig(entry, 'path') ?? entry, entry]);
}

function fileOptions(options: Data): FileOptions {
  const given = DELIMITERS.map(([parameter = '', option]) => [option, dig(options, parameter)]);
  return Object.fromEntries(given.filter(([, value]) => typeof value === 'string'));
}

/** A file that only fits a computed name may be meant for another program, as a Go template is. */
function asGuess(needs: Needs): Needs {
  const doubted = (reason: Reason): Reason =>
    reason.consequence === 'blocked'
      ? unknowable(reason.subject, `If the task renders this file: ${reason.message}`, reason.position)
      : reason;
  return { ...needs, reasons: needs.reasons.map(doubted) };
}

/** What a task's templates need: its own, those of the variables it uses, and the files it renders. */
export async function surveyTemplates(
  site: Site,
  call: WrittenCall | undefined,
  survey: TemplateSurvey,
): Promise<{ readonly needs: readonly Needs[]; readonly reasons: readonly Reason[] }> {
  const { task, play, definitions } = site;
  const sources = await flatMapInOrder(call ? templateArguments(call) : [], async ([source, options]) => [
    {
      paths: (await filesAt(site, 'templates', source)).filter((path) => statPathSync(path)?.isFile()),
      named: await filesAt(site, 'templates', source, false),
      options: fileOptions(options),
    },
  ]);
  const start = [
    ...(await flatMapInOrder(writtenTemplates(task), (template) => survey.ofText(template))),
    await survey.ofMentions(loopMentions(task)),
    ...(await flatMapInOrder(sources, ({ paths, named, options }) =>
      flatMapInOrder(paths, async (path) =>
        (await survey.ofFile(path, options)).map((needs) => (named.includes(path) ? needs : asGuess(needs))),
      ),
    )),
  ];
  const searchPath = besideTemplates(
    searchPathAt(task, play),
    sources.flatMap(({ paths }) => paths),
  );
  const unread = sources.some(({ paths }) => paths.length === 0)
    ? [unknowable('template', 'The template file was not found, or its name is computed.', task.position)]
    : [];
  const needs = await survey.reach(start, definitions, searchPath);
  return { needs, reasons: [...needs.flatMap(({ reasons }) => reasons), ...unread] };
}
