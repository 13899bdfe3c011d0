import type { Module, Parameter } from '../modules/contract.ts';
import { loadNative, modulesBySubject, shortName } from '../modules/registry.ts';
import type { PlainObject } from '../values/plain.ts';
import { formatTable } from './table.ts';

/** A built-in module, with what the registry knows of it. */
export interface ModuleEntry {
  readonly subject: string;
  readonly module: Module;
  /** Its other full names. */
  readonly aliases: readonly string[];
}

export async function moduleEntries(): Promise<ModuleEntry[]> {
  const subjects = Object.entries(modulesBySubject).map(async ([subject, index]) => {
    const names = Object.keys(index);
    const loaded = await Promise.all(names.map(loadNative));
    const modules = [...new Set(loaded)].filter((module) => module !== undefined);
    return modules
      .map((module) => ({
        subject,
        module,
        aliases: names.filter((name, at) => loaded[at] === module && name !== module.name),
      }))
      .sort((a, b) => (shortName(a.module.name) < shortName(b.module.name) ? -1 : 1));
  });
  return (await Promise.all(subjects)).flat();
}

function code(value: unknown): string {
  const isBare = typeof value === 'string' && /^\S(.*\S)?$/.test(value);
  return `\`${isBare ? value : JSON.stringify(value)}\``;
}

const codes = (values: readonly unknown[]): string => values.map(code).join(', ');

export function summaryOf({ summary }: Module): string {
  return summary.replace(/\.?$/, '.');
}

/** Type, default and meaning, as Markdown. */
export function parameterCells(parameter: Parameter): [type: string, fallback: string, meaning: string] {
  const { type, elements, required, choices, aliases, secret, description } = parameter;
  const meaning = [
    description,
    choices && `One of ${codes(choices)}.`,
    aliases && `Also ${codes(aliases)}.`,
    secret && 'Masked in output.',
  ];
  const fallback = parameter.default === undefined ? '' : code(parameter.default);
  return [
    elements ? `${type} of ${elements}` : type,
    required ? 'required' : fallback,
    meaning.filter(Boolean).join(' '),
  ];
}

/** The module's own notes, then what its declaration implies, as Markdown. */
export function remarksOn({ module, aliases }: ModuleEntry): string[] {
  const { notes = [], freeForm, unsupported = [], requiredIf = [] } = module;
  return [
    ...notes,
    ...(aliases.length > 0 ? [`Also named ${codes(aliases)}.`] : []),
    ...(freeForm ? [`Free-form text is taken as ${code(freeForm)}.`] : []),
    ...(module.requiredOneOf ?? []).map((names) => `Needs one of ${codes(names)}.`),
    ...(module.requiredTogether ?? []).map((names) => `These go together: ${codes(names)}.`),
    ...(module.mutuallyExclusive ?? []).map((names) => `At most one of ${codes(names)}.`),
    ...requiredIf.map(([name, value, needed]) => `${code(`${name}: ${value}`)} needs ${codes(needed)}.`),
    ...(unsupported.length > 0
      ? [`Given any of these, the task runs Ansible's Python module: ${codes(unsupported)}.`]
      : []),
  ];
}

export function formatModuleList(entries: readonly ModuleEntry[]): string {
  return formatTable([
    ['MODULE', 'SUBJECT', 'SUMMARY'],
    ...entries.map(({ module, subject }) => [shortName(module.name), subject, summaryOf(module)]),
  ]);
}

export function formatModule(entry: ModuleEntry): string {
  const { module } = entry;
  const parameters = Object.entries(module.parameters).map(([name, parameter]) => {
    const [type, fallback, meaning] = parameterCells(parameter);
    const traits = [type, parameter.required ? fallback : fallback && `default ${fallback}`].filter(Boolean);
    return `${name} (${traits.join(', ')})\n      ${meaning}`;
  });
  const returns = Object.entries(module.returns ?? {}).map(([name, meaning]) => `${name}: ${meaning}`);
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [[`${title}:`, ...lines].join('\n  ')] : [];
  return [
    `${module.name}\n  ${summaryOf(module)}`,
    ...section('Parameters', parameters),
    ...section('Notes', remarksOn(entry)),
    ...section('Returns', returns),
  ].join('\n\n');
}

export function moduleFields(entry: ModuleEntry): PlainObject {
  const { module, subject, aliases } = entry;
  const parameters = Object.fromEntries(
    Object.entries(module.parameters).map(([name, parameter]) => [name, { ...parameter }]),
  );
  return {
    name: module.name,
    aliases,
    subject,
    summary: summaryOf(module),
    parameters,
    notes: remarksOn(entry),
    returns: module.returns ?? {},
  };
}
