// Reads the case files of test/recorded/<area>/. README.md in this folder describes them.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const casesFolder = fileURLToPath(new URL('.', import.meta.url));

export interface CaseFile {
  path: string;
  text: string;
  executable?: boolean;
}

export interface Case {
  name: string;
  files: CaseFile[];
  /** The extra flags of each run. */
  runs: string[][];
  /** For a group of expressions: the name that each line of the `values` file is recorded under. */
  expressions?: string[];
}

export interface Area {
  name: string;
  classic: boolean;
  cases: Case[];
  expectedFile: string;
}

export function readAreas(): Area[] {
  const folders = readdirSync(casesFolder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return folders.map(({ name }) => {
    const read = (file: string) => {
      const path = join(casesFolder, name, file);
      return existsSync(path) ? readFileSync(path, 'utf8') : '';
    };
    const groups = sections(read('expressions.txt'), /^=== (.*)/);
    const cases = [
      ...groups.map((group) => expressionCase(group, read('expression-vars.yml'))),
      ...sections(read('playbooks.txt'), /^=== (.*)/).map(playbookCase),
    ];
    return { name, classic: name.startsWith('classic'), cases, expectedFile: join(casesFolder, name, 'expected.json') };
  });
}

/** Such a case runs Python content, so deployctl needs an installed Ansible to play it. */
export function needsAnsible({ name }: Case): boolean {
  return name.startsWith('python');
}

interface Section {
  title: string;
  lines: string[];
}

function sections(text: string, heading: RegExp): Section[] {
  const found: Section[] = [];
  for (const line of text.split('\n')) {
    const title = heading.exec(line)?.[1];
    if (title === undefined) found.at(-1)?.lines.push(line);
    else found.push({ title: title.trim(), lines: [] });
  }
  return found;
}

function playbookCase({ title, lines }: Section): Case {
  const fileHeading = /^-- (.+) --$/;
  const flagLines = lines
    .slice(
      0,
      lines.findIndex((line) => fileHeading.test(line)),
    )
    .filter((line) => line[0] === '$');
  const runs = flagLines.map((line) => line.slice(1).match(/\S+/g) ?? []);
  const files = sections(lines.join('\n'), fileHeading).map((file) => {
    const [path, form] = file.title.split(' ');
    const ending = form === 'crlf' ? '\r\n' : '\n';
    const kept = file.lines.slice(0, file.lines.findLastIndex(Boolean) + 1);
    return { path, text: kept.map((line) => line + ending).join(''), executable: form === 'executable' };
  });
  return { name: title, files, runs: runs.length > 0 ? runs : [[]] };
}

/** A playbook that evaluates each expression in a task of its own, then writes all the values down as JSON. */
function expressionCase({ title, lines }: Section, variables: string): Case {
  const expressions = lines.filter((line) => line.trim());
  const tasks: object[] = [];
  let content = '';
  for (const [index, line] of expressions.entries()) {
    const fact = `r${index}`;
    const template = line.startsWith('T ') ? JSON.parse(line.slice(2)) : `{{ ${line} }}`;
    tasks.push({ set_fact: { [fact]: template }, ignore_errors: true });
    content += `{{ (${fact} | to_json) if ${fact} is defined else 'ERROR' }}\n`;
  }
  tasks.push({ copy: { content, dest: '{{ out }}/values', mode: '0644' } });
  const play = { hosts: 'a', gather_facts: false, vars_files: ['vars.yml'], tasks };
  const files = [
    { path: 'site.yml', text: JSON.stringify([play], null, 1) },
    { path: 'vars.yml', text: variables },
  ];
  return { name: title, files, runs: [[]], expressions: expressions.map((line) => `${title}: ${line}`) };
}
