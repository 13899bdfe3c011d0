import { posix } from 'node:path';
import { UserError } from '../errors.ts';
import { type Script, ShellLibrary, type Word } from '../transport/script.ts';
import { decodeText } from '../values/bytes.ts';
import type { Observer, PathFacts, PathState } from './contract.ts';
import { newBoundary, Sections } from './sections.ts';
import { expanded, hostLibrary } from './shell.ts';
import { parseChecksums, parseNamedStats, parseStat } from './stat-format.ts';
import { undoLibrary } from './undo/record.ts';

const library = new ShellLibrary('host/tree.sh', [hostLibrary, undoLibrary]);

export interface TreeOptions {
  /** 1 lists the directory's own entries. There is no limit without it. */
  readonly depth?: number;
  /** Also list what is in directories that links lead to. */
  readonly follow?: boolean;
  readonly sha1?: boolean;
  /** Find out what links hold and where they lead, at the price of a few processes for each. */
  readonly links?: boolean;
  readonly literal?: boolean;
}

export interface TreeEntry {
  /** The path below the directory. */
  readonly name: string;
  readonly facts: PathFacts;
  /** Where a link leads, unless it is broken. */
  readonly destination?: { readonly absolutePath: string; readonly facts: PathFacts };
}

export interface Tree {
  /** In byte order, so a directory comes before what it holds. Our own undo copies are left out. */
  readonly entries: readonly TreeEntry[];
  /** The directories below it that could not be listed; `''` is the directory itself. */
  readonly gaps: readonly string[];
  /** What the host's programs said, to be shown to the user. */
  readonly complaints: readonly string[];
}

/** Lists a directory in the request that this turn's observations share. What is not a directory has no entries. */
export async function listTree(host: Observer, path: string, options: TreeOptions = {}): Promise<Tree> {
  const listing = treeListing(options.literal ? path : expanded(path), options);
  const reply = await host.query(listing.script);
  const { entries, gaps } = listing.parse(reply.stdout);
  await refuseGarbledNames(host, path, options, entries);
  return { entries, gaps, complaints: decodeText(reply.stderr).split('\n').filter(Boolean) };
}

/** uutils' `stat` prints a byte that is not UTF-8 as the replacement character, which names another file or none. */
async function refuseGarbledNames(
  host: Observer,
  path: string,
  { literal }: TreeOptions,
  entries: readonly TreeEntry[],
): Promise<void> {
  const check = async ({ name, facts }: TreeEntry): Promise<void> => {
    const found = await host.observe(path, { literal, below: name });
    if (found.facts?.inode === facts.inode) return;
    throw new UserError(`Could not list all of ${path}: the host's stat cannot print the name of ${name}.`, {
      hint: 'Give it a name in UTF-8, or install GNU coreutils.',
    });
  };
  await Promise.all(entries.filter(({ name }) => name.includes('\ufffd')).map(check));
}

interface Listing {
  readonly script: Script;
  parse(stdout: Buffer): Omit<Tree, 'complaints'>;
}

/** The step that lists a directory, and the reader of what it prints. */
export function treeListing(folder: Word, options: TreeOptions): Listing {
  const [end, mark] = [newBoundary(), newBoundary()];
  const wanted = (['follow', 'sha1', 'links'] as const).filter((option) => options[option]).join();
  return {
    script: library.call('dc_list_tree', folder, wanted, options.depth ?? '', end, mark),
    parse(stdout) {
      const sections = new Sections(stdout, end);
      if (sections.exhausted) return { entries: [], gaps: [] };
      const entries = parseEntries(sections, mark);
      return { entries, gaps: sections.text().split(mark).slice(0, -1).map(withoutDot) };
    },
  };
}

function withoutDot(name: string): string {
  return name.slice('./'.length);
}

function parseEntries(sections: Sections, mark: string): TreeEntry[] {
  const found = parseNamedStats(sections.text(), mark);
  const sums = new Map(parseChecksums(sections.text()));
  const links = parseLinks(sections.text(), mark);
  const entries = [...found].map(([name, facts]): TreeEntry => {
    const { target, destination } = links.get(name) ?? {};
    return { name: withoutDot(name), facts: { ...facts, sha1: sums.get(name), target }, destination };
  });
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

type LinkDetails = Pick<TreeEntry, 'destination'> & { readonly target: string };

function parseLinks(output: string, boundary: string): Map<string, LinkDetails> {
  const links = new Map<string, LinkDetails>();
  for (const record of output.split(new RegExp(`(?:${boundary}){2,}`))) {
    const [name = '', target = '', resolved = '', stat] = record.split(boundary);
    const destination = stat ? { absolutePath: resolved.slice(0, -1), facts: parseStat(stat) } : undefined;
    links.set(name, { target: target.slice(0, -1), destination });
  }
  return links;
}

/** For callers that must not mistake an entry that they cannot see for one that is not there. */
export function requireWhole(tree: Tree, path: string): readonly TreeEntry[] {
  if (tree.gaps.length > 0) throw new UserError(`Could not list all of ${path}: ${tree.complaints[0]}`);
  return tree.entries;
}

/** The entries of the directory `root` as observations, each link followed by where it leads if that was asked for. */
export function statesOf(root: PathState, entries: readonly TreeEntry[]): PathState[] {
  const { umask } = root;
  return entries.flatMap(({ name, facts, destination }) => [
    { path: posix.join(root.path, name), absolutePath: `${root.absolutePath}/${name}`, umask, facts },
    ...(destination ? [{ path: destination.absolutePath, umask, ...destination }] : []),
  ]);
}
