import { dirname, join } from 'node:path';
import { evaluateSuspending } from '../controller/suspension.ts';
import { flatMapInOrder } from '../engine/promises.ts';
import type { Run } from '../engine/run.ts';
import type { Contributions, Play, Task } from '../playbook/model.ts';
import { searchPathOf } from '../playbook/precedence.ts';
import { SearchPath } from '../template/search-path.ts';
import type { Data } from '../values/data.ts';
import type { Definitions } from './definitions.ts';
import { hasClue, isGuess, loopVariable, matchingFiles, spellings, writtenItems } from './targets.ts';

/** A task, with what is known of its surroundings before a run. */
export interface Site {
  readonly run: Run;
  readonly play: Play;
  readonly task: Task;
  readonly contributions: Contributions;
  readonly definitions: Definitions;
}

export function searchPathAt({ inherited }: Pick<Task, 'inherited'>, play: Play): SearchPath {
  return new SearchPath(searchPathOf(inherited, play.folder));
}

/**
 * The names that one of a task's arguments may render as. Variables that `set_fact` or an inventory could change are
 * filled in only if `trustsVariables`.
 */
export function namesAt({ task, play, definitions }: Site, data: Data | undefined, trustsVariables: boolean): string[] {
  const { loop, inherited } = task;
  const fixed = new Map<string, Data[]>([
    ['playbook_dir', [play.folder]],
    ['role_path', inherited.role ? [inherited.role.path] : []],
  ]);
  if (loop) fixed.set(loopVariable(loop), writtenItems(loop));
  return spellings(data, (name) => fixed.get(name) ?? (trustsVariables ? definitions(name) : []));
}

/** The files that a guessed name may stand for: in a role any that fit in its `folder`, elsewhere only with a clue. */
export function guessFiles({ task: { inherited }, play }: Site, folder: string, name: string): string[] {
  const own = inherited.files.slice(-1).map(dirname);
  const inRole = inherited.role ? matchingFiles(name, [join(inherited.role.path, folder)], true) : [];
  const nearby = [...own, play.folder].flatMap((base) => [join(base, folder), base]);
  return inRole.length > 0 || !hasClue(name) ? inRole : matchingFiles(name, nearby, false);
}

/** The existing files that an argument may name. */
export async function filesAt(site: Site, folder: string, data: Data | undefined, guesses = true): Promise<string[]> {
  const searchPath = searchPathAt(site.task, site.play);
  const find = async (name: string): Promise<string[]> =>
    isGuess(name)
      ? guesses
        ? guessFiles(site, folder, name)
        : []
      : [(await evaluateSuspending(() => searchPath.find(folder, name))) ?? []].flat();
  return [...new Set(await flatMapInOrder([...namesAt(site, data, true), ...namesAt(site, data, false)], find))];
}
