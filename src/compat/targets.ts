import { isAbsolute, join, normalize } from 'node:path';
import { statPathSync, visibleEntriesSync } from '../controller/blocking.ts';
import { globToRegExp } from '../controller/glob.ts';
import type { Loop } from '../playbook/model.ts';
import { type Data, dig, TemplateText, writtenText } from '../values/data.ts';
import type { Definitions } from './definitions.ts';

/** Stands in a name for a part that only a run can tell. No path holds it. */
const ANYTHING = '\0';
/** Past these, a part of a name counts as unknown. */
const MAX_SPELLINGS = 200;
const MAX_VARIABLE_DEPTH = 5;
const MAX_FOLDER_DEPTH = 6;

const TAG = /(\{\{.*?\}\}|\{%.*%\})/s;
const PLAIN_VARIABLE = /^\{\{\s*(\w+(?:\.\w+)*)\s*\}\}$/;

export function isGuess(name: string): boolean {
  return name.includes(ANYTHING);
}

/** Whether a name has a written part, besides its extension, to look for files by. */
export function hasClue(name: string): boolean {
  return /\w/.test(name.replace(/\.\w+$/, ''));
}

/** The names that `data` may render as. Plain variables are filled in from `values`; nothing is evaluated. */
export function spellings(data: Data | undefined, values: Definitions, depth = 0): string[] {
  if (typeof data === 'string' || typeof data === 'bigint') return [String(data)];
  if (!(data instanceof TemplateText) || depth > MAX_VARIABLE_DEPTH) return [ANYTHING];
  let names = [''];
  for (const part of data.source.trim().split(TAG)) {
    const [variable, ...keys] = PLAIN_VARIABLE.exec(part)?.[1]?.split('.') ?? [];
    const known = variable
      ? values(variable).flatMap((value) => spellings(dig(value, ...keys), values, depth + 1))
      : [];
    const isKnown = known.length > 0 && known.length * names.length <= MAX_SPELLINGS;
    const endings = isKnown ? known : [TAG.test(part) ? ANYTHING : part];
    names = [...new Set(names.flatMap((name) => endings.map((ending) => name + ending)))];
  }
  return names;
}

export function loopVariable({ control }: Loop): string {
  return writtenText(control.get('loop_var')) ?? 'item';
}

/** The items of a loop, where they are written out in the task. */
export function writtenItems({ lookup = 'list', items: { data } }: Loop): Data[] {
  const kind = lookup.replace(/^ansible\.builtin\./, '');
  if (!Array.isArray(data) || !['list', 'items', 'first_found'].includes(kind)) return [];
  if (kind !== 'first_found') return kind === 'items' ? data.flat() : data;
  return data.flatMap((entry) => {
    const [files = entry, folders = ''] = ['files', 'paths'].map((key) => dig(entry, key));
    return [files]
      .flat()
      .flatMap((file) =>
        [folders]
          .flat()
          .map((folder) => new TemplateText(join(writtenText(folder) ?? '', writtenText(file) ?? '{{}}'))),
      );
  });
}

function pathsUnder(folder: string, depth: number): string[] {
  if (depth === 0 || !statPathSync(folder)?.isDirectory()) return [];
  return visibleEntriesSync(folder).flatMap((name) => [
    join(folder, name),
    ...pathsUnder(join(folder, name), depth - 1),
  ]);
}

/** The paths that a guessed name may stand for. In a role's folders, an unknown part may span subfolders. */
export function matchingPaths(name: string, folders: readonly string[], spansFolders: boolean): string[] {
  const patterns = isAbsolute(name) ? [normalize(name)] : folders.map((folder) => join(folder, name));
  const found = patterns.flatMap((pattern) => {
    const start = pattern.slice(0, pattern.lastIndexOf('/', pattern.indexOf(ANYTHING)));
    const wanted = globToRegExp(pattern.replace(/[*?[]/g, '[$&]').replaceAll(ANYTHING, '*'));
    const depth =
      spansFolders && !isAbsolute(name) ? MAX_FOLDER_DEPTH : pattern.slice(start.length + 1).split('/').length;
    return pathsUnder(start, depth).filter((path) => wanted.test(path));
  });
  return [...new Set(found)];
}

export function matchingFiles(name: string, folders: readonly string[], spansFolders: boolean): string[] {
  return matchingPaths(name, folders, spansFolders).filter((path) => statPathSync(path)?.isFile());
}
