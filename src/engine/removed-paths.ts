import { posix } from 'node:path';
import { splitWords } from '../formats/words.ts';

const REMOVING = /^(?:\/usr)?(?:\/bin\/)?(rm|mv|unlink)$/;

/** The simple commands of a line. One that is not simple enough to be read names nothing. */
export function commandsOf(line: string): string[][] {
  if (!/\b(rm|mv|unlink)\b/.test(line)) return [];
  return line.split(/[;&|\n]+/).flatMap((command) => {
    try {
      return [splitWords(command, { comments: true })];
    } catch {
      return [];
    }
  });
}

/** The paths that commands plainly remove or move away. `folder/*` counts as the folder. */
export function removedPaths(commands: readonly (readonly string[])[], chdir = ''): string[] {
  let folder = chdir;
  const absolute = (path: string): string => (path.startsWith('/') || !folder ? path : posix.join(folder, path));
  return commands.flatMap(([program = '', ...words]) => {
    if (program === 'cd') folder = absolute(words[0] ?? '');
    const name = REMOVING.exec(program)?.[1];
    if (!name) return [];
    const operands = words.filter((word) => !/^(-|\d*>)/.test(word));
    const namesTargetFirst = words.includes('-t');
    const sources = name !== 'mv' ? operands : namesTargetFirst ? operands.slice(1) : operands.slice(0, -1);
    return sources
      .map((path) => posix.normalize(absolute(path)).replace(/\/\*?$/, ''))
      .filter((path) => path.startsWith('/'));
  });
}
