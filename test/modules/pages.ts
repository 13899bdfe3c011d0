// Makes the reference pages from the modules' own declarations.
import { join } from 'node:path';
import { shortName } from '../../src/modules/registry.ts';
import { packageRoot } from '../../src/package-root.ts';
import { type ModuleEntry, moduleEntries, parameterCells, remarksOn, summaryOf } from '../../src/report/module-docs.ts';

export const pagesFolder: string = join(packageRoot, 'docs', 'modules');

function table(heading: string[], rows: string[][]): string[] {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length > 0 ? [[line(heading), `|${'---|'.repeat(heading.length)}`, ...rows.map(line)].join('\n')] : [];
}

function section(entry: ModuleEntry): string[] {
  const { name, parameters, returns = {} } = entry.module;
  const remarks = remarksOn(entry).map((remark) => `- ${remark}`);
  return [
    `## ${shortName(name)}`,
    `\`${name}\`. ${summaryOf(entry.module)}`,
    ...table(
      ['Parameter', 'Type', 'Default', 'Meaning'],
      Object.entries(parameters).map(([key, parameter]) => [`\`${key}\``, ...parameterCells(parameter)]),
    ),
    ...(remarks.length > 0 ? [remarks.join('\n')] : []),
    ...table(
      ['Returns', 'Meaning'],
      Object.entries(returns).map(([key, meaning]) => [`\`${key}\``, meaning]),
    ),
  ];
}

function indexPage(entries: ModuleEntry[]): string {
  const rows = entries.map(({ module, subject }) => [
    `[${shortName(module.name)}](${subject}.md#${shortName(module.name)})`,
    subject,
    summaryOf(module),
  ]);
  return `${[
    '<!-- Made by `npm run docs:modules` from src/modules/. -->',
    '# Modules',
    'These are built in. `deployctl doc MODULE` prints the same reference. [Any other module](../collections.md) runs as the program it is.',
    ...table(['Module', 'Subject', 'What it does'], rows),
  ].join('\n\n')}\n`;
}

/** The text of each page, by its file's name. */
export async function modulePages(): Promise<Record<string, string>> {
  const entries = await moduleEntries();
  const page = (subject: string) => {
    const own = entries.filter((entry) => entry.subject === subject);
    const links = own.map(({ module }) => `[${shortName(module.name)}](#${shortName(module.name)})`);
    const source = `<!-- Made by \`npm run docs:modules\` from src/modules/${subject}/. -->`;
    return `${[source, `# Modules: ${subject}`, links.join(', '), ...own.flatMap(section)].join('\n\n')}\n`;
  };
  const subjects = [...new Set(entries.map(({ subject }) => subject))];
  return {
    'README.md': indexPage(entries),
    ...Object.fromEntries(subjects.map((subject) => [`${subject}.md`, page(subject)])),
  };
}
