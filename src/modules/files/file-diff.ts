// The `diff` that `file` returns. ansible-core 2.20 does so only under `--diff`.
import { posix } from 'node:path';
import type { PathFacts, PathState } from '../../host/contract.ts';
import type { FileChange } from '../../host/files/changes.ts';
import type { Tree } from '../../host/tree.ts';
import { Exact, type PlainObject } from '../../values/plain.ts';
import type { ModuleContext } from '../contract.ts';
import { stateOf } from './file-parameters.ts';
import { adjustedSides, lackingSides, type Sides } from './registered-diff.ts';

function isReturned({ diffMode, templates }: ModuleContext): boolean {
  return diffMode || templates.classic;
}

async function sidesOf(context: ModuleContext, change: FileChange, wanted?: string): Promise<Sides | undefined> {
  const { facts } = change.expects;
  const becoming = (state: string | undefined, more?: Sides): Sides => ({
    before: { state: stateOf(facts), ...more?.before },
    after: { state, ...more?.after },
  });
  switch (change.type) {
    case 'attributes':
      return adjustedSides(context, change);
    case 'times':
      return {
        before: Object.fromEntries(
          change.times.map(({ field }) => [field, new Exact(facts?.[field] ?? Date.now() / 1000)]),
        ),
        after: Object.fromEntries(
          change.times.map(({ field, at }) => [field, new Exact(at?.seconds ?? Date.now() / 1000)]),
        ),
      };
    case 'link':
      if (facts?.kind === 'link') {
        const targets = { before: { src: facts.target }, after: { src: change.target } };
        return change.hard ? becoming('hard', targets) : targets;
      }
      if (change.hard && stateOf(facts) === 'hard') return undefined;
      return becoming(change.hard ? 'hard' : 'link');
    case 'remove':
      return becoming('absent');
    default: {
      const kind = change.type === 'write' ? 'file' : 'directory';
      return becoming(
        wanted,
        context.checkMode ? undefined : await lackingSides(context, change.expects, change.attributes ?? {}, kind),
      );
    }
  }
}

/** `wanted` is the task's `state`, for a path that is made, or that was `found` and is touched. */
export async function fileDiff(
  context: ModuleContext,
  path: string,
  changes: readonly FileChange[],
  wanted?: string,
  found?: PathFacts,
): Promise<Sides | undefined> {
  if (!isReturned(context)) return undefined;
  // In check mode, Ansible stops at a path that it would have to make.
  const [first] = changes;
  const stops =
    context.checkMode &&
    first &&
    (!first.expects.facts || (first.type === 'link' && first.expects.facts.kind !== 'link'));
  const all = await Promise.all((stops ? [first] : changes).map((change) => sidesOf(context, change, wanted)));
  if (found && (wanted === 'touch' || (wanted === 'file' && stateOf(found) === 'hard')))
    all.push({ before: { state: stateOf(found) }, after: { state: wanted } });
  const side = (name: keyof Sides): PlainObject => Object.assign({ path }, ...all.map((sides) => sides?.[name]));
  return { before: side('before'), after: side('after') };
}

export function removalDiff(
  context: ModuleContext,
  { path, facts }: PathState,
  tree: Tree | undefined,
): Sides | undefined {
  if (!facts || !isReturned(context)) return undefined;
  const below = (directories: boolean): string[] | undefined =>
    tree?.entries
      .filter((entry) => ((entry.destination ?? entry).facts.kind === 'directory') === directories)
      .map(({ name }) => posix.join(path, name));
  const content = facts.kind === 'directory' && tree ? { directories: below(true), files: below(false) } : undefined;
  return { before: { path, state: stateOf(facts), path_content: content }, after: { path, state: 'absent' } };
}
