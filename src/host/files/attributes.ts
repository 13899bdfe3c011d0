import { posix } from 'node:path';
import { UserError } from '../../errors.ts';
import { type Script, type Step, sh, type Word } from '../../transport/script.ts';
import { inGroupsOf } from '../batch.ts';
import type { Diff, Host, Observer, PathFacts, PathState } from '../contract.ts';
import { formatMode, type Mode, resolveMode, SETGID } from '../mode.ts';
import { nextSequence, pathRecord, recording, snapshotOf, type UndoRecord, undoLibrary } from '../undo/record.ts';
import { filesLibrary, type PathChange, performAt, propertyDiff } from './perform.ts';

const MAX_PATHS_PER_COMMAND = 500;
const CONTEXT_OPTIONS = ['-u', '-r', '-t', '-l'];

/** What is left out stays as it is. */
export interface Attributes {
  /** A name, or an id in digits. */
  readonly owner?: string;
  readonly group?: string;
  readonly mode?: Mode;
  /** SELinux user, role, type and level; `_default` takes the policy's. Ignored where SELinux is off. */
  readonly context?: readonly (string | undefined)[];
  /** As `chattr` takes them: `+i`, `-i`, `=i`. The path must have been observed with `flags`. */
  readonly flags?: string;
}

/** Attributes with the mode worked out. */
export interface Settings extends Attributes {
  readonly mode?: number;
}

/** With fewer than five digits, coreutils leaves a directory's setgid bit alone. */
export function modeWord(mode: number): string {
  return mode.toString(8).padStart(5, '0');
}

/** The commands that give the attributes to paths. `chown` clears setuid, so it goes first. */
export function attributeSteps({ owner, group, mode, context, flags }: Settings, paths: Word): Script[] {
  const steps: Script[] = [];
  if (owner?.includes(':')) throw new UserError(`chown failed: failed to look up user ${owner}`);
  if (owner !== undefined || group !== undefined) {
    steps.push(sh`chown -h -- ${(owner ?? '') + (group === undefined ? '' : `:${group}`)} ${paths}`);
  }
  if (mode !== undefined) steps.push(sh`chmod ${modeWord(mode)} ${paths}`);
  const parts = CONTEXT_OPTIONS.flatMap((option, index) => {
    const part = context?.[index];
    return part === undefined || part === '_default' ? [] : [option, part];
  });
  if (parts.length > 0) steps.push(filesLibrary.call('dc_with_selinux', 'chcon', '-h', parts, paths));
  if (flags !== undefined) steps.push(sh`chattr ${flags} ${paths}`);
  return steps;
}

/** The id that a name, or an id in digits, stands for on the host. */
export async function accountId(host: Observer, kind: 'user' | 'group', name: string): Promise<number | undefined> {
  if (/^\d+$/.test(name)) return Number(name);
  const { stdout } = await host.query(kind === 'user' ? sh`id -u -- ${name}` : filesLibrary.call('dc_group_id', name));
  return stdout.length > 0 ? Number(stdout.toString()) : undefined;
}

/** Two names can share an id, so a name that differs is looked up. That costs a request only when one does differ. */
async function isSameAccount(
  host: Observer,
  kind: 'user' | 'group',
  wanted: string,
  facts: PathFacts,
): Promise<boolean> {
  const [id, name] = kind === 'user' ? [facts.uid, facts.owner] : [facts.gid, facts.group];
  return wanted === name || (await accountId(host, kind, wanted)) === id;
}

/** Whether a file gets other owners. A name that differs is looked up only where setuid or setgid hangs on the answer. */
export async function changesHands(host: Observer, facts: PathFacts, { owner, group }: Attributes): Promise<boolean> {
  const differs = async (
    kind: 'user' | 'group',
    wanted: string | undefined,
    ...current: (string | number)[]
  ): Promise<boolean> =>
    wanted !== undefined &&
    !current.map(String).includes(wanted) &&
    !(facts.mode & 0o6000 && (await isSameAccount(host, kind, wanted, facts)));
  return (
    await Promise.all([differs('user', owner, facts.owner, facts.uid), differs('group', group, facts.group, facts.gid)])
  ).includes(true);
}

/** The mode that `chown` leaves. Where the group cannot run the file, setgid grants nothing, and stays. */
export function modeAfterChown({ kind, mode }: Pick<PathFacts, 'kind' | 'mode'>): number {
  return kind === 'directory' ? mode : mode & ~(mode & 0o010 ? 0o6000 : 0o4000);
}

export function contextParts(context: string): string[] {
  const [user = '', role = '', type = '', ...level] = context.trim().split(':');
  return [user, role, type, level.join(':')];
}

async function contextToSet(
  host: Observer,
  state: PathState,
  wanted: Attributes['context'],
): Promise<Settings['context']> {
  if (!wanted || !state.facts?.context) return undefined;
  const policy = wanted.includes('_default')
    ? contextParts((await host.query(sh`matchpathcon -n ${state.absolutePath}`)).stdout.toString())
    : [];
  const parts = wanted.map((part, index) => (part === '_default' ? policy[index] || undefined : part));
  const current = contextParts(state.facts.context);
  return parts.some((part, index) => part !== undefined && part !== current[index]) ? parts : undefined;
}

function hasFlags(current: string, wanted: string): boolean {
  const letters = [...wanted.slice(1)];
  if (wanted.startsWith('-')) return !letters.some((letter) => current.includes(letter));
  // `e` tells how the file system stores the file, and cannot be taken away.
  const extra = wanted.startsWith('=') && [...current].some((letter) => letter !== 'e' && !letters.includes(letter));
  return !extra && letters.every((letter) => current.includes(letter));
}

/** The kernel silently drops setgid for a user who is not in the group, so that setting it would never be done. */
async function maySetGroupId(host: Observer, { gid }: PathFacts): Promise<boolean> {
  const [uid, ...groups] = (await host.query(sh`id -u; id -G`)).stdout.toString().trim().split(/\s+/).map(Number);
  return uid === 0 || groups.includes(gid);
}

/** Those of the attributes that an existing path lacks. */
export async function lacking(
  host: Observer,
  state: PathState,
  facts: PathFacts,
  wanted: Attributes,
): Promise<Settings> {
  const [ownerFits, groupFits, context] = await Promise.all([
    wanted.owner === undefined || isSameAccount(host, 'user', wanted.owner, facts),
    wanted.group === undefined || isSameAccount(host, 'group', wanted.group, facts),
    contextToSet(host, state, wanted.context),
  ]);
  const startingMode = ownerFits && groupFits ? facts.mode : modeAfterChown(facts);
  const resolved =
    wanted.mode === undefined || facts.kind === 'link'
      ? undefined
      : resolveMode(wanted.mode, startingMode, facts.kind === 'directory', state.umask);
  const lacksOnlySetgid = groupFits && resolved !== facts.mode && resolved === (facts.mode | SETGID);
  const mode = lacksOnlySetgid && !(await maySetGroupId(host, facts)) ? facts.mode : resolved;
  const losesSetId = startingMode !== facts.mode;
  return {
    owner: ownerFits ? undefined : wanted.owner,
    group: groupFits ? undefined : wanted.group,
    mode: mode === facts.mode && !losesSetId ? undefined : mode,
    context,
    flags: wanted.flags === undefined || hasFlags(facts.flags ?? '', wanted.flags) ? undefined : wanted.flags,
  };
}

interface Adjustment {
  readonly state: PathState;
  readonly facts: PathFacts;
  readonly settings: Settings;
}

export interface AttributesChange extends PathChange<'attributes'> {
  /** The paths that lack something, each with what it lacks. */
  readonly adjustments: readonly [Adjustment, ...Adjustment[]];
}

/** Gives attributes to a path that exists, and to `others` with it. There is no change if they all have them already. */
export async function planAttributes(
  host: Observer,
  state: PathState,
  wanted: Attributes,
  others: readonly PathState[] = [],
): Promise<AttributesChange | undefined> {
  const all = await Promise.all(
    [state, ...others].map(async (each): Promise<Adjustment[]> => {
      if (!each.facts) return [];
      const settings = await lacking(host, each, each.facts, wanted);
      const differs = Object.values(settings).some((setting) => setting !== undefined);
      return differs ? [{ state: each, facts: each.facts, settings }] : [];
    }),
  );
  const [first, ...rest] = all.flat();
  const summary = `set the attributes of ${state.path}`;
  return first && { type: 'attributes', kind: 'file', summary, expects: state, adjustments: [first, ...rest] };
}

export function applyAttributes(change: AttributesChange, host: Host): Promise<PathFacts> {
  return performAt(host, change, adjustingSteps(change, host));
}

export function adjustingSteps(change: AttributesChange, host: Host): Step[] {
  const { undo } = host.access;
  const saved = nextSequence();
  const programs = change.adjustments.filter(losesCapabilities).map(({ state }) => posix.normalize(state.absolutePath));
  const paths = change.adjustments.map(({ state, settings }) => [state.absolutePath, settings] as const);
  return [
    recording(
      undo,
      change.adjustments.map((adjustment) => recordOf(adjustment, saved)),
    ),
    ...inGroupsOf(MAX_PATHS_PER_COMMAND, programs).map(
      (some) => undo && undoLibrary.call('dc_undo_keep_attributes', undo.run, saved, some),
    ),
    // The first goes alone, so that nothing in a tree is touched if its top may not be.
    ...groupedSteps(paths.slice(0, 1)),
    ...groupedSteps(paths.slice(1)),
  ];
}

/** Steps that give each path its own settings, with few processes. */
export function groupedSteps(paths: readonly (readonly [path: Word, settings: Settings])[]): Script[] {
  const groups = new Map<string, { settings: Settings; paths: Word[] }>();
  for (const [path, settings] of paths) {
    const key = JSON.stringify(settings);
    const group = groups.get(key) ?? { settings, paths: [] };
    group.paths.push(path);
    groups.set(key, group);
  }
  return [...groups.values()].flatMap((group) =>
    inGroupsOf(MAX_PATHS_PER_COMMAND, group.paths).flatMap((some) => attributeSteps(group.settings, some)),
  );
}

function losesCapabilities({ facts, settings }: Adjustment): boolean {
  return facts.kind === 'file' && (facts.mode & 0o111) !== 0 && (settings.owner ?? settings.group) !== undefined;
}

function recordOf(adjustment: Adjustment, saved: number): UndoRecord {
  const { state, facts, settings } = adjustment;
  const summary = `set the attributes of ${state.path}`;
  const { kind, mode, owner, group } = snapshotOf(facts);
  const keepsMode = facts.kind === 'directory' || (facts.mode & 0o6000) === 0;
  const after = {
    kind,
    mode: settings.mode ?? (keepsMode ? mode : undefined),
    owner: settings.owner ?? owner,
    group: settings.group ?? group,
    flags: settings.flags,
  };
  const before = {
    kind,
    mode,
    owner,
    group,
    flags: settings.flags && facts.flags,
    context: settings.context && facts.context,
  };
  const savedAttributes = losesCapabilities(adjustment) ? saved : undefined;
  return pathRecord(summary, { path: state.absolutePath, before, after, inPlace: true, savedAttributes });
}

export function attributesDiff({ adjustments: [{ state, facts, settings }] }: AttributesChange): Diff {
  const { owner, group, mode, context, flags } = settings;
  return propertyDiff(
    state.path,
    {
      owner: owner && facts.owner,
      group: group && facts.group,
      mode: mode === undefined ? undefined : formatMode(facts.mode),
      secontext: context && facts.context,
      attributes: flags && facts.flags,
    },
    {
      owner,
      group,
      mode: mode === undefined ? undefined : formatMode(mode),
      secontext: context?.join(':'),
      attributes: flags,
    },
  );
}
