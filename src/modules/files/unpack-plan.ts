// Decides what has to be unpacked, and what only lacks an attribute.
import { posix } from 'node:path';
import { globToRegExp } from '../../controller/glob.ts';
import { UserError } from '../../errors.ts';
import type { Observer } from '../../host/contract.ts';
import {
  type Attributes,
  changesHands,
  modeAfterChown,
  planAttributes,
  type Settings,
} from '../../host/files/attributes.ts';
import { resolveMode, SETGID } from '../../host/mode.ts';
import type { TreeEntry } from '../../host/tree.ts';
import { sh } from '../../transport/script.ts';
import type { Change } from '../changes/executors.ts';
import type { ModuleContext } from '../contract.ts';
import { type Contents, observePlace, type Unpacking } from './archive-contents.ts';
import type { Placement, UnpackChange } from './unpack.ts';
import { departuresFromAnsible, overlookedLinks } from './unpack-warnings.ts';

const SET_IDS = 0o6000;

/** An archive's contents, with what follows from them for every member. */
export interface Survey extends Contents {
  readonly isZip: boolean;
  /** The paths that the archive names, and does not only imply. */
  readonly members: ReadonlySet<string>;
  /** Those that tar takes although `exclude` matches their names, as `dir/*` does `dir/`. They get no attributes. */
  readonly passedOver: ReadonlySet<string>;
}

function surveyOf(contents: Contents, { selection }: Unpacking): Survey {
  const isZip = contents.handler === 'ZipArchive';
  const patterns = isZip ? [] : selection.exclude.map((pattern) => globToRegExp(pattern.replace(/\/+$/, '')));
  const isExcluded = (name: string): boolean => patterns.some((pattern) => pattern.test(name));
  const pathsOf = (some: readonly string[]): Set<string> =>
    new Set(some.filter(Boolean).map((name) => posix.join('.', name, '.')));
  const names = contents.names.filter((name) => !isExcluded(name));
  const members = pathsOf(contents.names);
  // An archive whose names start with `./` has `dest` itself as its top directory.
  if (names.some((name) => name.startsWith('./'))) members.add('.');
  return { ...contents, names, members, passedOver: pathsOf(contents.names.filter(isExcluded)), isZip };
}

type Sighting = Omit<Placement, 'settings'>;

/** The mode that a symbolic one starts from: what tar or unzip would leave, or what is there if they would not touch it. */
async function startingMode(
  host: Observer,
  { entry: { name, facts }, state: { facts: found } }: Sighting,
  { attributes, dest }: Unpacking,
  { members, isZip, uid }: Survey,
  isExtracted: boolean,
): Promise<number> {
  const isDirectory = facts.kind === 'directory';
  const isByTar = !isZip && members.has(name);
  const isLeft = isDirectory ? !(isByTar && isExtracted) : isByTar && !isExtracted;
  if (found && isLeft && attributes.mode !== undefined)
    return (await changesHands(host, found, attributes)) ? modeAfterChown(found) : found.mode;
  // Root's tar gives a member exactly its mode, without the setgid bit of its parent.
  if (isDirectory) return facts.mode | (isByTar && uid === 0 ? 0 : (dest.facts?.mode ?? 0) & SETGID);
  // Any chown clears setuid and setgid, but only other owners are to.
  return facts.mode & SET_IDS && (await changesHands(host, facts, attributes)) ? modeAfterChown(facts) : facts.mode;
}

function settingsOf(
  { name, facts }: TreeEntry,
  start: number,
  { attributes, dest }: Unpacking,
  { members, passedOver, uid }: Survey,
): Settings {
  if (passedOver.has(name)) return {};
  if (facts.kind === 'link') return { ...attributes, flags: undefined, mode: undefined };
  const isDirectory = facts.kind === 'directory';
  const { mode } = attributes;
  // As in Ansible, a directory gets the attributes once for being a member, and once for being at the top.
  const turns = isDirectory ? Number(members.has(name)) + Number(!name.includes('/') && !members.has('.')) : 1;
  if (turns === 0) return {};
  if (mode === undefined) return { ...attributes, mode: !isDirectory && facts.mode & SET_IDS ? start : undefined };
  const once = resolveMode(mode, start, isDirectory, dest.umask);
  const wanted = turns === 1 ? once : resolveMode(mode, once, isDirectory, dest.umask);
  // Any chmod by a user outside the inherited group would clear the inherited setgid bit.
  const inherits = uid !== 0 && isDirectory && start & SETGID;
  return { ...attributes, mode: inherits && wanted === start ? undefined : wanted };
}

/** As in Ansible, a file with another time is unpacked again. */
function isInPlace({ entry: { facts: wanted }, state: { facts, path } }: Sighting, { began }: Survey): boolean {
  if (facts && (facts.kind === 'directory') !== (wanted.kind === 'directory')) {
    throw new UserError(`${path} is a ${facts.kind}, but the archive has a ${wanted.kind} there.`);
  }
  if (facts?.kind !== wanted.kind || facts.sha1 !== wanted.sha1 || facts.target !== wanted.target) return false;
  return facts.kind !== 'file' || wanted.mtime >= began || Math.floor(facts.mtime) === Math.floor(wanted.mtime);
}

function isKept({ entry, state: { facts } }: Sighting, keep: Unpacking['keep']): boolean {
  if (!facts || facts.kind === 'directory') return false;
  return keep === 'all' || (keep === 'newer' && facts.mtime > entry.facts.mtime);
}

/**
 * A directory that is there already may be a system's own, so it gets only what the task asks for. All else gets what
 * comes out the same wherever the archive is unpacked: a setgid bit or a default ACL may decide the rest.
 */
function wantedInPlace(
  { entry: { facts }, settings }: Placement,
  { selection }: Unpacking,
  { uid, isZip, destHasAcl }: Survey,
): Attributes {
  if (facts.kind === 'directory') return settings;
  const hasOwnGroup = uid === 0 && !isZip && !selection.options.includes('--no-same-owner');
  const {
    owner = String(facts.uid),
    group = hasOwnGroup ? String(facts.gid) : undefined,
    mode = uid === 0 || isZip || !destHasAcl ? facts.mode : undefined,
  } = settings;
  return { ...settings, owner, group, mode };
}

/** Those that tar would give the archive's time. While it keeps files, it leaves a directory that holds any. */
async function refilledDirectories(
  host: Observer,
  { keep }: Unpacking,
  { isZip, members }: Survey,
  present: readonly Placement[],
): Promise<Placement[]> {
  if (isZip || keep === 'all') return [];
  const directories = present.filter(({ entry }) => entry.facts.kind === 'directory' && members.has(entry.name));
  if (keep === 'none') return directories;
  const listings = await Promise.all(directories.map(({ state }) => host.query(sh`ls -A ${state.absolutePath}`)));
  return directories.filter((_, index) => listings[index]?.stdout.length === 0);
}

/** The changes, and the members that Ansible would list. */
export async function planUnpacking(
  { host, warn }: ModuleContext,
  unpacking: Unpacking,
  contents: Contents,
): Promise<{ changes: Change[]; files: string[] }> {
  const survey = surveyOf(contents, unpacking);
  const { entries, names, members, isZip } = survey;
  const sightings = await Promise.all(
    entries.map(async (entry): Promise<Sighting> => {
      const wanted = { isDirectory: entry.facts.kind === 'directory', sha1: true };
      return {
        entry,
        state: survey.inPlace?.get(entry.name) ?? (await observePlace(host, unpacking, entry.name, wanted)),
      };
    }),
  );
  const isExtracted = sightings.some((each) => isKept(each, unpacking.keep) || !isInPlace(each, survey));
  const all = await Promise.all(
    sightings.map(async (each): Promise<Placement> => {
      const start = await startingMode(host, each, unpacking, survey, isExtracted);
      return { ...each, settings: settingsOf(each.entry, start, unpacking, survey) };
    }),
  );
  const kept = all.filter((placement) => isKept(placement, unpacking.keep));
  const placements = all.filter((placement) => !isKept(placement, unpacking.keep));
  const present = placements.filter((placement) => isInPlace(placement, survey));
  const missing = placements.filter((placement) => !isInPlace(placement, survey));
  // As in Ansible, a file that is newer than a zip file's member is not listed, and is left without the attributes,
  // unless `include` names it.
  const leavesKept = isZip && unpacking.keep === 'newer' && unpacking.selection.include.length === 0;
  const left = new Set(leavesKept ? kept.map(({ entry }) => entry.name) : []);
  const adjustments = await Promise.all([
    ...present.map((each) => planAttributes(host, each.state, wantedInPlace(each, unpacking, survey))),
    ...kept.map(({ entry, state }) =>
      left.has(entry.name) ? undefined : planAttributes(host, state, unpacking.attributes),
    ),
    members.has('.') || names.includes('') ? planAttributes(host, unpacking.dest, unpacking.attributes) : undefined,
  ]);
  const summary = `unpack ${unpacking.name} in ${unpacking.dest.path}`;
  const refilled = missing.length > 0 ? await refilledDirectories(host, unpacking, survey, present) : [];
  const extraction: UnpackChange = { type: 'unpack', kind: 'file', summary, ...unpacking, missing, refilled };
  const changes = [...(missing.length > 0 ? [extraction] : []), ...adjustments.filter((each) => each !== undefined)];
  const departures = await departuresFromAnsible(host, unpacking, survey, placements, changes.length > 0);
  for (const warning of [...departures, ...overlookedLinks(survey, missing)]) warn(warning);
  return { changes, files: names.filter((name) => !left.has(name)) };
}
