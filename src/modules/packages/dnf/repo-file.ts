import { linesOf } from '../../../host/text.ts';

type Option = readonly [name: string, value: string];

interface Section {
  readonly id: string;
  /** The comments that stand above it. */
  readonly heading: readonly string[];
  /** Options, and comments between them. */
  readonly entries: (Option | string)[];
}

/** A `.repo` file. `tail` is the comments after its last option. */
export interface RepoFile {
  readonly sections: readonly Section[];
  readonly tail: readonly string[];
}

export function parseRepoFile(text: string): RepoFile {
  const sections: Section[] = [];
  let comments: string[] = [];
  for (const line of linesOf(text.replace(/^\uFEFF/, '')).map((each) => each.trimEnd())) {
    const entries = sections.at(-1)?.entries;
    const last = entries?.at(-1);
    const id = /^\[([^\]]+)\]/.exec(line)?.[1];
    const [, name, value = ''] = /^\s*([^=:]+?)\s*[=:]\s*(.*)$/.exec(line) ?? [];
    if (line === '') continue;
    if (id !== undefined) sections.push({ id, heading: comments.splice(0), entries: [] });
    else if (/^\s*[#;]/.test(line)) comments.push(line);
    else if (/^\s/.test(line) && typeof last === 'object')
      entries?.splice(-1, 1, [last[0], `${last[1]}\n${line.trim()}`]);
    else if (entries && name) entries.push(...comments.splice(0), [name.toLowerCase(), value]);
    // What is no option is for dnf to complain of.
    else comments = [...comments, line];
  }
  return { sections, tail: comments };
}

/** The repository goes last, as in Ansible. Without `options` it is removed. */
export function withRepository(file: RepoFile, id: string, options: readonly Option[] | undefined): RepoFile {
  const heading = file.sections.find((section) => section.id === id)?.heading ?? [];
  const others = file.sections.filter((section) => section.id !== id);
  if (!options) return { sections: others, tail: [...heading, ...file.tail] };
  return { sections: [...others, { id, heading, entries: options.toSorted(byName) }], tail: file.tail };
}

const byName = ([one]: Option, [other]: Option): number => (one < other ? -1 : 1);

export function formatRepoFile({ sections, tail }: RepoFile): string {
  const format = (entry: Option | string): string =>
    typeof entry === 'string' ? entry : `${entry[0]} = ${entry[1].replaceAll('\n', '\n\t')}`;
  const lines = sections.flatMap(({ id, heading, entries }) => [...heading, `[${id}]`, ...entries.map(format), '']);
  return [...lines, ...tail].map((line) => `${line}\n`).join('');
}

/** What the file means, in an order of its own. Ansible's `diff` shows it so. */
export function meaningOf({ sections }: RepoFile): string {
  const describe = ({ id, entries }: Section): string => {
    const options = entries.filter((entry) => typeof entry !== 'string').sort(byName);
    return `[${id}]\n${options.map(([name, value]) => `${name} = ${value}\n`).join('')}\n`;
  };
  return sections
    .toSorted((one, other) => (one.id < other.id ? -1 : 1))
    .map(describe)
    .join('');
}
