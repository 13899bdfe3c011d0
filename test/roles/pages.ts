// Makes each role's page from its argument specs and its defaults.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { packageRoot } from '../../src/package-root.ts';

interface Option {
  type?: string;
  elements?: string;
  required?: boolean;
  default?: unknown;
  choices?: unknown[];
  description?: string | string[];
  options?: Record<string, Option>;
}

export interface EntryPoint extends Pick<Option, 'description' | 'options'> {
  short_description?: string;
}

export function roleNames(): string[] {
  return readdirSync(join(packageRoot, 'roles')).sort();
}

export function pageFile(role: string): string {
  return join(packageRoot, 'docs', 'roles', `${role}.md`);
}

export function entryPoints(role: string): Record<string, EntryPoint> {
  return parse(readFileSync(join(packageRoot, 'roles', role, 'meta', 'argument_specs.yml'), 'utf8')).argument_specs;
}

export function roleDefaults(role: string): Record<string, unknown> {
  const file = join(packageRoot, 'roles', role, 'defaults', 'main.yml');
  return (existsSync(file) && parse(readFileSync(file, 'utf8'))) || {};
}

function code(value: unknown): string {
  return `\`${typeof value === 'string' && value !== '' ? value.trim() : JSON.stringify(value)}\``;
}

function paragraphs(description: Option['description']): string[] {
  return [description ?? []].flat().map((text) => text.trim().replace(/\b[COV]\(([^)]*)\)/g, '`$1`'));
}

function rows(options: Record<string, Option>, defaults: Record<string, unknown>, prefix = ''): string[] {
  return Object.entries(options).flatMap(([name, option]) => {
    const { type = 'str', elements, required, choices } = option;
    const fallback = defaults[name] ?? option.default;
    const cells = [
      code(prefix + name),
      elements ? `${type} of ${elements}` : type,
      required ? 'required' : fallback === undefined ? '' : code(fallback),
      [...paragraphs(option.description), ...(choices ? [`One of ${choices.map(code).join(', ')}.`] : [])].join(' '),
    ];
    const row = `| ${cells.map((cell) => cell.replaceAll('|', '\\|').replace(/\s+/g, ' ')).join(' | ')} |`;
    return [row, ...rows(option.options ?? {}, {}, `${prefix}${name}${type === 'list' ? '[]' : ''}.`)];
  });
}

export function rolePage(role: string): string {
  const sections = Object.entries(entryPoints(role)).flatMap(([name, entry]) => {
    const table = rows(entry.options ?? {}, roleDefaults(role));
    return [
      ...(name === 'main' ? [] : [`## \`tasks_from: ${name}\``]),
      ...paragraphs(entry.short_description?.replace(/\.?$/, '.')),
      ...paragraphs(entry.description),
      ...(table.length > 0
        ? [['| Variable | Type | Default | Meaning |', '|---|---|---|---|', ...table].join('\n')]
        : []),
    ];
  });
  const source = `<!-- Made by \`npm run docs:roles\` from roles/${role}/meta/argument_specs.yml. -->`;
  return `${[source, `# deployctl.cluster.${role}`, ...sections].join('\n\n')}\n`;
}
