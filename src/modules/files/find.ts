import pLimit from 'p-limit';
import { evaluateSuspending } from '../../controller/suspension.ts';
import { UserError } from '../../errors.ts';
import type { Observer, PathFacts } from '../../host/contract.ts';
import { listTree } from '../../host/tree.ts';
import { sh } from '../../transport/script.ts';
import { type Arguments, defineModule, ModuleFailure, type Parameters } from '../contract.ts';
import { contentTest, entryTest, filterParameters, Unsearchable } from './find-filters.ts';
import { checksumOnHost } from './inspect.ts';
import { checksumAlgorithm, statResult } from './stat-result.ts';

/** How many files `contains` reads in one request. */
const FILES_AT_ONCE = 50;

const parameters = {
  paths: { type: 'list', elements: 'path', required: true, aliases: ['name', 'path'], description: 'The directories.' },
  recurse: { type: 'bool', default: false, description: 'Search the directories below them too.' },
  depth: { type: 'int', description: 'With `recurse`, how many levels to search.' },
  follow: { type: 'bool', default: false, description: 'Search the directories that links lead to.' },
  limit: { type: 'int', description: 'Stop at this many matches, shallowest first.' },
  get_checksum: { type: 'bool', default: false, description: "Return each file's checksum." },
  checksum_algorithm: checksumAlgorithm,
  ...filterParameters,
} as const satisfies Parameters;

type FindArguments = Arguments<typeof parameters>;

interface Match {
  readonly path: string;
  readonly facts: PathFacts;
}

interface Search {
  readonly root: string;
  readonly matches: readonly Match[];
  readonly examined: number;
  readonly skipped: readonly (readonly [path: string, reason: string])[];
}

async function search(host: Observer, folder: string, args: FindArguments): Promise<Search> {
  const passes = entryTest(args);
  const [{ path: root }, { facts }, { entries, gaps, complaints }, clock] = await Promise.all([
    host.observe(folder),
    host.observe(folder, { follow: true }),
    // Ansible examines one level more than it searches.
    listTree(host, folder, {
      depth: args.recurse ? (args.depth ? args.depth + 1 : undefined) : 1,
      follow: args.follow,
    }),
    args.age === undefined ? undefined : host.query(sh`date +%s`),
  ]);
  if (facts?.kind !== 'directory')
    return { root, matches: [], examined: 0, skipped: [[root, `'${root}' is not a directory`]] };
  const now = Number(clock?.stdout.toString() ?? 0);
  const inside = (name: string): string => `${root.replace(/\/$/, '')}/${name}`;
  const depthOf = ({ name }: { name: string }): number => name.split('/').length;
  const passing = await evaluateSuspending(
    () => entries.filter((entry) => depthOf(entry) <= (args.depth || Number.POSITIVE_INFINITY) && passes(entry, now)),
    {
      signal: host.signal,
    },
  );
  const matches = passing
    .sort((a, b) => depthOf(a) - depthOf(b))
    .map((entry) => ({ path: inside(entry.name), facts: entry.facts }));
  const skipped = gaps
    .map((name) => (name === '' ? root : inside(name)))
    .map(
      (path) =>
        [path, `'${path}' cannot be listed: ${complaints[0]?.replace(/^.*: /, '') ?? 'Permission denied'}`] as const,
    );
  return { root, matches, examined: entries.length, skipped };
}

/** A file that cannot be searched is reported under the directory that the task names, and the search goes on. */
async function withContent(host: Observer, found: Search, args: FindArguments): Promise<Search> {
  const passes = contentTest(args);
  if (!passes) return found;
  const verdicts = await pLimit(FILES_AT_ONCE).map(found.matches, async ({ path }) => {
    const read = host.observe(path, { literal: true, content: true });
    try {
      const { facts } = await read.catch((error: unknown) => {
        throw error instanceof UserError && error.message.startsWith('Could not read')
          ? new Unsearchable(error.message)
          : error;
      });
      const content = facts?.content;
      return content !== undefined && (await evaluateSuspending(() => passes(content, path), { signal: host.signal }));
    } catch (error) {
      if (error instanceof Unsearchable) return error;
      throw error;
    }
  });
  const problem = verdicts.find((verdict) => verdict instanceof Unsearchable);
  const skipped = problem ? [...found.skipped, [found.root, problem.message] as const] : found.skipped;
  return { ...found, skipped, matches: found.matches.filter((_, index) => verdicts[index] === true) };
}

async function checksumOf(host: Observer, { path, facts }: Match, algorithm: string): Promise<string | undefined> {
  if (facts.kind !== 'file') return undefined;
  if (algorithm === 'sha1') return (await host.observe(path, { literal: true, sha1: true })).facts?.sha1;
  return checksumOnHost(host, path, algorithm);
}

export default defineModule({
  name: 'ansible.builtin.find',
  summary: 'Lists the files that pass all the given filters.',
  notes: ['Matches come shallowest first, then by name.'],
  parameters,
  returns: {
    files: 'The matches, each as `stat` describes it.',
    matched: 'How many there are.',
    examined: 'How many entries were looked at.',
    skipped_paths: 'What could not be searched, and why.',
  },
  plansTogether: true,
  async plan(args, { host, warn }) {
    const { limit = Number.POSITIVE_INFINITY } = args;
    if (limit <= 0) throw new ModuleFailure(`limit cannot be ${limit} (use None for unlimited)`);
    const searches = await Promise.all(
      args.paths.map(async (folder) => withContent(host, await search(host, folder, args), args)),
    );
    const matches = searches.flatMap((each) => each.matches).slice(0, limit);
    const files = await Promise.all(
      matches.map(async (match) => ({
        pw_name: '',
        gr_name: '',
        ...statResult(match.path, match.facts),
        checksum: args.get_checksum ? await checksumOf(host, match, args.checksum_algorithm) : undefined,
      })),
    );
    const skipped = searches.flatMap((each) => each.skipped);
    for (const [path, reason] of skipped) warn(`Skipped '${path}' path due to this access issue: ${reason}`);
    const ending = matches.length === limit ? 'Limit of matches reached' : 'All paths examined';
    return {
      result: {
        files,
        matched: files.length,
        examined: searches.reduce((sum, each) => sum + each.examined, 0),
        msg: skipped.length > 0 ? 'Not all paths examined, check warnings for details' : ending,
        skipped_paths: Object.fromEntries(skipped),
      },
    };
  },
});
