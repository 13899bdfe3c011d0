import { posix } from 'node:path';
import { UserError } from '../errors.ts';
import { quote } from '../transport/quote.ts';
import type { Host, PathFacts, PathState } from './contract.ts';
import { newBoundary, Sections } from './sections.ts';
import { expandingWord } from './shell.ts';
import { namedFormat, parseChecksums, parseNamedStats, parseStat, SET_STAT_FORMAT } from './stat-format.ts';
import { SET_STORE } from './undo/record.ts';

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
  /** What could not be listed, and why. */
  readonly complaints: readonly string[];
}

/** Lists a directory in the request that this turn's observations share. What is not a directory has no entries. */
export async function listTree(host: Host, path: string, options: TreeOptions = {}): Promise<Tree> {
  const listing = treeListing(options.literal ? quote(path) : expandingWord(path), options);
  const { stdout, stderr } = await host.query(listing.script);
  return { entries: listing.parse(stdout), complaints: stderr.toString().split('\n').filter(Boolean) };
}

interface Listing {
  readonly script: string;
  parse(stdout: Buffer): TreeEntry[];
}

/** Shell code that lists the directory that a shell word names, and the reader of what it prints. */
export function treeListing(word: string, options: TreeOptions): Listing {
  const [boundary, inner] = [newBoundary(), newBoundary()];
  const depth = options.depth === undefined ? '' : `-maxdepth ${options.depth}`;
  const find = `find ${options.follow ? '-L' : ''} . -mindepth 1 ${depth} -path "$_spared" -prune -o`;
  const end = `printf %s ${boundary}`;
  const describeLinks = `for _p; do [ -L "$_p" ] || continue; printf '%s${inner}' "$_p"; readlink "$_p"; printf %s ${inner}
    [ ! -e "$_p" ] || { readlink -f "$_p"; printf %s ${inner}; stat -L -c "$0" "$_p"; }; printf %s ${inner}${inner}; done`;
  const script = `_p=${word}
[ -d "$_p" ] || exit 0; CDPATH= cd -- "$_p" || exit; ${SET_STAT_FORMAT}; ${SET_STORE}; _spared=./\${_store#"\${PWD%/}"/}
${find} -exec stat -c ${namedFormat(inner)} {} +; ${end}
${options.sha1 ? `${find} -type f -exec sha1sum {} +;` : ''} ${end}
${options.links ? `${find} ${options.follow ? '' : '-type l'} -exec sh -c ${quote(describeLinks)} "$_format" {} +;` : ''} ${end}`;
  return { script, parse: (stdout) => parseEntries(new Sections(stdout, boundary), inner) };
}

function parseEntries(sections: Sections, inner: string): TreeEntry[] {
  if (sections.exhausted) return [];
  const found = parseNamedStats(sections.text(), inner);
  const sums = parseChecksums(sections.text());
  const links = parseLinks(sections.text(), inner);
  const entries = [...found].map(([name, facts]): TreeEntry => {
    const { target, destination } = links.get(name) ?? {};
    return { name: name.slice('./'.length), facts: { ...facts, sha1: sums.get(name), target }, destination };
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
  const complaint = tree.complaints.find((line) => !/loop/i.test(line));
  if (complaint) throw new UserError(`Could not list all of ${path}: ${complaint}`);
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
