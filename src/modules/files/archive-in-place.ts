// An archive that has been unpacked before is recognised without unpacking it again.
import { posix } from 'node:path';
import type { Observer, PathFacts } from '../../host/contract.ts';
import { newBoundary } from '../../host/sections.ts';
import type { TreeEntry } from '../../host/tree.ts';
import { inOrder, sh } from '../../transport/script.ts';
import { archiveInput, archiveLibrary, enteringSteps, handlerOf, tarWords } from './archive.ts';
import {
  type Contents,
  circumstancesStep,
  observePlace,
  parseCircumstances,
  type Unpacking,
} from './archive-contents.ts';
import { type ListedMember, parseComparison } from './tar-output.ts';

const SPECIAL_BITS = 0o7000;
/** The options that mean the same to a comparison as to unpacking, or whose effect is worked out here. */
const FLAG = /^--((no-)?(wildcards(-match-slash)?|anchored)|no-same-owner|show-(stored|transformed)-names)$/;
const WITH_VALUE = /^--(strip|strip-components|transform|xform|exclude)(=|$)/;

function areUnderstood(options: readonly string[]): boolean {
  const takesNext = (option = ''): boolean => WITH_VALUE.test(option) && !option.includes('=');
  return options.every(
    (option, index) => FLAG.test(option) || WITH_VALUE.test(option) || takesNext(options[index - 1]),
  );
}

/** What unpacking would leave, by its path below `dest`. A directory that the archive only implies has no member. */
function membersByPath(listed: readonly ListedMember[]): Map<string, ListedMember | undefined> | undefined {
  const members = new Map<string, ListedMember | undefined>();
  for (const member of listed.filter(({ name }) => name !== '')) {
    const path = posix.join('.', member.name, '.').replace(/\/$/, '');
    const meant = member.kind === 'hard' ? members.get(posix.join('.', member.target ?? '')) : member;
    if (!meant || Number.isNaN(meant.mtime) || /^\/|(^|\/)\.\.(\/|$)/.test(member.name)) return undefined;
    for (let parent = posix.dirname(path); parent !== '.'; parent = posix.dirname(parent)) {
      if ((members.get(parent)?.kind ?? 'directory') !== 'directory') return undefined;
      members.set(parent, members.get(parent));
    }
    if (path !== '.') members.set(path, meant);
  }
  return members;
}

/** Works out what unpacking would give each member, from the listing and from what is in the member's place. */
class Foresight {
  /** The ids that the archive's names stand for on the host, as the files show that have them. */
  private readonly ids = new Map<string, number>();

  constructor(
    private readonly unpacking: Unpacking,
    private readonly uid: number,
  ) {}

  learnFrom({ kind, owner, group, differences }: ListedMember, found: PathFacts): void {
    if (kind === 'file' && !differences.has('Uid')) this.ids.set(`user ${owner}`, found.uid);
    if (kind === 'file' && !differences.has('Gid')) this.ids.set(`group ${group}`, found.gid);
  }

  /** Nothing, where only unpacking can tell. */
  factsOf(member: ListedMember | undefined, found: PathFacts): PathFacts | undefined {
    const { attributes, dest, selection } = this.unpacking;
    if (found.kind !== (member?.kind ?? 'directory')) return undefined;
    if (!member) return { ...found, mode: 0o777 & ~dest.umask };
    const isRoot = this.uid === 0;
    const hasSpecialBits = (member.mode & SPECIAL_BITS) !== 0;
    if (hasSpecialBits && (!isRoot || (attributes.owner ?? attributes.group) !== undefined)) return undefined;
    const mode = isRoot || found.kind === 'link' ? member.mode : member.mode & ~dest.umask;
    const facts = { ...found, mode, mtime: member.mtime };
    if (!isRoot || selection.options.includes('--no-same-owner')) return { ...facts, uid: this.uid };
    const hasOwner = attributes.owner !== undefined || this.hasAccount('user', member, found);
    const hasGroup = attributes.group !== undefined || this.hasAccount('group', member, found);
    return found.kind === 'directory' || (hasOwner && hasGroup) ? facts : undefined;
  }

  private hasAccount(kind: 'user' | 'group', member: ListedMember, found: PathFacts): boolean {
    const [listed, name, id, difference] =
      kind === 'user' ? [member.owner, found.owner, found.uid, 'Uid'] : [member.group, found.group, found.gid, 'Gid'];
    if (member.kind === 'file') return !member.differences.has(difference);
    return listed === name || listed === String(id) || this.ids.get(`${kind} ${listed}`) === id;
  }
}

/**
 * What `readContents` would tell, if every member's content is in its place. GNU's tar finds that out byte by byte while
 * it reads the archive. On any doubt the answer is nothing.
 */
export async function contentsIfInPlace(host: Observer, unpacking: Unpacking): Promise<Contents | undefined> {
  const { archive, selection, dest } = unpacking;
  if (!areUnderstood(selection.options)) return undefined;
  const end = newBoundary();
  const script = inOrder([
    ...enteringSteps(archive),
    circumstancesStep(unpacking, end),
    sh`cat ../magic; printf %s ${end}`,
    archiveLibrary.call('dc_compare_archive', dest.absolutePath, tarWords(archive, selection)),
  ]);
  const options = { stdin: archiveInput(archive), environment: { LC_ALL: 'C' } };
  const { stdout } = await host.with({ onOutput: undefined }).probe(script, options);
  const [printed = '', magic = '', comparison = ''] = stdout.split(end);
  const listed = parseComparison(comparison);
  const members = listed && membersByPath(listed);
  if (!members?.size || !listed) return undefined;

  const circumstances = parseCircumstances(printed);
  // A default ACL may decide the mode that unpacking gives.
  if (circumstances.destHasAcl && typeof unpacking.attributes.mode !== 'number') return undefined;
  const places = await Promise.all(
    [...members].map(async ([name, member]) => {
      const isDirectory = (member?.kind ?? 'directory') === 'directory';
      return { name, member, state: await observePlace(host, unpacking, name, { isDirectory, sha1: false }) };
    }),
  );
  const foresight = new Foresight(unpacking, circumstances.uid);
  for (const { member, state } of places) if (member && state.facts) foresight.learnFrom(member, state.facts);
  const entries: TreeEntry[] = [];
  for (const { name, member, state } of places) {
    const facts = state.facts && foresight.factsOf(member, state.facts);
    if (!facts) return undefined;
    entries.push({ name, facts });
  }
  return {
    ...circumstances,
    handler: handlerOf(magic),
    names: listed.map(({ name }) => name),
    entries: entries.sort((a, b) => (a.name < b.name ? -1 : 1)),
    inPlace: new Map(places.map(({ name, state }) => [name, state])),
  };
}
