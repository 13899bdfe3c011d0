import { posix } from 'node:path';
import { UserError } from '../../errors.ts';
import { inOrder, performChange } from '../../host/changes/apply.ts';
import { type Attributes, groupedSteps, planAttributes, type Settings } from '../../host/changes/attributes.ts';
import type { Change, Host, PathState } from '../../host/contract.ts';
import { resolveMode } from '../../host/mode.ts';
import { newBoundary, Sections } from '../../host/sections.ts';
import { exportLines, HostError, PLAIN_MESSAGES, SYSTEM_PATH, textOutput } from '../../host/shell.ts';
import { type TreeEntry, treeListing } from '../../host/tree.ts';
import { pathRecord, recordingScript, snapshotOf, type UndoRecord } from '../../host/undo/record.ts';
import { quote, sh } from '../../transport/quote.ts';
import { type Archive, handlerOf, type Lender, type Selection, stagingScript } from './archive.ts';

export interface Unpacking {
  readonly lend: Lender;
  /** For messages. */
  readonly name: string;
  readonly dest: PathState;
  readonly selection: Selection;
  readonly attributes: Attributes;
  /** Which of the files that are there already stay as they are. */
  readonly keep: 'none' | 'newer' | 'all';
}

export interface Contents {
  readonly handler: string;
  /** As the archive has them. */
  readonly names: readonly string[];
  readonly entries: readonly TreeEntry[];
}

/** Not /tmp, which is often kept in memory. */
const SCRATCH = 'mktemp -d "${TMPDIR:-/var/tmp}/deployctl.XXXXXX" 2>/dev/null || mktemp -d';

function inputOf(archive: Archive): Exclude<Archive, string> | undefined {
  return typeof archive === 'string' ? undefined : archive;
}

/** Learns what the archive holds by unpacking it in a scratch directory, which works with any tar and any options. */
export async function readContents(host: Host, { lend, name, selection }: Unpacking): Promise<Contents> {
  const { connection, become, environment, signal } = host.access;
  const boundary = newBoundary();
  const listing = treeListing('.', { sha1: true, links: true });
  const scriptFor = (
    archive: Archive,
  ): string => `${[...exportLines(environment), SYSTEM_PATH, PLAIN_MESSAGES].join('\n')}
${stagingScript(archive, selection, SCRATCH)}
printf '%s${boundary}' "$_magic"; cat ../names; printf %s ${boundary}; (${listing.script}); printf %s ${boundary}`;
  const reply = await lend((archive) =>
    connection.request({ script: scriptFor(archive), stdin: inputOf(archive), signal }, become),
  );
  if (reply.status !== 0) throw new HostError(`unpack ${name}`, { ...textOutput(reply), stdout: '' });
  const sections = new Sections(reply.stdout, boundary);
  const handler = handlerOf(sections.text());
  const listed = sections.text().split('\n').filter(Boolean);
  const entries = listing.parse(sections.bytes());
  const names =
    listed.length > 0 ? listed : entries.map((each) => each.name + (each.facts.kind === 'directory' ? '/' : ''));
  return { handler, names, entries };
}

interface Placement {
  readonly entry: TreeEntry;
  readonly state: PathState;
  readonly settings: Settings;
}

function settingsOf(
  { name, facts }: TreeEntry,
  { attributes, dest }: Unpacking,
  members: ReadonlySet<string>,
): Settings {
  // As in Ansible, a directory that the archive only implies gets the attributes only at the top.
  if (facts.kind === 'directory' && name.includes('/') && !members.has(name)) return {};
  const { mode } = attributes;
  const applies = mode !== undefined && facts.kind !== 'link';
  return {
    ...attributes,
    mode: applies ? resolveMode(mode, facts.mode, facts.kind === 'directory', dest.umask) : undefined,
  };
}

function hasContent({ entry: { facts: wanted }, state: { facts, path } }: Placement): boolean {
  if (facts && (facts.kind === 'directory') !== (wanted.kind === 'directory')) {
    throw new UserError(`${path} is a ${facts.kind}, but the archive has a ${wanted.kind} there.`);
  }
  return facts?.kind === wanted.kind && facts.sha1 === wanted.sha1 && facts.target === wanted.target;
}

function isKept({ entry, state: { facts } }: Placement, keep: Unpacking['keep']): boolean {
  if (!facts || facts.kind === 'directory') return false;
  return keep === 'all' || (keep === 'newer' && facts.mtime > entry.facts.mtime);
}

/** A directory that is there already may be a system's own, so it gets only what the task asks for. */
function wantedInPlace({ entry: { facts }, settings }: Placement): Attributes {
  if (facts.kind === 'directory') return settings;
  const { owner = String(facts.uid), group = String(facts.gid), mode = facts.mode } = settings;
  return { ...settings, owner, group, mode };
}

export async function planUnpacking(host: Host, unpacking: Unpacking, { entries, names }: Contents): Promise<Change[]> {
  const members = new Set(names.map((name) => posix.join('.', name, '.')));
  const flags = unpacking.attributes.flags !== undefined;
  const all = await Promise.all(
    entries.map(async (entry): Promise<Placement> => {
      const options = { literal: true, below: entry.name, sha1: true, flags, follow: entry.facts.kind === 'directory' };
      const state = await host.observe(unpacking.dest.absolutePath, options);
      return { entry, state, settings: settingsOf(entry, unpacking, members) };
    }),
  );
  const placements = all.filter((placement) => !isKept(placement, unpacking.keep));
  const missing = placements.filter((placement) => !hasContent(placement));
  const adjustments = await Promise.all(
    placements.filter(hasContent).map((placement) => planAttributes(host, placement.state, wantedInPlace(placement))),
  );
  return [
    ...(missing.length > 0 ? [extraction(unpacking, missing)] : []),
    ...adjustments.filter((each) => each !== undefined),
  ];
}

function recordOf({ entry: { facts }, state, settings }: Placement): UndoRecord {
  const { kind, sha1, target } = facts;
  const after = { kind, sha1, target, mode: kind === 'file' ? (settings.mode ?? facts.mode) : undefined };
  return pathRecord(`unpack ${state.path}`, { path: state.absolutePath, before: snapshotOf(state.facts), after });
}

/** What is new or differs is unpacked beside its place and renamed into it, a new directory with all that it holds. */
function extraction({ lend, name, dest, selection, attributes }: Unpacking, missing: readonly Placement[]): Change {
  const summary = `unpack ${name} in ${dest.path}`;
  const moves = new Map<string, Placement[]>();
  const carriers = new Map<string, string>();
  for (const placement of missing) {
    const own = placement.entry.name;
    const carrier = carriers.get(posix.dirname(own)) ?? own;
    carriers.set(own, carrier);
    moves
      .set(carrier, moves.get(carrier) ?? [])
      .get(carrier)
      ?.push(placement);
  }
  const lines = missing.map(({ entry, state }) => `${state.facts ? 'replace' : 'add'} ${entry.name}\n`);
  return {
    kind: 'file',
    summary,
    diff: () => ({ subject: dest.path, before: '', after: lines.join('') }),
    async apply(host) {
      const finalWords = missing
        .filter(({ entry }) => entry.facts.kind !== 'link')
        .map(({ state }) => quote(state.absolutePath));
      const steps = [
        ...groupedSteps(
          missing
            .toReversed()
            .map(({ entry, settings }) => [
              quote(`./${entry.name}`),
              { ...settings, flags: undefined, context: undefined },
            ]),
        ),
        ...[...moves.values()].flatMap((group) => moveSteps(host, group)),
        ...groupedSteps(finalWords.map((word) => [word, { context: attributes.context, flags: attributes.flags }])),
      ];
      const stage = `mktemp -d ${quote(dest.absolutePath)}/.deployctl.XXXXXX 2>/dev/null || ${SCRATCH}`;
      await lend((archive) =>
        performChange(host, summary, stagingScript(archive, selection, stage) + inOrder(steps), {
          stdin: inputOf(archive),
        }),
      );
    },
  };
}

function moveSteps(host: Host, group: readonly Placement[]): string[] {
  const { entry, state } = group[0] as Placement;
  const keep = state.facts && { path: state.absolutePath, facts: state.facts };
  return [
    recordingScript(host.access.undo, group.map(recordOf), keep),
    sh`mv -fT ${`./${entry.name}`} ${state.absolutePath}`,
    sh`[ ! -e /sys/fs/selinux/enforce ] || restorecon -R ${state.absolutePath} || :`,
  ];
}
